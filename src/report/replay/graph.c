#include "report/replay/graph.h"

#include "base/numbers.h"

static int64_t excess_of(const struct cause *cause, int64_t time) {
  return saturating_subtract(saturating_subtract(time, cause->time), cause->usual_delay);
}

int64_t graph_add_causes(struct replay_graph *graph, uint32_t node, int64_t time, cause_list *causes) {
  const struct cause *last = causes->items;
  ARRAY_EACH (cause, *causes)
    if (excess_of(cause, time) < excess_of(last, time)) last = cause;
  ARRAY_EACH (cause, *causes)
    ARRAY_PUSH(graph->edges,
               (struct edge){cause->node, node, cause == last ? 0 : MAX(excess_of(cause, time), 0)});
  int64_t excess = causes->count ? MAX(excess_of(last, time), 0) : 0;
  causes->count = 0;
  return excess;
}

enum visit { UNSEEN, OPEN, DONE };

struct sorter {
  const struct edge *edges;
  uint32_t *first, *next; // each node's edges, as a chain
  uint32_t *pending;      // by node: the next edge to follow
  uint8_t *visits;
  u32_array path;
  ARRAY(struct edge) sorted;
};

static void close_node(struct sorter *sorter, uint32_t node) {
  for (uint32_t i = sorter->first[node]; i != NONE; i = sorter->next[i])
    if (sorter->visits[sorter->edges[i].from] == DONE) ARRAY_PUSH(sorter->sorted, sorter->edges[i]);
  sorter->visits[node] = DONE;
}

static void visit(struct sorter *sorter, uint32_t root) {
  ARRAY_PUSH(sorter->path, root);
  while (sorter->path.count) {
    uint32_t node = ARRAY_LAST(sorter->path), *pending = &sorter->pending[node];
    if (sorter->visits[node] == UNSEEN) *pending = sorter->first[node];
    sorter->visits[node] = OPEN;
    while (*pending != NONE && sorter->visits[sorter->edges[*pending].from] != UNSEEN)
      *pending = sorter->next[*pending];
    if (*pending != NONE) {
      ARRAY_PUSH(sorter->path, sorter->edges[*pending].from);
    } else {
      close_node(sorter, node);
      sorter->path.count--;
    }
  }
}

void graph_seal(struct replay_graph *graph) {
  AUTO_FREE uint32_t *first = indexes_new(graph->node_count), *next = NEW(uint32_t, graph->edges.count),
                     *pending = NEW(uint32_t, graph->node_count);
  AUTO_FREE uint8_t *visits = NEW(uint8_t, graph->node_count);
  struct sorter sorter = {graph->edges.items, first, next, pending, visits};
  for (uint32_t i = 0; i < graph->edges.count; i++) {
    next[i] = first[graph->edges.items[i].to];
    first[graph->edges.items[i].to] = i;
  }
  ARRAY_PREFAULT(sorter.sorted, graph->edges.count);
  for (uint32_t node = 0; node < graph->node_count; node++)
    if (visits[node] == UNSEEN) visit(&sorter, node);
  ARRAY_FREE(sorter.path);
  ARRAY_FREE(graph->edges);
  graph->edges.items = sorter.sorted.items;
  graph->edges.count = sorter.sorted.count;
  graph->edges.capacity = sorter.sorted.capacity;
}

void graph_replay(const struct replay_graph *graph, int64_t *shifts) {
  const struct edge *edges = graph->edges.items;
  for (size_t i = 0; i < graph->edges.count;) {
    uint32_t node = edges[i].to;
    int64_t latest = INT64_MIN;
    for (; i < graph->edges.count && edges[i].to == node; i++)
      latest = MAX(latest, saturating_subtract(shifts[edges[i].from], edges[i].slack));
    shifts[node] = saturating_add(shifts[node], latest);
  }
}
