#include "read/pypto/task_graph.h"

#include "base/search.h"

// A hub between a thousand tasks on each side would stand for a million flows. The last to end are the ones
// that matter.
enum { SOURCE_LIMIT = 64 };

struct range {
  uint32_t first, count;
  uint32_t last; // the slice that ends last
};

// A key without a record.
struct hub {
  uint32_t key;
  uint32_t unresolved; // how many of its predecessors are hubs too, and still to come
  u32_array sources;   // the recorded keys that lead to it
};

struct task_graph {
  const struct task_links *links;
  struct trace *trace;
  u32_array runs;        // slices by key, then by start
  struct range *runs_of; // by key. Where there are none, `first` is the key's place in `hubs`
  ARRAY(struct hub) hubs;
  u32_array ready; // keys of hubs
  int64_t trimmed, unknown;
};

// NULL for a key with a record.
static struct hub *hub_of(const struct task_graph *graph, uint32_t key) {
  return graph->runs_of[key].count ? NULL : &graph->hubs.items[graph->runs_of[key].first];
}

static bool before(uint32_t a, uint32_t b, const void *graph) {
  const struct slice *slices = ((const struct task_graph *)graph)->trace->slices.items;
  return slices[a].start < slices[b].start;
}

#define SORT_ITEM uint32_t
#include "base/merge_sort.h"

static bool ends_before(const struct trace *trace, uint32_t a, uint32_t b) {
  return slice_end(&trace->slices.items[a]) < slice_end(&trace->slices.items[b]);
}

static void list_runs_and_hubs(struct task_graph *graph) {
  const struct task_links *links = graph->links;
  ARRAY_EACH (key, links->tasks) graph->runs_of[*key].count++;
  uint32_t next = 0;
  for (uint32_t key = 0; key < links->task_count; key++) {
    graph->runs_of[key].first = next;
    next += graph->runs_of[key].count;
    graph->runs_of[key].count = 0;
  }
  ARRAY_EXTEND(graph->runs, next, 0);
  for (size_t task = 0; task < links->tasks.count; task++) {
    struct range *runs = &graph->runs_of[links->tasks.items[task]];
    uint32_t slice = links->slices.items[task];
    if (slice == NONE) continue;
    if (!runs->count || ends_before(graph->trace, runs->last, slice)) runs->last = slice;
    graph->runs.items[runs->first + runs->count++] = slice;
  }
  for (uint32_t key = 0; key < links->task_count; key++) {
    struct range *runs = &graph->runs_of[key];
    if (runs->count > 1) merge_sort(graph->runs.items + runs->first, runs->count, graph);
    if (runs->count) continue;
    runs->first = (uint32_t)graph->hubs.count;
    ARRAY_PUSH(graph->hubs, (struct hub){key});
  }
}

// The key's last run that starts no later than the slice, or else its first.
static uint32_t run_before(const struct task_graph *graph, uint32_t key, uint32_t slice) {
  const uint32_t *runs = graph->runs.items + graph->runs_of[key].first;
  return runs[COUNT_LEADING(i, graph->runs_of[key].count - 1, !before(slice, runs[i + 1], graph))];
}

static int64_t last_end(const struct task_graph *graph, uint32_t key) {
  return slice_end(&graph->trace->slices.items[graph->runs_of[key].last]);
}

static void add_source(struct task_graph *graph, u32_array *sources, uint32_t key) {
  ARRAY_EACH (source, *sources)
    if (*source == key) return;
  if (sources->count < SOURCE_LIMIT) {
    ARRAY_PUSH(*sources, key);
    return;
  }
  uint32_t *earliest = sources->items;
  ARRAY_EACH (source, *sources)
    if (last_end(graph, *source) < last_end(graph, *earliest)) earliest = source;
  if (last_end(graph, key) > last_end(graph, *earliest)) *earliest = key;
  graph->trimmed++;
}

static void lead(struct task_graph *graph, uint32_t from, uint32_t to) {
  struct range runs = graph->runs_of[to];
  if (!runs.count) add_source(graph, &hub_of(graph, to)->sources, from);
  bool has_blocks = graph->links->has_blocks;
  for (uint32_t i = 0; i < (has_blocks ? MIN(runs.count, 1) : runs.count); i++) {
    uint32_t target = graph->runs.items[runs.first + i];
    uint32_t source = has_blocks ? graph->runs_of[from].last : run_before(graph, from, target);
    if (source != target) ARRAY_PUSH(graph->trace->flows, (struct flow){source, target, FLOW_DEPENDENCY});
  }
}

static void visit_successors(struct task_graph *graph, uint32_t from, edge_visitor *visit) {
  graph->links->visit_successors(graph->links->context, from, visit, graph);
}

static void begin_edge(struct task_graph *graph, uint32_t from, uint32_t to) {
  if (to == NONE)
    graph->unknown++;
  else if (!hub_of(graph, from))
    lead(graph, from, to);
  else if (hub_of(graph, to))
    hub_of(graph, to)->unresolved++;
}

static void pass_through(struct task_graph *graph, uint32_t from, uint32_t to) {
  if (to == NONE) return;
  ARRAY_EACH (source, hub_of(graph, from)->sources) lead(graph, *source, to);
  struct hub *next = hub_of(graph, to);
  if (next && !--next->unresolved) ARRAY_PUSH(graph->ready, to);
}

// Each hub goes after the hubs before it. Returns how many never got their turn.
static int64_t pass_through_hubs(struct task_graph *graph) {
  ARRAY_EACH (hub, graph->hubs)
    if (!hub->unresolved) ARRAY_PUSH(graph->ready, hub->key);
  for (size_t i = 0; i < graph->ready.count; i++)
    visit_successors(graph, graph->ready.items[i], pass_through);
  return (int64_t)(graph->hubs.count - graph->ready.count);
}

// Every block of a task waits for the same predecessors. Only the first has a flow from each, and the others
// from the one that ended last.
static void lead_to_later_blocks(struct task_graph *graph) {
  struct trace *trace = graph->trace;
  AUTO_FREE uint32_t *latest = indexes_new(trace->slices.count);
  ARRAY_EACH (flow, trace->flows)
    if (latest[flow->to] == NONE || ends_before(trace, latest[flow->to], flow->from))
      latest[flow->to] = flow->from;
  for (uint32_t key = 0; key < graph->links->task_count; key++) {
    struct range runs = graph->runs_of[key];
    for (uint32_t i = 1; i < runs.count && latest[graph->runs.items[runs.first]] != NONE; i++)
      ARRAY_PUSH(trace->flows, (struct flow){latest[graph->runs.items[runs.first]],
                                             graph->runs.items[runs.first + i], FLOW_DEPENDENCY});
  }
}

void task_graph_add_flows(const struct task_links *links, struct trace *trace) {
  struct task_graph graph = {links, trace, .runs_of = NEW(struct range, links->task_count)};
  list_runs_and_hubs(&graph);
  for (uint32_t key = 0; key < links->task_count; key++) visit_successors(&graph, key, begin_edge);
  int64_t circular = pass_through_hubs(&graph);
  if (links->has_blocks) lead_to_later_blocks(&graph);
  NOTE(&trace->notes, topology_circular, circular,
       "hubs depend on one another in a circle, so dependencies through them are missing");
  NOTE(&trace->notes, successor_unknown, graph.unknown,
       "edges lead to tasks that have neither a row nor a record");
  NOTE(&trace->notes, hub_trimmed, graph.trimmed,
       "of the tasks before a hub, only the %d that ended last lead through it", SOURCE_LIMIT);
  ARRAY_EACH (hub, graph.hubs) ARRAY_FREE(hub->sources);
  ARRAY_FREE(graph.hubs);
  free(graph.runs_of);
  ARRAY_FREE(graph.runs);
  ARRAY_FREE(graph.ready);
}
