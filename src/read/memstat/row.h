// One object of a memstat report: an operation or a leak. Values stay text, as the file has them.
#pragma once

#include "wire/json.h"

// In the order of the library's legend.
enum memstat_field {
  MEMSTAT_INDEX,
  MEMSTAT_TIME,
  MEMSTAT_DEVICE_TOTAL,
  MEMSTAT_HOST_TOTAL,
  MEMSTAT_MANAGED_TOTAL,
  MEMSTAT_MODE,
  MEMSTAT_OP,
  MEMSTAT_BYTES,
  MEMSTAT_TAG,
  MEMSTAT_FIELDS,
};

extern const char *const memstat_field_names[MEMSTAT_FIELDS];
// MEMSTAT_FIELDS when there is none.
enum memstat_field memstat_field_named(struct span name);

// How the library begins each row.
#define MEMSTAT_ROW_START "{   \"index\": \""

struct memstat_row {
  struct span fields[MEMSTAT_FIELDS]; // each followed by JSON_STRING_PADDING bytes that can be read
  bool is_leak;                       // and so has no time and no totals
  bool has_raw_tag;                   // with a backslash or a quote that the library did not escape
};

// The cursor is on a '{'. On success it moves past the row; otherwise the parser is of no more use.
bool memstat_row_parse(struct json *json, struct memstat_row *row);

// The library formats numbers in the program's C++ locale, which may group digits or use a decimal comma.
enum memstat_number { MEMSTAT_PLAIN, MEMSTAT_LOCALISED, MEMSTAT_NO_NUMBER };

enum memstat_number memstat_parse_count(struct span text, int64_t *count);
// In nanoseconds. The time of the row before decides whether "1,234" has a fraction.
enum memstat_number memstat_parse_time(struct span text, int64_t previous, int64_t *time);
