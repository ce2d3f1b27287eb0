// Opening an index: which groups, tracks and series are shown, and in what order.
#include "write/html/timeline/index.h"
#include "base/sort.h"
#include "write/html/timeline/contents.h"

enum { THREADS_ABOVE_SLICES = 50000 };

struct index_builder {
  struct timeline_index *index;
  struct input *input;
  uint32_t *lanes;
  row_list *slice_rows, *sample_rows; // by the trace's track
};

static void build_sample_rows(struct index_builder *builder) {
  const struct trace *trace = builder->input->trace;
  AUTO_FREE sort_array order = {0};
  ARRAY_RESERVE(order, trace->samples.count);
  for (uint32_t id = 0; id < trace->samples.count; id++)
    if (sample_has_time(&trace->samples.items[id]))
      ARRAY_PUSH(order, (struct sort_item){trace->samples.items[id].time, 0, id});
  sort_items(order.items, order.count);
  ARRAY_EACH (item, order) {
    uint32_t track = trace->samples.items[item->row].track;
    if (trace->tracks.items[track].hidden) continue;
    row_list *rows = &builder->sample_rows[track];
    if (!rows->count) ARRAY_PUSH(*rows, (struct row){trace, .sampled = true});
    row_add_sample(rows->items, item->row);
  }
}

static void build_part(void *context, size_t part) {
  struct index_builder *builder = context;
  const struct trace *trace = builder->input->trace;
  if (part == 0)
    build_sample_rows(builder);
  else if (!trace->tracks.items[part - 1].hidden)
    builder->slice_rows[part - 1] = rows_of_slices(trace, &trace->tracks.items[part - 1], builder->lanes);
}

static uint32_t add_track(struct index_builder *builder, struct shown_group *group, const struct track *track,
                          bool sampled, row_list rows) {
  if (!rows.count) return NONE;
  uint32_t id = (uint32_t)builder->index->tracks.count;
  ARRAY_PUSH(builder->index->tracks, (struct shown_track){builder->input, track, sampled, rows});
  ARRAY_PUSH(group->tracks, id);
  return id;
}

static void add_tracks(struct index_builder *builder, struct shown_group *groups) {
  struct input *input = builder->input;
  const struct trace *trace = input->trace;
  AUTO_FREE sort_array order = {0};
  for (uint32_t id = 0; id < trace->tracks.count; id++)
    ARRAY_PUSH(order, (struct sort_item){trace->tracks.items[id].order, 0, id});
  sort_items(order.items, order.count);
  ARRAY_EACH (item, order) {
    const struct track *track = &trace->tracks.items[item->row];
    row_list *rows = &builder->slice_rows[item->row];
    // That a core stayed idle is worth seeing.
    if (!rows->count && track->unit && !track->hidden) ARRAY_PUSH(*rows, (struct row){trace});
    input->slice_tracks[item->row] = add_track(builder, &groups[track->group], track, false, *rows);
    input->sample_tracks[item->row] =
        add_track(builder, &groups[track->group], track, true, builder->sample_rows[item->row]);
  }
}

static void add_series(struct timeline_index *index, struct shown_group *group, struct series series) {
  if (!series.points.count) return;
  series_finish(&series);
  ARRAY_PUSH(group->series, (uint32_t)index->series.count);
  ARRAY_PUSH(index->series, series);
}

static void add_counters(struct timeline_index *index, const struct trace *trace,
                         struct shown_group *groups) {
  AUTO_FREE struct series *all = NEW(struct series, trace->counters.count);
  ARRAY_EACH (point, trace->counter_points)
    ARRAY_PUSH(all[point->counter].points, (struct point){point->time, point->value});
  for (size_t id = 0; id < trace->counters.count; id++) {
    all[id].name = trace_span(trace, trace->counters.items[id].name);
    add_series(index, &groups[trace->counters.items[id].group], all[id]);
  }
}

static void add_pools(struct timeline_index *index, const struct trace *trace, struct shown_group *group) {
  AUTO(keys_free) struct keys pools = {0};
  AUTO_FREE ARRAY(struct series) all = {0};
  ARRAY_EACH (row, trace->allocations) {
    uint32_t pool = keys_add(&pools, row->pool, 0);
    if (pool == all.count)
      ARRAY_PUSH(all, (struct series){row->pool ? trace_span(trace, row->pool) : SPAN("memory"), true});
    ARRAY_PUSH(all.items[pool].points, (struct point){row->time, (double)row->total});
  }
  ARRAY_EACH (series, all) add_series(index, group, *series);
}

static void add_group(struct timeline_index *index, struct shown_group group) {
  if (group.tracks.count || group.series.count) ARRAY_PUSH(index->groups, group);
}

// Hosts lead, as their calls come before the work, unless their threads would push the devices out of sight.
static enum side leading_side(const struct shown_group *groups, size_t count) {
  enum { HOST_TRACKS_IN_SIGHT = 8 };
  size_t host_tracks = 0;
  for (size_t i = 0; i < count; i++) host_tracks += groups[i].side == SIDE_HOST ? groups[i].tracks.count : 0;
  return host_tracks > HOST_TRACKS_IN_SIGHT ? SIDE_DEVICE : SIDE_HOST;
}

static void add_groups(struct index_builder *builder) {
  const struct trace *trace = builder->input->trace;
  AUTO_FREE struct shown_group *groups = NEW(struct shown_group, trace->groups.count);
  sort_array order = {0};
  for (uint32_t id = 0; id < trace->groups.count; id++) {
    const struct group *group = &trace->groups.items[id];
    groups[id] = (struct shown_group){builder->input, trace_span(trace, group->name), group->side};
    ARRAY_PUSH(order, (struct sort_item){group->order, 0, id});
  }
  sort_items(order.items, order.count);
  add_tracks(builder, groups);
  add_counters(builder->index, trace, groups);
  enum side leading = leading_side(groups, trace->groups.count);
  for (int leads = 1; leads >= 0; leads--)
    ARRAY_EACH (item, order)
      if ((groups[item->row].side == leading) == leads) add_group(builder->index, groups[item->row]);
  ARRAY_FREE(order);
  struct shown_group memory = {builder->input, SPAN("Memory"), SIDE_HOST};
  add_pools(builder->index, trace, &memory);
  add_group(builder->index, memory);
}

static void add_input(struct timeline_index *index, struct input *input) {
  const struct trace *trace = input->trace;
  size_t tracks = trace->tracks.count;
  AUTO_FREE uint32_t *lanes = NEW(uint32_t, trace->slices.count);
  AUTO_FREE row_list *rows = NEW(row_list, 2 * tracks);
  struct index_builder builder = {index, input, lanes, rows, rows + tracks};
  input->slice_tracks = NEW(uint32_t, tracks);
  input->sample_tracks = NEW(uint32_t, tracks);
  input->matcher = (struct matcher){&trace->strings, .known = NEW(uint8_t, strings_count(&trace->strings))};
  threads_for_each(trace->slices.count > THREADS_ABOVE_SLICES ? threads_available() : 1, tracks + 1,
                   build_part, &builder);
  add_groups(&builder);
}

struct timeline_index *timeline_index_open(const struct timeline *timeline) {
  struct timeline_index *index = NEW(struct timeline_index, 1);
  index->end = timeline_extent(timeline).end;
  int64_t next_id = 0;
  ARRAY_EACH (trace, timeline->traces) ARRAY_PUSH(index->views, trace_with_state_slices(trace));
  ARRAY_EACH (trace, index->views) {
    ARRAY_PUSH(index->inputs, (struct input){trace, next_id});
    next_id += (int64_t)(trace->slices.count + trace->samples.count);
  }
  ARRAY_EACH (input, index->inputs) {
    add_input(index, input);
    find_tied_work(input);
  }
  return index;
}

void timeline_index_close(struct timeline_index *index) {
  if (!index) return;
  ARRAY_EACH (input, index->inputs) {
    keys_free(&input->tied_slices);
    ARRAY_FREE(input->tied_rows);
    free(input->slice_tracks);
    free(input->sample_tracks);
    free(input->matcher.known);
  }
  ARRAY_EACH (group, index->groups) {
    ARRAY_FREE(group->tracks);
    ARRAY_FREE(group->series);
  }
  ARRAY_EACH (track, index->tracks) {
    ARRAY_EACH (row, track->rows) row_free(row);
    ARRAY_EACH (chunk, track->chunks) ARRAY_FREE(chunk->totals);
    ARRAY_FREE(track->rows);
    ARRAY_FREE(track->chunks);
  }
  ARRAY_EACH (series, index->series) series_free(series);
  ARRAY_EACH (bits, index->path_bits) free(*bits);
  ARRAY_FREE(index->path_bits);
  ARRAY_EACH (view, index->views) trace_free(view);
  ARRAY_FREE(index->views);
  ARRAY_FREE(index->inputs);
  ARRAY_FREE(index->groups);
  ARRAY_FREE(index->tracks);
  ARRAY_FREE(index->series);
  buffer_free(&index->search);
  free(index);
}

bool timeline_index_is_empty(const struct timeline_index *index) {
  ARRAY_EACH (track, index->tracks)
    if (track->rows.items->marks.count) return false;
  return !index->series.count;
}
