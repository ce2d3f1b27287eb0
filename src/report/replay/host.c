// The points of the host's lanes: launches, the edges of waits and steps, and where other threads wake.
#include "base/units.h"
#include "report/replay/host_waits.h"

// A thread that has been quiet for this long was woken by another.
#define NAP (200 * MICROSECOND)
#define USUAL_WAKE_UP (5 * MICROSECOND)
#define USUAL_CALL (2 * MICROSECOND) // that finds nothing to wait for

// In the order that they take at one time: a wait that began earlier ends before anything else happens.
enum mark_kind { MARK_WAIT_END, MARK_PLAIN, MARK_LAUNCH, MARK_WAIT_START, MARK_EMPTY_WAIT_END };

struct builder {
  struct replay *replay;
  struct replayed *input;
  struct host_waits found;
  sort_array *marks;       // by lane. A row is a launch's slice or a wait
  uint32_t *starts, *ends; // by wait: its points
  cause_list causes;
};

static void add_mark(struct builder *builder, uint32_t lane, int64_t time, enum mark_kind kind,
                     uint32_t row) {
  ARRAY_PUSH(builder->marks[lane], (struct sort_item){time, kind, row});
}

static void mark_threads(struct builder *builder) {
  const struct replayed *input = builder->input;
  const struct trace *trace = input->trace;
  AUTO_FREE bool *launches = NEW(bool, trace->slices.count);
  ARRAY_EACH (work, trace->work)
    if (work->launch != NONE) launches[work->launch] = true;
  for (uint32_t index = 0; index < trace->tracks.count; index++) {
    const struct track *track = &trace->tracks.items[index];
    uint32_t lane = input->lane_of[index];
    struct extent extent = {0};
    for (uint32_t at = track->first; lane != NONE && at < track->first + track->count; at++) {
      uint32_t id = trace->order.items[at];
      const struct slice *slice = &trace->slices.items[id];
      if (launches[id]) add_mark(builder, lane, slice->start, MARK_LAUNCH, id);
      if (slice->parent == NONE) extent_cover(&extent, slice->start, slice_end(slice));
    }
    if (!extent.known || input->lanes.items[lane].main != lane) continue;
    add_mark(builder, lane, extent.start, MARK_PLAIN, NONE);
    add_mark(builder, lane, extent.end, MARK_PLAIN, NONE);
  }
}

static void mark_waits_and_steps(struct builder *builder) {
  for (uint32_t i = 0; i < builder->found.waits.count; i++) {
    const struct host_wait *wait = &builder->found.waits.items[i];
    add_mark(builder, wait->lane, wait->start, MARK_WAIT_START, i);
    add_mark(builder, wait->lane, wait->end, wait->end > wait->start ? MARK_WAIT_END : MARK_EMPTY_WAIT_END,
             i);
  }
  ARRAY_EACH (step, builder->input->trace->steps)
    add_mark(builder, 0, step->start + step->duration, MARK_PLAIN, NONE);
}

static bool ends_wait(const struct sort_item *mark) {
  return mark->tie == MARK_WAIT_END || mark->tie == MARK_EMPTY_WAIT_END;
}

// When the main lane woke this one for the mark, or UNKNOWN if it did not.
static int64_t woken_at(const struct builder *builder, uint32_t lane, const struct sort_item *mark) {
  if (builder->input->lanes.items[lane].main == lane || ends_wait(mark)) return UNKNOWN;
  const struct host_wait *wait = mark->tie == MARK_WAIT_START ? &builder->found.waits.items[mark->row] : NULL;
  if (wait && wait->exchange != NONE) return wait->asked;
  return mark == builder->marks[lane].items || mark->key - mark[-1].key > NAP ? mark->key : UNKNOWN;
}

// Main lanes come before those that follow them.
static void make_points(struct builder *builder) {
  struct replayed *input = builder->input;
  for (uint32_t lane = (uint32_t)input->lanes.count; lane-- > 0;) {
    sort_items(builder->marks[lane].items, builder->marks[lane].count);
    ARRAY_EACH (mark, builder->marks[lane])
      if (woken_at(builder, lane, mark) != UNKNOWN)
        add_mark(builder, input->lanes.items[lane].main, woken_at(builder, lane, mark), MARK_PLAIN, NONE);
  }
  for (uint32_t lane = 0; lane < input->lanes.count; lane++) {
    input->lanes.items[lane].first = (uint32_t)input->points.count;
    input->lanes.items[lane].count = (uint32_t)builder->marks[lane].count;
    ARRAY_EACH (mark, builder->marks[lane]) {
      uint32_t point = (uint32_t)input->points.count;
      bool follows =
          mark != builder->marks[lane].items && !ends_wait(mark) && woken_at(builder, lane, mark) == UNKNOWN;
      ARRAY_PUSH(input->points, (struct point){mark->key, follows ? point - 1 : NONE});
      if (mark->tie == MARK_LAUNCH) input->row_of[mark->row] = point;
      if (mark->tie == MARK_WAIT_START) builder->starts[mark->row] = point;
      if (ends_wait(mark)) builder->ends[mark->row] = point;
    }
  }
}

static void add_point_cause(struct builder *builder, uint32_t point, int64_t usual_delay) {
  ARRAY_PUSH(builder->causes, (struct cause){point_node(builder->input, point),
                                             builder->input->points.items[point].time, usual_delay});
}

static void settle_point(struct builder *builder, uint32_t point) {
  graph_add_causes(&builder->replay->graph, point_node(builder->input, point),
                   builder->input->points.items[point].time, &builder->causes);
}

// A thread that wakes may still have had to finish what it was doing.
static void link_lane(struct builder *builder, uint32_t index) {
  const struct replayed *input = builder->input;
  const struct host_lane *lane = &input->lanes.items[index];
  for (uint32_t i = 0, point = lane->first; i < lane->count; i++, point++) {
    const struct sort_item *mark = &builder->marks[index].items[i];
    if (input->points.items[point].previous != NONE)
      ARRAY_PUSH(builder->replay->graph.edges,
                 (struct edge){point_node(input, point - 1), point_node(input, point)});
    int64_t woken = woken_at(builder, index, mark);
    if (woken == UNKNOWN) continue;
    add_point_cause(builder, lane_point_at(input, &input->lanes.items[lane->main], woken), 0);
    if (i) add_point_cause(builder, point - 1, 0);
    settle_point(builder, point);
  }
}

static void link_waits(struct builder *builder) {
  struct replayed *input = builder->input;
  const struct host_waits *found = &builder->found;
  AUTO_FREE uint32_t *exchange_ends = indexes_new(input->exchanges.count); // points
  for (uint32_t i = 0; i < found->waits.count; i++) {
    uint32_t exchange = found->waits.items[i].exchange;
    if (exchange == NONE) continue;
    exchange_ends[exchange] = builder->ends[i];
    input->transfers.items[exchange] =
        (struct transfer){point_node(input, builder->starts[i]), point_node(input, builder->ends[i])};
  }
  AUTO_FREE sort_array order = {0};
  for (uint32_t i = 0; i < found->awaited.count; i++)
    ARRAY_PUSH(order, (struct sort_item){found->awaited.items[i].wait, .row = i});
  sort_items(order.items, order.count);
  for (size_t i = 0; i < order.count; i++) {
    const struct awaited *awaited = &found->awaited.items[order.items[i].row];
    if (awaited->work == NONE)
      add_point_cause(builder, exchange_ends[awaited->exchange], USUAL_WAKE_UP);
    else
      ARRAY_PUSH(builder->causes,
                 (struct cause){end_node(input, awaited->work),
                                slice_end(work_slice(input->trace, awaited->work)), USUAL_WAKE_UP});
    if (i + 1 < order.count && order.items[i + 1].key == awaited->wait) continue;
    add_point_cause(builder, builder->starts[awaited->wait], USUAL_CALL);
    settle_point(builder, builder->ends[awaited->wait]);
  }
}

void replay_add_host(struct replay *replay, struct replayed *input) {
  if (!input->lanes.count) return;
  struct builder builder = {replay, input, find_host_waits(replay, input),
                            NEW(sort_array, input->lanes.count)};
  builder.starts = NEW(uint32_t, builder.found.waits.count);
  builder.ends = NEW(uint32_t, builder.found.waits.count);
  mark_threads(&builder);
  mark_waits_and_steps(&builder);
  make_points(&builder);
  for (uint32_t lane = 0; lane < input->lanes.count; lane++) link_lane(&builder, lane);
  link_waits(&builder);
  for (size_t lane = 0; lane < input->lanes.count; lane++) ARRAY_FREE(builder.marks[lane]);
  free(builder.marks);
  free(builder.starts);
  free(builder.ends);
  ARRAY_FREE(builder.causes);
  host_waits_free(&builder.found);
}
