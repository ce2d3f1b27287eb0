// The members of a task's `args` in the JSON files.
#pragma once

#include "compat/swim_lane/graph.h"

// Text that many tasks share, made once.
struct swim_hints {
  const struct swim_graph *graph;
  struct strings texts;
  u32_array operands;   // by call
  struct keys leaves;   // (hash, 0)
  u32_array executions; // by leaf
  buffer scratch;
};

struct swim_hints swim_hints_make(const struct swim_graph *graph);
void swim_hints_free(struct swim_hints *hints);

// For merged_swimlane.json and for execute.json.
void swim_put_trace_args(buffer *out, struct swim_hints *hints, const struct swim_task *task);
void swim_put_execution_args(buffer *out, struct swim_hints *hints, const struct swim_task *task);
// The task's name as a JSON string.
void swim_put_quoted_name(buffer *out, struct swim_hints *hints, const struct swim_task *task);

// What the script gives as `taskId` and `seqNo`: with topo.json, 0 unless that file says otherwise.
int64_t swim_original_id(const struct swim_graph *graph, const struct swim_task *task);
int64_t swim_original_stitch(const struct swim_graph *graph, const struct swim_task *task);
