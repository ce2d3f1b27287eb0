// Opening and closing an index.
#include "write/html/timeline/index.h"
#include "base/sort.h"
#include "write/html/timeline/contents.h"
#include "write/html/timeline/threads/pictures.h"

enum { THREADS_ABOVE_SLICES = 50000 };

struct index_builder {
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

static void add_input(struct timeline_index *index, struct input *input, struct series *use) {
  const struct trace *trace = input->trace;
  size_t tracks = trace->tracks.count;
  AUTO_FREE uint32_t *lanes = NEW(uint32_t, trace->slices.count);
  AUTO_FREE row_list *rows = NEW(row_list, 2 * tracks);
  struct index_builder builder = {input, lanes, rows, rows + tracks};
  input->slice_tracks = NEW(uint32_t, tracks);
  input->sample_tracks = NEW(uint32_t, tracks);
  input->matcher = (struct matcher){&trace->strings, &index->search,
                                    .known = NEW(uint8_t, strings_count(&trace->strings))};
  threads_for_each(trace->slices.count > THREADS_ABOVE_SLICES ? threads_available() : 1, tracks + 1,
                   build_part, &builder);
  add_groups(index, input, builder.slice_rows, builder.sample_rows, use);
}

static void add_trace(struct timeline_index *index, const struct trace *trace, struct input input) {
  ARRAY_PUSH(index->views, trace_view(trace, &SELECT_EVERYTHING, 0));
  struct trace *view = &ARRAY_LAST(index->views);
  struct sample_spans spans = sample_spans_find(view);
  add_state_tracks(view);
  add_stack_charts(view, &spans);
  AUTO_FREE struct series *use = find_cpu_use(view, &spans);
  ARRAY_FREE(spans.list);
  input.trace = view;
  ARRAY_PUSH(index->inputs, input);
  add_input(index, &ARRAY_LAST(index->inputs), use);
  find_tied_work(&ARRAY_LAST(index->inputs));
}

struct timeline_index *timeline_index_open(const struct timeline *timeline,
                                           const struct timeline *predicted) {
  struct timeline_index *index = NEW(struct timeline_index, 1);
  size_t real = timeline->traces.count, count = real + (predicted ? predicted->traces.count : 0);
  index->end = MAX(timeline_extent(timeline).end, predicted ? timeline_extent(predicted).end : INT64_MIN);
  index->has_several_inputs = real > 1;
  // So that neither moves.
  ARRAY_RESERVE(index->views, count);
  ARRAY_RESERVE(index->inputs, count);
  struct input next = {0};
  for (size_t i = 0; i < count; i++) {
    const struct trace *trace = i < real ? &timeline->traces.items[i] : &predicted->traces.items[i - real];
    next.is_predicted = i >= real;
    add_trace(index, trace, next);
    next.first_id += (int64_t)(ARRAY_LAST(index->views).slices.count + trace->samples.count);
    next.first_origin += (uint32_t)trace->tracks.count;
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
    free(input->matcher.by_argument);
    ARRAY_FREE(input->argument_texts);
    ARRAY_FREE(input->path);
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
  pattern_free(&index->search);
  free(index);
}

bool timeline_index_is_empty(const struct timeline_index *index) {
  ARRAY_EACH (track, index->tracks)
    if (track->rows.items->marks.count) return false;
  return !index->series.count;
}
