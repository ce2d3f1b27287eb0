// Joining tasks to the topology, and turning its edges into flows. An edge to a node without a record, such
// as a hub, goes on to that node's successors.
#include "base/search.h"
#include "base/sort.h"
#include "read/pypto/folder.h"

// A hub between a thousand tasks on each side would stand for a million flows. The last to end are the ones
// that matter.
enum { SOURCE_LIMIT = 64, CORE_TYPE_CUBE = 1, CORE_TYPE_VECTOR = 0 };

// For old static programs, which came without a topology file.
static void adopt_program_graph(struct pypto_folder *folder) {
  struct pypto_topology *topology = &folder->topology;
  ARRAY_EACH (edge, folder->program.edges) {
    if (!topology->nodes.count || ARRAY_LAST(topology->nodes).key != edge->a)
      ARRAY_PUSH(topology->nodes,
                 (struct pypto_node){edge->a, .opmagic = UNKNOWN, .core_type = UNKNOWN, .subgraph = UNKNOWN,
                                     .wrap = UNKNOWN,
                                     .first_successor = (uint32_t)topology->successors.count});
    ARRAY_PUSH(topology->successors, edge->b);
    ARRAY_LAST(topology->nodes).successor_count++;
  }
}

// The topology grows with each launch, and the task file holds the last, so a key's last row is the one.
void pypto_index_graph(struct pypto_folder *folder, note_list *notes) {
  if (!folder->topology.nodes.count) adopt_program_graph(folder);
  ARRAY_EACH (task, folder->tasks.tasks)
    ARRAY_PUSH(folder->task_keys, keys_add(&folder->keys, task_key(task->stitch, task->id), 0));
  size_t recorded = folder->keys.list.count;
  NOTE_INFO(notes, "task_key_repeated", (int64_t)(folder->tasks.tasks.count - recorded),
            "tasks share an id; all are kept, and each depends on the latest runs of its predecessors");
  int64_t lost = 0;
  ARRAY_EXTEND(folder->nodes, recorded, 0xFF);
  for (uint32_t i = 0; i < folder->topology.nodes.count; i++) {
    const struct pypto_node *node = &folder->topology.nodes.items[i];
    uint32_t key = keys_add(&folder->keys, node->key, 0);
    lost += key == folder->nodes.count &&
            (node->core_type == CORE_TYPE_CUBE || node->core_type == CORE_TYPE_VECTOR);
    ARRAY_EXTEND(folder->nodes, (size_t)key + 1, 0xFF);
    folder->nodes.items[key] = i;
  }
  NOTE_WARNING(notes, "tasks_unrecorded", lost,
               "the topology has tasks without a record: a core's buffer was full, or they are from an "
               "earlier launch");
}

struct range {
  uint32_t first, count;
};

struct joining {
  const struct pypto_folder *folder;
  struct trace *trace;
  sort_array runs;       // slices by key, then by start
  struct range *runs_of; // by key
  // For keys without a record
  uint32_t *unresolved; // how many of its predecessors are such keys too, and still to come
  u32_array *sources;   // the recorded keys that lead to it
  u32_array ready;
  int64_t trimmed, unknown;
};

static void sort_runs(struct joining *joining) {
  const struct pypto_folder *folder = joining->folder;
  ARRAY_EACH (key, folder->task_keys) joining->runs_of[*key].count++;
  uint32_t next = 0;
  for (size_t key = 0; key < folder->keys.list.count; key++) {
    joining->runs_of[key].first = next;
    next += joining->runs_of[key].count;
    joining->runs_of[key].count = 0;
  }
  ARRAY_EXTEND(joining->runs, next, 0);
  for (size_t task = 0; task < folder->task_keys.count; task++) {
    struct range *runs = &joining->runs_of[folder->task_keys.items[task]];
    uint32_t slice = folder->task_slices.items[task];
    if (slice != NONE)
      joining->runs.items[runs->first + runs->count++] =
          (struct sort_item){joining->trace->slices.items[slice].start, .row = slice};
  }
  for (struct range *runs = joining->runs_of; runs < joining->runs_of + folder->keys.list.count; runs++)
    if (runs->count > 1) sort_items(joining->runs.items + runs->first, runs->count);
}

// The last run that starts by then, or else the first.
static uint32_t run_before(const struct joining *joining, uint32_t key, int64_t time) {
  const struct sort_item *runs = joining->runs.items + joining->runs_of[key].first;
  size_t begun = COUNT_LEADING(i, joining->runs_of[key].count, runs[i].key <= time);
  return runs[begun ? begun - 1 : 0].row;
}

static int64_t last_end(const struct joining *joining, uint32_t key) {
  return slice_end(&joining->trace->slices.items[run_before(joining, key, INT64_MAX)]);
}

static void add_source(struct joining *joining, u32_array *sources, uint32_t key) {
  ARRAY_EACH (source, *sources)
    if (*source == key) return;
  if (sources->count < SOURCE_LIMIT) {
    ARRAY_PUSH(*sources, key);
    return;
  }
  uint32_t *earliest = sources->items;
  ARRAY_EACH (source, *sources)
    if (last_end(joining, *source) < last_end(joining, *earliest)) earliest = source;
  if (last_end(joining, key) > last_end(joining, *earliest)) *earliest = key;
  joining->trimmed++;
}

static void lead(struct joining *joining, uint32_t from, uint32_t to) {
  struct range runs = joining->runs_of[to];
  if (!runs.count) add_source(joining, &joining->sources[to], from);
  for (uint32_t i = runs.first; i < runs.first + runs.count; i++) {
    const struct sort_item *run = &joining->runs.items[i];
    ARRAY_PUSH(joining->trace->pending.links,
               (struct link){link_key(0, run_before(joining, from, run->key)), run->row, FLOW_DEPENDENCY});
  }
}

typedef void edge_visitor(struct joining *joining, uint32_t from, uint32_t to);

static void visit_successors(struct joining *joining, uint32_t from, edge_visitor *visit) {
  const struct pypto_folder *folder = joining->folder;
  if (folder->nodes.items[from] == NONE) return;
  const struct pypto_node *node = &folder->topology.nodes.items[folder->nodes.items[from]];
  for (uint32_t i = 0; i < node->successor_count; i++)
    visit(joining, from,
          keys_find(&folder->keys, folder->topology.successors.items[node->first_successor + i], 0));
}

static void begin_edge(struct joining *joining, uint32_t from, uint32_t to) {
  if (to == NONE)
    joining->unknown++;
  else if (joining->runs_of[from].count)
    lead(joining, from, to);
  else
    joining->unresolved[to]++;
}

static void pass_through(struct joining *joining, uint32_t hub, uint32_t to) {
  if (to == NONE) return;
  ARRAY_EACH (source, joining->sources[hub]) lead(joining, *source, to);
  if (!--joining->unresolved[to] && !joining->runs_of[to].count) ARRAY_PUSH(joining->ready, to);
}

// Each hub goes after the hubs before it. Returns how many never got their turn.
static int64_t pass_through_hubs(struct joining *joining) {
  size_t hubs = 0;
  for (uint32_t key = 0; key < joining->folder->keys.list.count; key++) {
    if (joining->runs_of[key].count) continue;
    hubs++;
    if (!joining->unresolved[key]) ARRAY_PUSH(joining->ready, key);
  }
  for (size_t i = 0; i < joining->ready.count; i++)
    visit_successors(joining, joining->ready.items[i], pass_through);
  return (int64_t)(hubs - joining->ready.count);
}

void pypto_fill_flows(const struct pypto_folder *folder, struct trace *trace) {
  if (!folder->topology.successors.count) return;
  size_t count = folder->keys.list.count;
  struct joining joining = {folder, trace, .runs_of = NEW(struct range, count),
                            .unresolved = NEW(uint32_t, count), .sources = NEW(u32_array, count)};
  sort_runs(&joining);
  ARRAY_PREFAULT(trace->pending.links, folder->task_slices.count + folder->topology.successors.count);
  ARRAY_EACH (slice, folder->task_slices)
    if (*slice != NONE)
      ARRAY_PUSH(trace->pending.links, (struct link){link_key(0, *slice), *slice, FLOW_DEPENDENCY, true});
  for (uint32_t key = 0; key < count; key++) visit_successors(&joining, key, begin_edge);
  int64_t circular = pass_through_hubs(&joining);
  NOTE_WARNING(&trace->notes, "topology_circular", circular,
               "hubs depend on one another in a circle, so dependencies through them are missing");
  NOTE_WARNING(&trace->notes, "successor_unknown", joining.unknown,
               "edges lead to tasks that have neither a row nor a record");
  NOTE_INFO(&trace->notes, "hub_trimmed", joining.trimmed,
            "of the tasks before a hub, only the %d that ended last lead through it", SOURCE_LIMIT);
  for (size_t key = 0; key < count; key++) ARRAY_FREE(joining.sources[key]);
  free(joining.sources);
  free(joining.unresolved);
  free(joining.runs_of);
  ARRAY_FREE(joining.runs);
  ARRAY_FREE(joining.ready);
}
