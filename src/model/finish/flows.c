// Turning links and flow points into flows between slices.
#include "base/sort.h"
#include "base/threads.h"
#include "model/finish/finish.h"

// Past this many pairs a key is a counter that wrapped, or a constant, and no real many-to-many relation.
enum { PAIR_LIMIT = 4096 };

// Links and flow points are shared out by key, and the shares are joined side by side.
enum { SHARES = 2 };

struct flow_job {
  const struct trace *trace;
  size_t share;
  ARRAY(struct flow) flows;
  note_list notes;
};

// Work is joined to the innermost call that was traced, but users know the runtime's call around the
// driver's.
static uint32_t known_call(const struct slice *slices, uint32_t call) {
  uint32_t parent = slices[call].parent;
  bool is_inner = slices[call].class == CLASS_LAUNCH && slices[call].purpose == PURPOSE_PLUMBING;
  return is_inner && parent != NONE && slices[parent].class == CLASS_LAUNCH ? parent : call;
}

static void add_flow(struct flow_job *job, uint32_t from, uint32_t to, enum flow_kind kind) {
  const struct trace *trace = job->trace;
  if (from == to) return;
  bool launches = trace_group_of(trace, trace->slices.items[from].track)->side == SIDE_HOST &&
                  trace_group_of(trace, trace->slices.items[to].track)->side == SIDE_DEVICE;
  if (launches) from = known_call(trace->slices.items, from);
  if (launches)
    kind = FLOW_LAUNCH;
  else if (kind == FLOW_LAUNCH)
    kind = FLOW_OTHER;
  ARRAY_PUSH(job->flows, (struct flow){from, to, kind});
}

// Ids rise with time, so sharing them out in long runs keeps each thread's slices close together in memory.
static bool is_in_share(const struct flow_job *job, uint64_t key) {
  return key / 4096 % SHARES == job->share;
}

static size_t end_of_key(const sort_array *items, size_t first) {
  size_t end = first + 1;
  while (end < items->count && items->items[end].key == items->items[first].key) end++;
  return end;
}

// Links

static void join_all(struct flow_job *job, const struct sort_item *group, size_t count,
                     const u32_array *producers) {
  const struct trace *trace = job->trace;
  for (size_t i = 0; i < count; i++) {
    const struct link *link = &trace->pending.links.items[group[i].row];
    for (size_t j = 0; !link->produces && j < producers->count; j++)
      add_flow(job, producers->items[j], link->slice, link->kind);
  }
}

// A consumer that seems to come before every producer belongs to the first: device clocks are often skewed.
static void join_latest(struct flow_job *job, struct sort_item *group, size_t count) {
  const struct trace *trace = job->trace;
  const struct link *links = trace->pending.links.items;
  for (size_t i = 0; i < count; i++)
    group[i] = (struct sort_item){trace->slices.items[links[group[i].row].slice].start,
                                  !links[group[i].row].produces, group[i].row};
  sort_items(group, count);
  size_t producer = 0;
  while (!links[group[producer].row].produces) producer++;
  for (size_t i = 0; i < count; i++) {
    const struct link *link = &links[group[i].row];
    if (link->produces)
      producer = i;
    else
      add_flow(job, links[group[producer].row].slice, link->slice, link->kind);
  }
}

static void join_links(struct flow_job *job) {
  const struct trace *trace = job->trace;
  const struct link *links = trace->pending.links.items;
  AUTO_FREE sort_array items = {0};
  AUTO_FREE u32_array producers = {0};
  ARRAY_PREFAULT(items, trace->pending.links.count / SHARES);
  for (uint32_t i = 0; i < trace->pending.links.count; i++)
    if (is_in_share(job, links[i].key))
      ARRAY_PUSH(items, (struct sort_item){(int64_t)links[i].key, .row = i});
  sort_items(items.items, items.count);
  for (size_t first = 0, end; first < items.count; first = end) {
    end = end_of_key(&items, first);
    producers.count = 0;
    for (size_t i = first; i < end; i++)
      if (links[items.items[i].row].produces) ARRAY_PUSH(producers, links[items.items[i].row].slice);
    size_t consumers = end - first - producers.count;
    if (!producers.count || !consumers) continue;
    bool too_many = consumers > 1 && producers.count > 1 && consumers * producers.count > PAIR_LIMIT;
    bool launch = links[items.items[first].row].kind == FLOW_LAUNCH;
    NOTE(&job->notes, link_id_reused, too_many && !launch,
         "one id links very many slices, so each was joined only to the latest before it");
    if (producers.count > 1 && (too_many || launch))
      join_latest(job, items.items + first, end - first);
    else
      join_all(job, items.items + first, end - first, &producers);
  }
}

// Flow points

// A slice that starts at the time wins over one that ends there, and a real slice over an instant.
static uint32_t slice_at(const struct trace *trace, const struct flow_point *point, uint32_t *hints) {
  const struct track *track = &trace->tracks.items[point->track];
  const struct slice *slices = trace->slices.items;
  bool wants_next = point->phase == POINT_END_AT_NEXT;
  uint32_t after = hints[point->track] =
      track_position_after(trace, track, point->time - wants_next, hints[point->track]);
  if (wants_next) return after < track->first + track->count ? trace->order.items[after] : NONE;
  if (after == track->first) return NONE;
  uint32_t found = trace->order.items[after - 1], parent = slices[found].parent;
  if (!slices[found].duration && parent != NONE && slices[parent].start == point->time) return parent;
  while (found != NONE && slice_end(&slices[found]) < point->time) found = slices[found].parent;
  return found;
}

// Within one key, in order of time: a start begins a chain and a step moves it on. An end leaves it where it
// is, since one start can have many ends.
static void chain_points(struct flow_job *job, struct sort_item *group, size_t count, uint32_t *hints) {
  const struct trace *trace = job->trace;
  const struct flow_point *points = trace->pending.flow_points.items, *first_start = NULL;
  for (size_t i = 0; i < count; i++)
    group[i] = (struct sort_item){points[group[i].row].time, points[group[i].row].phase, group[i].row};
  sort_items(group, count);
  for (size_t i = count; i-- > 0;)
    if (points[group[i].row].phase == POINT_START) first_start = &points[group[i].row];
  uint32_t source = first_start ? slice_at(trace, first_start, hints) : NONE;
  for (size_t i = 0; i < count; i++) {
    const struct flow_point *point = &points[group[i].row];
    if (point == first_start || (!first_start && source == NONE && point->phase != POINT_STEP)) continue;
    uint32_t slice = slice_at(trace, point, hints);
    if (point->phase != POINT_START && slice != NONE && source != NONE)
      add_flow(job, source, slice, FLOW_OTHER);
    else if (point->phase != POINT_START)
      NOTE(&job->notes, flow_without_slice, 1,
           "flows that begin or end where there is no slice were left out");
    if (point->phase == POINT_START || (point->phase == POINT_STEP && slice != NONE)) source = slice;
  }
}

static void join_points(struct flow_job *job) {
  const struct trace *trace = job->trace;
  AUTO_FREE uint32_t *hints = NEW(uint32_t, trace->tracks.count);
  AUTO_FREE sort_array items = {0};
  const struct flow_point *points = trace->pending.flow_points.items;
  ARRAY_PREFAULT(items, trace->pending.flow_points.count / SHARES);
  for (uint32_t i = 0; i < trace->pending.flow_points.count; i++)
    if (is_in_share(job, points[i].key))
      ARRAY_PUSH(items, (struct sort_item){(int64_t)points[i].key, .row = i});
  sort_items(items.items, items.count);
  int64_t alone = 0;
  for (size_t first = 0, end; first < items.count; first = end) {
    end = end_of_key(&items, first);
    if (end - first > 1)
      chain_points(job, items.items + first, end - first, hints);
    else
      alone++;
  }
  NOTE(&job->notes, flow_one_ended, alone, "flows with only a start or only an end were left out");
}

// Producers often state one launch twice, as a correlation id and as a flow.
static inline bool before(struct flow a, struct flow b, const void *unused UNUSED) {
  if (a.to != b.to) return a.to < b.to;
  return a.from != b.from ? a.from < b.from : a.kind < b.kind;
}

#define SORT_ITEM struct flow
#include "base/merge_sort.h"

void flows_put_in_order(struct trace *trace) {
  merge_sort(trace->flows.items, trace->flows.count, NULL);
  size_t kept = 0;
  ARRAY_EACH (flow, trace->flows)
    if (!kept || flow->to != trace->flows.items[kept - 1].to ||
        flow->from != trace->flows.items[kept - 1].from)
      trace->flows.items[kept++] = *flow;
  trace->flows.count = kept;
}

static void join_share(void *joinings, size_t index) {
  struct flow_job *job = (struct flow_job *)joinings + index;
  (index < SHARES ? join_points : join_links)(job);
  merge_sort(job->flows.items, job->flows.count, NULL);
}

void finish_flows(struct trace *trace, unsigned threads) {
  struct flow_job joinings[2 * SHARES];
  for (size_t i = 0; i < COUNT_OF(joinings); i++) joinings[i] = (struct flow_job){trace, i % SHARES};
  threads_for_each(threads, COUNT_OF(joinings), join_share, joinings);
  for (size_t i = 0; i < COUNT_OF(joinings); i++) {
    ARRAY_PREFAULT(trace->flows, joinings[i].flows.count);
    ARRAY_APPEND(trace->flows, joinings[i].flows.items, joinings[i].flows.count);
    notes_merge(&trace->notes, &joinings[i].notes);
    ARRAY_FREE(joinings[i].flows);
    notes_free(&joinings[i].notes);
  }
  flows_put_in_order(trace);
}
