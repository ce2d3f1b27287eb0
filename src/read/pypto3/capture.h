// PyPTO 3's swimlane records, with the task graph and the kernels' names from beside them.
#pragma once

#include "read/pypto/directory.h"
#include "read/pypto/document.h"
#include "read/reader.h"
#include "wire/json_digits.h"
#include "wire/json_members.h"

// Times are ticks, and 0 is not recorded.
struct core_record {
  uint32_t core, task; // the task's number in the capture
  int64_t start, end;
  uint32_t setup;
  uint32_t dispatch, run; // with the core, these tell records apart
  int32_t kernel;         // where the record itself says, or -1
};

struct dispatch_record {
  int64_t dispatched, noticed;
};

struct phase_record {
  uint32_t track;
  string_id name; // in the trace
  int64_t start, end;
};

enum core_type { CORE_UNKNOWN, CORE_CUBE, CORE_VECTOR };
enum { CORE_LIMIT = 4096 };

struct graph_task {
  uint64_t id;
  bool is_listed;     // by deps.json
  int32_t kernels[3]; // for a cube core, and for two vector cores; -1 for none
  string_id shape;    // in the trace
  uint32_t last_edge; // plus one
};

struct graph_edge {
  uint32_t to, earlier; // the same task's edge before it, plus one
};

struct swimlane_capture {
  struct trace *trace;
  unsigned needs;
  int64_t tick_rate;
  ARRAY(uint8_t) core_types;
  ARRAY(struct core_record) records;
  struct directory dispatch_rows; // by a dispatch's number and dispatcher_of
  ARRAY(struct dispatch_record) dispatches;
  ARRAY(struct phase_record) phases;
  uint32_t threads_group; // or NONE

  struct directory task_numbers; // by id
  ARRAY(struct graph_task) tasks;
  ARRAY(struct graph_edge) edges;
  bool has_graph;
  struct keys kernel_ids;
  u32_array kernel_names; // in the trace
};

// An id or a count of ticks, which can use all 64 bits. A failure leaves `number` as it was.
static inline bool swimlane_number(struct json_value value, uint64_t *number) {
  uint64_t parsed;
  if (!whole_number_parse(value.text, &parsed) &&
      !hash_parse(span_without_zero_fraction(value.text), &parsed))
    return false;
  *number = parsed;
  return true;
}

static inline uint32_t capture_task(struct swimlane_capture *capture, uint64_t id) {
  uint32_t task = directory_add(&capture->task_numbers, id, 0, (uint32_t)capture->tasks.count);
  if (task < capture->tasks.count) return task;
  ARRAY_PREFAULT_NEXT(capture->tasks);
  ARRAY_PUSH(capture->tasks, (struct graph_task){id});
  return task;
}

static inline uint32_t dispatcher_of(uint64_t run, uint64_t core) {
  return (uint32_t)(run * CORE_LIMIT + core);
}

// Each stops where the parser fails.
void swimlane_parse_records(struct swimlane_capture *capture, struct document_parser *parser);
void swimlane_parse_graph(struct swimlane_capture *capture, struct json *json);
void swimlane_parse_names(struct swimlane_capture *capture, struct json *json);

void swimlane_fill(struct swimlane_capture *capture);
