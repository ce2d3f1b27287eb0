// The predicted timeline.
#include "base/numbers.h"
#include "base/search.h"
#include "model/schema/rows.h"
#include "report/replay/scenario.h"

struct retimer {
  const struct replayed *input;
  const int64_t *shifts;
  const pace_list *paces; // by lane
  int64_t *times;         // by point: the new one. They are in order within a lane
  const int64_t *work_ends;
};

static int64_t moved(const struct retimer *retimer, int64_t time, uint32_t node) {
  return time_clamp(saturating_add(time, retimer->shifts[node]));
}

// What happened during a wait that has become shorter is squeezed into it.
static void move_points(struct retimer *retimer) {
  const struct replayed *input = retimer->input;
  ARRAY_EACH (lane, input->lanes)
    for (uint32_t i = lane->first + lane->count; i-- > lane->first;)
      retimer->times[i] = MIN(moved(retimer, input->points.items[i].time, point_node(input, i)),
                              i + 1 < lane->first + lane->count ? retimer->times[i + 1] : INT64_MAX);
}

static int64_t time_on_lane(const struct retimer *retimer, uint32_t index, int64_t time) {
  const struct host_lane *lane = &retimer->input->lanes.items[index];
  if (!lane->count) return time;
  uint32_t point = lane_point_at(retimer->input, lane, time);
  double since = paced_length(&retimer->paces[index], retimer->input->points.items[point].time, time);
  int64_t limit = point + 1 < lane->first + lane->count ? retimer->times[point + 1] : INT64_MAX;
  return time_clamp(MIN(saturating_add(retimer->times[point], saturating_round(since)), limit));
}

// By the last work that had ended.
static int64_t time_on_devices(const struct retimer *retimer, int64_t time) {
  const sort_array *by_end = &retimer->input->by_end;
  size_t ended = COUNT_LEADING(i, by_end->count, by_end->items[i].key <= time);
  if (!ended) return MIN(time, by_end->count ? retimer->work_ends[0] : time);
  int64_t since =
      time_clamp(saturating_add(retimer->work_ends[ended - 1], time - by_end->items[ended - 1].key));
  return ended < by_end->count ? MIN(since, retimer->work_ends[ended]) : since;
}

static int64_t time_elsewhere(const void *context, int64_t time) {
  const struct retimer *retimer = context;
  return retimer->input->lanes.count ? time_on_lane(retimer, 0, time) : time_on_devices(retimer, time);
}

static struct extent place_work(const struct retimer *retimer, uint32_t first, uint32_t last) {
  const struct replayed *input = retimer->input;
  return (struct extent){moved(retimer, work_slice(input->trace, first)->start, start_node(input, first)),
                         moved(retimer, slice_end(work_slice(input->trace, last)), end_node(input, last)),
                         true};
}

// A range on a device goes with the work in it: that of its own queue, if it is on one.
static struct extent place_on_device(const struct retimer *retimer, const struct queue *queue,
                                     const struct slice *slice) {
  const struct replayed *input = retimer->input;
  uint32_t first =
      queue->first +
      (uint32_t)COUNT_LEADING(i, queue->count,
                              work_slice(input->trace, queue->first + (uint32_t)i)->start < slice->start);
  uint32_t end =
      queue->first + (uint32_t)COUNT_LEADING(
                         i, queue->count,
                         slice_end(work_slice(input->trace, queue->first + (uint32_t)i)) <= slice_end(slice));
  if (first < end) return place_work(retimer, first, end - 1);
  return (struct extent){time_on_devices(retimer, slice->start), time_on_devices(retimer, slice_end(slice)),
                         true};
}

static void place_track(const struct retimer *retimer, uint32_t index, const struct queue *queue,
                        struct extent *places) {
  const struct replayed *input = retimer->input;
  const struct trace *trace = input->trace;
  const struct track *track = &trace->tracks.items[index];
  bool is_device = trace->groups.items[track->group].side == SIDE_DEVICE;
  int64_t earliest = INT64_MIN;
  for (uint32_t at = track->first; at < track->first + track->count; at++) {
    uint32_t id = trace->order.items[at], lane = input->lane_of[index];
    const struct slice *slice = &trace->slices.items[id];
    struct extent *place = &places[id];
    if (trace_is_work(trace, slice))
      *place = place_work(retimer, input->row_of[id], input->row_of[id]);
    else if (is_device)
      *place = place_on_device(retimer, queue, slice);
    else if (lane != NONE)
      *place = (struct extent){time_on_lane(retimer, lane, slice->start),
                               time_on_lane(retimer, lane, slice_end(slice))};
    else
      *place =
          (struct extent){time_elsewhere(retimer, slice->start), time_elsewhere(retimer, slice_end(slice))};
    place->start = earliest = MAX(place->start, earliest);
    place->end = MAX(place->end, place->start);
  }
}

// Writers rely on each slice lying within its parent.
static void keep_nesting(const struct trace *trace, struct extent *places) {
  for (size_t at = trace->order.count; at-- > 0;) {
    uint32_t id = trace->order.items[at], parent = trace->slices.items[id].parent;
    if (parent != NONE) places[parent].end = MAX(places[parent].end, places[id].end);
  }
}

static void apply_places(struct trace *trace, const struct extent *places) {
  trace->extent = (struct extent){0};
  for (size_t i = 0; i < trace->slices.count; i++) {
    struct slice *slice = &trace->slices.items[i];
    slice->start = places[i].start;
    slice->duration = extent_length(places[i]);
    trace_cover_slice(trace, slice);
  }
  ARRAY_EACH (work, trace->work) {
    if (work->launch == NONE) continue;
    work->launch_start = trace->slices.items[work->launch].start;
    work->launch_duration = trace->slices.items[work->launch].duration;
  }
}

void outcome_retime(const struct outcome *outcome, const struct replay *replay, size_t index,
                    struct trace *trace) {
  const struct replayed *input = &replay->inputs.items[index];
  AUTO_FREE int64_t *times = NEW(int64_t, input->points.count),
                    *work_ends = NEW(int64_t, input->by_end.count);
  size_t lanes_before = 0;
  for (size_t i = 0; i < index; i++) lanes_before += replay->inputs.items[i].lanes.count;
  struct retimer retimer = {input, outcome->shifts,
                            input->lanes.count ? &outcome->paces.items[lanes_before] : NULL, times,
                            work_ends};
  move_points(&retimer);
  for (size_t i = 0; i < input->by_end.count; i++)
    work_ends[i] = MAX(place_work(&retimer, input->by_end.items[i].row, input->by_end.items[i].row).end,
                       i ? work_ends[i - 1] : INT64_MIN);
  AUTO_FREE struct queue *queues = NEW(struct queue, trace->tracks.count);
  ARRAY_EACH (queue, input->queues) queues[work_slice(input->trace, queue->first)->track] = *queue;
  AUTO_FREE struct extent *places = NEW(struct extent, trace->slices.count);
  for (uint32_t track = 0; track < trace->tracks.count; track++)
    place_track(&retimer, track, &queues[track], places);
  keep_nesting(trace, places);
  trace_convert_times(trace, time_elsewhere, &retimer, 1);
  apply_places(trace, places);
}
