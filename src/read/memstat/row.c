#include "read/memstat/row.h"

#include "base/units.h"
#include "model/clock.h"

const char *const memstat_field_names[MEMSTAT_FIELDS] = {
    "index", "time", "nbytes_device", "nbytes_host", "nbytes_managed", "mode", "op", "nbytes", "tag"};

enum memstat_field memstat_field_named(struct span name) {
  enum memstat_field field = 0;
  while (field < MEMSTAT_FIELDS && !span_is(name, memstat_field_names[field])) field++;
  return field;
}

// The text's padding lets these compare past its end.
#define IS_AT(at, literal) (memcmp(at, literal, sizeof(literal) - 1) == 0)
#define TAKE(at, literal) (IS_AT(at, literal) && ((at) += sizeof(literal) - 1, true))
#define TAKE_FIELD(at, literal, field)                                                                       \
  (TAKE(at, literal) && ((field) = span_between(at, json_plain_end(at)), (at) += (field).size, true))

// A tag is not escaped, so only the end of the row ends it. NULL when the row is torn.
static const char *tag_end(const char *at, const char *end, bool *is_raw) {
  for (;; at++) {
    at = json_plain_end(at);
    if (IS_AT(at, "\" }") && (at[3] == ',' || at[3] == ']' || at + 3 == end || json_is_space(at[3])))
      return at;
    if (!*at || *at == '\n' || IS_AT(at, "\": \"") || IS_AT(at, "\" : \"")) return NULL;
    *is_raw |= *at == '"' || *at == '\\';
  }
}

static bool parse_as_written(struct json *json, struct memstat_row *row) {
  const char *at = json->at;
  struct span *fields = row->fields;
  if (!TAKE_FIELD(at, MEMSTAT_ROW_START, fields[MEMSTAT_INDEX])) return false;
  row->is_leak = !TAKE_FIELD(at, "\",  \"time\": \"", fields[MEMSTAT_TIME]);
  bool has_totals = !row->is_leak &&
                    TAKE_FIELD(at, "\", \"nbytes_device\" : \"", fields[MEMSTAT_DEVICE_TOTAL]) &&
                    TAKE_FIELD(at, "\", \"nbytes_host\" : \"", fields[MEMSTAT_HOST_TOTAL]) &&
                    TAKE_FIELD(at, "\", \"nbytes_managed\" : \"", fields[MEMSTAT_MANAGED_TOTAL]);
  bool has_block =
      (row->is_leak || has_totals) && TAKE_FIELD(at, "\",   \"mode\": \"", fields[MEMSTAT_MODE]) &&
      TAKE_FIELD(at, "\",   \"op\"  : \"", fields[MEMSTAT_OP]) &&
      TAKE_FIELD(at, "\",   \"nbytes\" : \"", fields[MEMSTAT_BYTES]) && TAKE(at, "\",    \"tag\": \"");
  const char *last = has_block ? tag_end(at, json->end, &row->has_raw_tag) : NULL;
  if (!last) return false;
  fields[MEMSTAT_TAG] = span_between(at, last);
  json->at = last + strlen("\" }");
  return true;
}

// For a copy that went through a JSON tool.
static bool parse_as_json(struct json *json, struct memstat_row *row) {
  enum {
    OPERATION = (1 << MEMSTAT_FIELDS) - 1,
    LEAK = 1 << MEMSTAT_INDEX | 1 << MEMSTAT_MODE | 1 << MEMSTAT_OP | 1 << MEMSTAT_BYTES | 1 << MEMSTAT_TAG,
  };
  unsigned seen = 0;
  json_enter(json, '{');
  for (struct span key; json_next_member(json, &key);) {
    if (json_peek(json) == '{' || json_peek(json) == '[') return false;
    struct span value = json_value(json).text;
    enum memstat_field field = memstat_field_named(key);
    if (field == MEMSTAT_FIELDS) continue;
    if (seen & 1u << field) return false; // two torn rows that met
    seen |= 1u << field;
    row->fields[field] = value;
  }
  row->is_leak = seen == LEAK;
  return !json->failed_at && !(json->oddities & JSON_CONTROL_BYTE) && (seen == OPERATION || seen == LEAK);
}

bool memstat_row_parse(struct json *json, struct memstat_row *row) {
  row->has_raw_tag = false;
  return parse_as_written(json, row) || parse_as_json(json, row);
}

static bool is_separator(char c) { return c == ',' || c == '.' || c == '\'' || c == ' ' || (c & 0x80); }

// Drops separators, but for the one at `point`, which becomes a decimal point.
static bool parse_separated(struct span text, const char *point, int scale, int64_t *value) {
  char plain[64];
  size_t size = 0;
  if (!text.size || text.size > sizeof plain || !is_digit(*text.data)) return false;
  for (const char *at = text.data; at < text.data + text.size; at++) {
    if (at == point)
      plain[size++] = '.';
    else if (!is_separator(*at))
      plain[size++] = *at;
  }
  return decimal_parse((struct span){plain, size}, scale, value);
}

// A group of digits that ends a number has three of them.
static bool ends_with_group(struct span text) {
  const char *end = text.data + text.size;
  return text.size > 4 && is_separator(end[-4]) && is_digit(end[-3]) && is_digit(end[-2]) &&
         is_digit(end[-1]);
}

enum memstat_number memstat_parse_count(struct span text, int64_t *count) {
  if (span_to_int(text, count)) return *count >= 0 ? MEMSTAT_PLAIN : MEMSTAT_NO_NUMBER;
  return ends_with_group(text) && parse_separated(text, NULL, 0, count) ? MEMSTAT_LOCALISED
                                                                        : MEMSTAT_NO_NUMBER;
}

static const char *last_mark(struct span text) {
  for (const char *at = text.data + text.size; at > text.data; at--)
    if (at[-1] == ',' || at[-1] == '.') return at - 1;
  return NULL;
}

enum memstat_number memstat_parse_time(struct span text, int64_t previous, int64_t *time) {
  enum { MILLISECOND_DIGITS = 6 };
  enum memstat_number kind = MEMSTAT_PLAIN;
  if (!decimal_parse(text, MILLISECOND_DIGITS, time)) {
    if (!parse_separated(text, last_mark(text), MILLISECOND_DIGITS, time)) return MEMSTAT_NO_NUMBER;
    kind = MEMSTAT_LOCALISED;
  }
  // Where a fraction would send time far back and a group of digits would not, it is a group.
  int64_t whole;
  if (*time < previous / 100 && *time >= MILLISECOND && ends_with_group(text) &&
      parse_separated(text, NULL, MILLISECOND_DIGITS, &whole) && whole >= previous &&
      whole / 10 <= previous) {
    *time = whole;
    kind = MEMSTAT_LOCALISED;
  }
  return *time >= 0 && *time <= TIME_LIMIT ? kind : MEMSTAT_NO_NUMBER;
}
