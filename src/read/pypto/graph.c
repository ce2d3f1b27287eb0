// Joining tasks to the topology.
#include "abi/pypto.h"
#include "read/pypto/folder.h"
#include "read/pypto/task_graph.h"

// For old static programs, which came without a topology file.
static void adopt_program_graph(struct pypto_folder *folder) {
  struct pypto_topology *topology = &folder->topology;
  ARRAY_PUSH(topology->traits, pypto_no_traits);
  ARRAY_EACH (edge, folder->program.edges) {
    if (!topology->nodes.count || ARRAY_LAST(topology->nodes).key != edge->a)
      ARRAY_PUSH(topology->nodes,
                 (struct pypto_node){edge->a, .first_successor = (uint32_t)topology->successors.count});
    ARRAY_PUSH(topology->successors, edge->b);
    ARRAY_LAST(topology->nodes).successor_count++;
  }
}

static uint32_t number_key(struct pypto_folder *folder, uint64_t key) {
  uint32_t number = directory_add(&folder->keys, key, 0, (uint32_t)folder->nodes.count);
  if (number == folder->nodes.count) ARRAY_PUSH(folder->nodes, NONE);
  return number;
}

static bool runs_on_core(const struct pypto_traits *traits) {
  return traits->core_type == PYPTO_CORE_CUBE || traits->core_type == PYPTO_CORE_VECTOR;
}

static void note_mismatches(const struct pypto_folder *folder, note_list *notes) {
  AUTO_FREE bool *recorded = NEW(bool, folder->nodes.count);
  int64_t repeated = 0, lost = 0;
  ARRAY_EACH (key, folder->task_keys) {
    repeated += recorded[*key];
    recorded[*key] = true;
  }
  for (uint32_t key = 0; key < folder->nodes.count; key++)
    lost += !recorded[key] && runs_on_core(pypto_traits_of(folder, key));
  NOTE(notes, task_key_repeated, repeated,
       "tasks share an id; all are kept, and each depends on the latest runs of its predecessors");
  NOTE(notes, tasks_unrecorded, lost,
       "the topology has tasks without a record: a core's buffer was full, or they are from an "
       "earlier launch");
}

// The topology grows with each launch, and the task file holds the last, so a key's last row is the one.
void pypto_index_graph(struct pypto_folder *folder, note_list *notes) {
  if (!folder->topology.nodes.count) adopt_program_graph(folder);
  ARRAY_PREFAULT(folder->nodes, folder->topology.nodes.count);
  for (uint32_t i = 0; i < folder->topology.nodes.count; i++) {
    uint32_t key = number_key(folder, folder->topology.nodes.items[i].key);
    folder->nodes.items[key] = i;
  }
  ARRAY_PREFAULT(folder->task_keys, folder->tasks.tasks.count);
  ARRAY_EACH (task, folder->tasks.tasks)
    ARRAY_PUSH(folder->task_keys, number_key(folder, task_key(task->stitch, task->id)));
  note_mismatches(folder, notes);
}

static void visit_successors(const void *context, uint32_t from, edge_visitor *visit,
                             struct task_graph *graph) {
  const struct pypto_folder *folder = context;
  if (folder->nodes.items[from] == NONE) return;
  const struct pypto_node *node = &folder->topology.nodes.items[folder->nodes.items[from]];
  for (uint32_t i = 0; i < node->successor_count; i++)
    visit(graph, from,
          directory_find(&folder->keys, folder->topology.successors.items[node->first_successor + i], 0));
}

void pypto_fill_flows(const struct pypto_folder *folder, struct trace *trace) {
  if (!folder->topology.successors.count) return;
  ARRAY_PREFAULT(trace->flows, folder->topology.successors.count);
  task_graph_add_flows(&(struct task_links){folder->nodes.count, folder->task_keys, folder->task_slices,
                                            visit_successors, folder},
                       trace);
}
