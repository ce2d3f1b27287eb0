// PyPTO's files joined into the graph that draw_swim_lane.py draws. Times stay in ticks until they are
// written.
#pragma once

#include "read/pypto/program.h"
#include "read/pypto/topology.h"

// A record, or a placeholder (the script's "fake" task) for a node of the topology that has none.
struct swim_task {
  uint64_t key;
  int64_t start, end;
  int64_t ready;                     // when its last predecessor ended, or the graph's start
  const struct pypto_task *record;   // NULL for a placeholder
  const struct pypto_node *node;     // NULL when the topology lacks it
  const struct pypto_traits *traits; // of the node
  const struct pypto_call *call;     // NULL when the program lacks it
  uint32_t root;                     // its root function in the program, or NONE
  uint32_t run;                      // how many records of its key started earlier
  uint32_t first_successor, successor_count, predecessor_count;
  bool on_second_lane;
};

// The caller fills the first group, and swim_graph_build the rest.
struct swim_graph {
  struct pypto_tasks recorded;
  struct pypto_topology topology;
  struct pypto_program program;
  struct pypto_signals signals;
  int64_t label_type;

  int64_t microsecond;           // in ticks
  int64_t start, end;            // of the records
  ARRAY(struct swim_task) tasks; // the records in the file's order, then the placeholders
  u32_array successors;          // in `tasks`
};

void swim_graph_build(struct swim_graph *graph, int64_t tick_rate, note_list *notes);
void swim_graph_free(struct swim_graph *graph);

static inline struct swim_task *swim_successor(const struct swim_graph *graph, const struct swim_task *task,
                                               uint32_t index) {
  return &graph->tasks.items[graph->successors.items[task->first_successor + index]];
}

static inline const struct pypto_core *swim_core_of(const struct swim_graph *graph,
                                                    const struct swim_task *task) {
  return task->record ? &graph->recorded.cores.items[task->record->core] : NULL;
}

static inline size_t swim_placeholder_count(const struct swim_graph *graph) {
  return graph->tasks.count - graph->recorded.tasks.count;
}

static inline double swim_microseconds(const struct swim_graph *graph, double ticks) {
  return ticks / (double)graph->microsecond;
}

// The rows of the cores in order of their numbers. The caller frees them.
u32_array swim_cores_in_order(const struct swim_graph *graph);
