// One of Ascend's databases while it is read.
#pragma once

#include "read/database/reading.h"

// Work has the id of the call that launched it. That call runs on a queue's thread, so a second link leads
// from where the operator asked for it.
enum { CALL_SPACE = 1, OPERATOR_SPACE };

struct ascend_capture {
  struct database_reading *reading;
  struct trace *trace;
  struct pair_map texts; // by their ids in STRING_IDS
};

static inline string_id ascend_text(const struct ascend_capture *capture, const struct rows *rows,
                                    int column) {
  return pair_map_get(&capture->texts, rows_int(rows, column), 0, 0);
}

// torch_npu stores some as text.
static inline int64_t ascend_number(const struct rows *rows, int column) {
  int64_t number = rows_int(rows, column);
  if (number == UNKNOWN) span_to_int(rows_text(rows, column), &number);
  return number;
}

void ascend_add_link(const struct ascend_capture *capture, uint64_t space, int64_t id, uint32_t slice,
                     bool produces);
// For the next slice, unless the text is empty.
void ascend_add_argument(struct ascend_capture *capture, const char *key, string_id text);
void ascend_read_host(struct ascend_capture *capture);
void ascend_read_devices(struct ascend_capture *capture);
void ascend_read_memory(struct ascend_capture *capture);
