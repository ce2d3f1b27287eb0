// Which groups, tracks and series are shown, and in what order.
#include "base/sort.h"
#include "write/html/timeline/contents.h"

struct arranger {
  struct timeline_index *index;
  struct input *input;
  struct shown_group *groups;
  int64_t *track_samples, *group_samples;
  bool by_samples; // the input has nothing else to order them by
};

static uint32_t add_series(struct timeline_index *index, struct series series) {
  if (!series.points.count) return NONE;
  series_finish(&series);
  ARRAY_PUSH(index->series, series);
  return (uint32_t)index->series.count - 1;
}

static uint32_t add_track(struct arranger *arranger, const struct track *track, bool sampled, row_list rows,
                          struct series use) {
  if (!rows.count) return NONE;
  struct timeline_index *index = arranger->index;
  ARRAY_PUSH(arranger->groups[track->group].tracks, (uint32_t)index->tracks.count);
  ARRAY_PUSH(index->tracks,
             (struct shown_track){arranger->input, track, sampled, rows, add_series(index, use)});
  return (uint32_t)index->tracks.count - 1;
}

// A thread's pictures follow it.
static void add_tracks(struct arranger *arranger, row_list *slice_rows, row_list *sample_rows,
                       struct series *use) {
  struct input *input = arranger->input;
  const struct trace *trace = input->trace;
  AUTO_FREE sort_array order = {0};
  for (uint32_t id = 0; id < trace->tracks.count; id++) {
    const struct track *track = &trace->tracks.items[id];
    uint32_t thread = is_picture(track) ? track->thread : id;
    ARRAY_PUSH(order,
               (struct sort_item){arranger->by_samples ? -arranger->track_samples[thread] : track->order,
                                  thread, id});
  }
  sort_items(order.items, order.count);
  ARRAY_EACH (item, order) {
    const struct track *track = &trace->tracks.items[item->row];
    row_list *rows = &slice_rows[item->row];
    // That a core stayed idle is worth seeing.
    if (!rows->count && track->unit && !track->hidden) ARRAY_PUSH(*rows, (struct row){trace});
    input->slice_tracks[item->row] = add_track(arranger, track, false, *rows, (struct series){0});
    input->sample_tracks[item->row] =
        add_track(arranger, track, true, sample_rows[item->row], use[item->row]);
  }
}

static void add_counters(struct timeline_index *index, const struct trace *trace,
                         struct shown_group *groups) {
  AUTO_FREE struct series *all = NEW(struct series, trace->counters.count);
  ARRAY_EACH (point, trace->counter_points)
    ARRAY_PUSH(all[point->counter].points, (struct point){point->time, point->value});
  for (size_t id = 0; id < trace->counters.count; id++) {
    all[id].name = trace_span(trace, trace->counters.items[id].name);
    if (all[id].points.count)
      ARRAY_PUSH(groups[trace->counters.items[id].group].series, add_series(index, all[id]));
  }
}

static void add_pools(struct timeline_index *index, const struct input *input) {
  const struct trace *trace = input->trace;
  AUTO(keys_free) struct keys pools = {0};
  AUTO_FREE ARRAY(struct series) all = {0};
  ARRAY_EACH (row, trace->allocations) {
    if (row->untimed) continue;
    uint32_t pool = keys_add(&pools, row->pool, 0);
    if (pool == all.count)
      ARRAY_PUSH(all, (struct series){row->pool ? trace_span(trace, row->pool) : SPAN("memory"), UNIT_BYTES});
    ARRAY_PUSH(all.items[pool].points, (struct point){row->time, (double)row->total});
  }
  struct shown_group group = {input, SPAN("Memory"), SIDE_HOST};
  ARRAY_EACH (series, all) ARRAY_PUSH(group.series, add_series(index, *series));
  if (all.count) ARRAY_PUSH(index->groups, group);
}

// Whether it has no counter, no slice but the profiler's own, and under a hundredth of the busiest group's
// samples.
static bool is_minor(const struct arranger *arranger, uint32_t id, int64_t most_samples) {
  const struct shown_group *group = &arranger->groups[id];
  if (group->series.count || arranger->group_samples[id] * 100 > most_samples) return false;
  ARRAY_EACH (track, group->tracks) {
    const struct shown_track *shown = &arranger->index->tracks.items[*track];
    if (shown->sampled || (is_picture(shown->track) && most_samples)) continue;
    ARRAY_EACH (row, shown->rows)
      ARRAY_EACH (mark, row->marks)
        if (row->trace->slices.items[mark->id].class != CLASS_BOOKKEEPING) return false;
  }
  return true;
}

// Hosts lead, as their calls come before the work, unless their threads would push the devices out of sight.
static enum side leading_side(const struct shown_group *groups, size_t count) {
  enum { HOST_TRACKS_IN_SIGHT = 8 };
  size_t host_tracks = 0;
  for (size_t i = 0; i < count; i++)
    if (groups[i].side == SIDE_HOST && !groups[i].is_minor) host_tracks += groups[i].tracks.count;
  return host_tracks > HOST_TRACKS_IN_SIGHT ? SIDE_DEVICE : SIDE_HOST;
}

static void add_in_order(struct arranger *arranger) {
  const struct trace *trace = arranger->input->trace;
  struct shown_group *groups = arranger->groups;
  int64_t most_samples = 0;
  AUTO_FREE sort_array order = {0};
  for (uint32_t id = 0; id < trace->groups.count; id++)
    most_samples = MAX(most_samples, arranger->group_samples[id]);
  for (uint32_t id = 0; id < trace->groups.count; id++) {
    groups[id].is_minor = is_minor(arranger, id, most_samples);
    int64_t place = arranger->by_samples ? -arranger->group_samples[id] : trace->groups.items[id].order;
    if (groups[id].tracks.count || groups[id].series.count)
      ARRAY_PUSH(order, (struct sort_item){place, 0, id});
  }
  sort_items(order.items, order.count);
  enum side leading = leading_side(groups, trace->groups.count);
  ARRAY_EACH (item, order) item->key = groups[item->row].is_minor ? 2 : groups[item->row].side != leading;
  sort_items(order.items, order.count);
  ARRAY_EACH (item, order) ARRAY_PUSH(arranger->index->groups, groups[item->row]);
}

void add_groups(struct timeline_index *index, struct input *input, row_list *slice_rows,
                row_list *sample_rows, struct series *use) {
  const struct trace *trace = input->trace;
  AUTO_FREE struct shown_group *groups = NEW(struct shown_group, trace->groups.count);
  AUTO_FREE int64_t *track_samples = NEW(int64_t, trace->tracks.count),
                    *group_samples = NEW(int64_t, trace->groups.count);
  struct arranger arranger = {index, input, groups, track_samples, group_samples, trace->samples.count > 0};
  for (uint32_t id = 0; id < trace->groups.count; id++)
    groups[id] = (struct shown_group){input, trace_span(trace, trace->groups.items[id].name),
                                      trace->groups.items[id].side};
  for (uint32_t id = 0; id < trace->tracks.count; id++) {
    const struct track *track = &trace->tracks.items[id];
    track_samples[id] = sample_rows[id].count ? (int64_t)sample_rows[id].items->marks.count : 0;
    group_samples[track->group] += track_samples[id];
    arranger.by_samples &= is_picture(track) || !track->count;
  }
  add_tracks(&arranger, slice_rows, sample_rows, use);
  add_counters(index, trace, groups);
  add_in_order(&arranger);
  add_pools(index, input);
}
