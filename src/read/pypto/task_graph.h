// Turning a graph of tasks into flows between their slices. An edge to a task that has no record, such as a
// hub, goes on to that task's successors.
#pragma once

#include "model/trace.h"

struct task_graph;
typedef void edge_visitor(struct task_graph *graph, uint32_t from, uint32_t to);

// Tasks are numbered from 0.
struct task_links {
  size_t task_count;
  u32_array tasks, slices; // by record. A slice may be NONE
  // Calls `visit` for each of a task's edges. One that leads to no known task has NONE for `to`.
  void (*visit_successors)(const void *context, uint32_t from, edge_visitor *visit, struct task_graph *graph);
  const void *context;
  bool has_blocks; // a task's records are the parts of one run, and not runs of their own
};

void task_graph_add_flows(const struct task_links *links, struct trace *trace);
