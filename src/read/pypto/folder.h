// One output folder as parsed, and the steps that fill the model from it. What is missing is empty.
#pragma once

#include "read/pypto/directory.h"
#include "read/pypto/machine.h"
#include "read/pypto/program.h"
#include "read/pypto/topology.h"
#include "read/reader.h"

struct pypto_folder {
  struct pypto_tasks tasks;
  struct pypto_topology topology;
  struct pypto_program program;
  struct pypto_signals signals;
  struct pypto_machine machine;
  int64_t tick_rate; // per second

  // The keys of nodes and tasks are numbered, and "key" below means that number
  struct directory keys;
  u32_array nodes;       // by key: its last row in the topology, or NONE
  u32_array task_keys;   // by task
  u32_array task_slices; // by task; NONE for one that was left out
};

static inline const struct pypto_traits *pypto_traits_of(const struct pypto_folder *folder, uint32_t key) {
  const struct pypto_topology *topology = &folder->topology;
  uint32_t node = folder->nodes.items[key];
  return node == NONE ? &pypto_no_traits : &topology->traits.items[topology->nodes.items[node].traits];
}

// tick_rate.c. `path` is the task file, or NULL when it came through a pipe.
int64_t pypto_find_tick_rate(const struct pypto_folder *folder, const char *path, int64_t given,
                             note_list *notes);

// These three go in order. graph.c numbers the keys, cores.c adds the tracks and slices, and graph.c the
// flows.
void pypto_index_graph(struct pypto_folder *folder, note_list *notes);
void pypto_fill_cores(struct pypto_folder *folder, const struct read_options *options, struct trace *trace);
void pypto_fill_flows(const struct pypto_folder *folder, struct trace *trace);
