// The path is found from its end: each slice leads back to whatever released it last.
#include "report/path.h"

#include "report/activity.h"

enum node_kind { NODE_NONE, NODE_WORK, NODE_CALL, NODE_BLOCKING_CALL };

struct node {
  uint32_t launch, previous; // slices, or NONE. The second is on the same track
  uint8_t kind;
  bool visited; // slices of no length can form a cycle
};

struct graph {
  const struct trace *trace;
  struct node *nodes; // by slice
  sort_array work_by_end;
};

struct cause {
  uint32_t slice;
  enum reason reason;
  int64_t time; // at which it let go
};

static const struct slice *slice_of(const struct graph *graph, uint32_t id) {
  return &graph->trace->slices.items[id];
}

static enum node_kind kind_of(const struct trace *trace, const struct slice *slice) {
  if (!slice_is_shown(slice)) return NODE_NONE;
  if (trace_is_work(trace, slice)) return NODE_WORK;
  if (trace_group_of(trace, slice->track)->side != SIDE_HOST) return NODE_NONE;
  return slice->class == CLASS_SYNC     ? NODE_BLOCKING_CALL
         : slice->class == CLASS_LAUNCH ? NODE_CALL
                                        : NODE_NONE;
}

// A call that outlasts the copy which it asked for has waited for the device.
static void add_launch(struct graph *graph, uint32_t work, uint32_t launch) {
  const struct slice *slice = slice_of(graph, work), *call = slice_of(graph, launch);
  if (!slice_is_shown(call)) return;
  graph->nodes[work].launch = launch;
  if (slice->class == CLASS_MEMORY && slice_end(slice) <= slice_end(call))
    graph->nodes[launch].kind = NODE_BLOCKING_CALL;
  else if (!graph->nodes[launch].kind)
    graph->nodes[launch].kind = NODE_CALL;
}

// Among the first `count` of slices in order of end. NONE when all end later.
static uint32_t last_ended_by(const struct sort_item *items, size_t count, int64_t time) {
  size_t low = 0;
  while (low < count) {
    size_t middle = low + (count - low) / 2;
    if (items[middle].key <= time)
      low = middle + 1;
    else
      count = middle;
  }
  return low ? items[low - 1].row : NONE;
}

// Rounded times and pipelined starts make neighbours overlap a little, and they still follow one another.
static void chain_track(struct graph *graph, const struct track *track, sort_array *by_end) {
  by_end->count = 0;
  for (uint32_t at = track->first; at < track->first + track->count; at++) {
    uint32_t id = graph->trace->order.items[at];
    if (graph->nodes[id].kind)
      ARRAY_PUSH(*by_end, (struct sort_item){slice_end(slice_of(graph, id)), .row = id});
  }
  sort_items(by_end->items, by_end->count);
  for (size_t i = 1; i < by_end->count; i++) {
    struct sort_item own = by_end->items[i], before = by_end->items[i - 1];
    int64_t start = slice_of(graph, own.row)->start;
    bool follows = slice_of(graph, before.row)->start < start && before.key < own.key;
    graph->nodes[own.row].previous = follows ? before.row : last_ended_by(by_end->items, i, start);
  }
}

static struct graph graph_open(const struct trace *trace) {
  struct graph graph = {trace, NEW(struct node, trace->slices.count)};
  for (size_t i = 0; i < trace->slices.count; i++)
    graph.nodes[i] = (struct node){NONE, NONE, kind_of(trace, &trace->slices.items[i])};
  ARRAY_EACH (work, trace->work) {
    uint32_t id = work->facts.slice;
    if (work->launch != NONE) add_launch(&graph, id, work->launch);
    ARRAY_PUSH(graph.work_by_end, (struct sort_item){slice_end(slice_of(&graph, id)), .row = id});
  }
  sort_items(graph.work_by_end.items, graph.work_by_end.count);
  sort_array scratch = {0};
  ARRAY_EACH (track, trace->tracks) chain_track(&graph, track, &scratch);
  ARRAY_FREE(scratch);
  return graph;
}

static size_t first_flow_to(const struct trace *trace, uint32_t slice) {
  size_t low = 0, high = trace->flows.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (trace->flows.items[middle].to < slice)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void consider(const struct graph *graph, struct cause *best, struct cause cause) {
  if (!graph->nodes[cause.slice].kind || graph->nodes[cause.slice].visited) return;
  if (cause.time > best->time || (cause.time == best->time && cause.reason < best->reason)) *best = cause;
}

static void consider_flows(const struct graph *graph, struct cause *best, const struct leg *leg) {
  const struct trace *trace = graph->trace;
  for (size_t i = first_flow_to(trace, leg->slice);
       i < trace->flows.count && trace->flows.items[i].to == leg->slice; i++) {
    const struct flow *flow = &trace->flows.items[i];
    int64_t end = slice_end(slice_of(graph, flow->from));
    if (flow->kind != FLOW_LAUNCH && end <= leg->start)
      consider(graph, best,
               (struct cause){flow->from, flow->kind == FLOW_WAIT ? REASON_SYNC : REASON_DEPENDENCY, end});
  }
}

// Work that began during its call was not held until the call returned.
static void consider_launch(const struct graph *graph, struct cause *best, const struct leg *leg) {
  uint32_t launch = graph->nodes[leg->slice].launch;
  if (launch == NONE) return;
  const struct slice *call = slice_of(graph, launch);
  int64_t time = slice_end(call) <= leg->start ? slice_end(call) : call->start;
  if (time <= leg->start) consider(graph, best, (struct cause){launch, REASON_LAUNCH, time});
}

// Traces seldom say what a call waited for, so it is taken to be the last work that ended during the call.
static void consider_awaited(const struct graph *graph, struct cause *best, const struct leg *leg) {
  uint32_t work = last_ended_by(graph->work_by_end.items, graph->work_by_end.count, leg->end);
  if (work != NONE && slice_end(slice_of(graph, work)) > leg->start)
    consider(graph, best, (struct cause){work, REASON_SYNC, slice_end(slice_of(graph, work))});
}

static struct cause find_cause(const struct graph *graph, const struct leg *leg) {
  const struct node *node = &graph->nodes[leg->slice];
  struct cause best = {NONE, REASON_NONE, INT64_MIN};
  consider_flows(graph, &best, leg);
  consider_launch(graph, &best, leg);
  if (node->kind == NODE_BLOCKING_CALL) consider_awaited(graph, &best, leg);
  if (node->previous != NONE)
    consider(graph, &best,
             (struct cause){node->previous, REASON_SAME_TRACK,
                            MIN(slice_end(slice_of(graph, node->previous)), leg->start)});
  return best;
}

static int64_t first_work_start(const struct trace *trace) {
  int64_t start = INT64_MAX;
  for (size_t i = 0; i < trace->work.count; i++) start = MIN(start, work_slice(trace, i)->start);
  return start;
}

leg_list path_find(const struct trace *trace) {
  leg_list legs = {0};
  if (!trace->work.count) return legs;
  struct graph graph = graph_open(trace);
  int64_t until = INT64_MAX;
  for (uint32_t id = ARRAY_LAST(graph.work_by_end).row; id != NONE;) {
    const struct slice *slice = slice_of(&graph, id);
    struct leg leg = {id, .start = slice->start, .end = MIN(slice_end(slice), until)};
    graph.nodes[id].visited = true;
    struct cause cause = find_cause(&graph, &leg);
    leg.reason = cause.reason;
    leg.start = until = MAX(leg.start, cause.time);
    id = cause.slice;
    leg.wait = until - MIN(until, id == NONE ? first_work_start(trace) : slice_end(slice_of(&graph, id)));
    ARRAY_PUSH(legs, leg);
  }
  free(graph.nodes);
  ARRAY_FREE(graph.work_by_end);
  return legs;
}

int64_t path_backward_edges(const struct trace *trace) {
  int64_t count = 0;
  ARRAY_EACH (flow, trace->flows) {
    const struct slice *from = &trace->slices.items[flow->from], *to = &trace->slices.items[flow->to];
    count +=
        (flow->kind == FLOW_LAUNCH ? from->start : slice_end(from)) > to->start && trace_is_work(trace, to);
  }
  return count;
}
