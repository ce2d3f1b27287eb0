// A file gets as much as fits: arguments of short slices go first, and
// then the shortest slices are merged.
#include "write/html/section.h"

#include "base/search.h"
#include "base/units.h"
#include "model/self_time.h"
#include "write/html/timeline/index.h"
#include "write/html/timeline/packed.h"

// It has what the other sections leave of the page's data, within bounds.
enum { DATA_BUDGET = 8700000, LEAST_BUDGET = 3000000, GREATEST_BUDGET = 7500000, WIDTH_STEPS = 57 };
// The least that a run and a point are taken to cost, which also limits how many a browser must go through.
enum { RUN_BYTES = 4, POINT_BYTES = 4 };

// 0, 1, 2, 5, 10, 20, ... nanoseconds.
static int64_t width_at(int step) {
  static const int64_t digits[] = {1, 2, 5};
  int64_t width = step ? digits[(step - 1) % 3] : 0;
  for (; step > 3; step -= 3) width *= 10;
  return width;
}

// Something that shrinks as more is merged.
struct part {
  const struct timeline_index *index;
  size_t (*count)(const struct part *part, int64_t width, size_t limit); // it may stop past the limit
  void (*pack)(struct part *part);
  int64_t width;
  buffer json;
  int64_t merged;
  described_list described;
};

static size_t count_runs(const struct part *part, int64_t width, size_t limit) {
  size_t count = 0;
  ARRAY_EACH (track, part->index->tracks)
    ARRAY_EACH (row, track->rows)
      for (uint32_t at = 0; at < row->marks.count && count <= limit; count++)
        at += row_run(row, at, width, INT64_MAX, &track->input->matcher).count;
  return count;
}

static void pack_runs(struct part *part) {
  part->described.count = 0;
  part->merged = pack_rows(part->index, part->width, &part->json, &part->described);
}

static size_t count_points(const struct part *part, int64_t width, size_t limit) {
  size_t count = 0;
  ARRAY_EACH (series, part->index->series)
    if (count <= limit) count += series_count_merged(series, width);
  return count;
}

static void pack_points(struct part *part) {
  AUTO_BUFFER text = {0};
  buffer_add_char(&text, '[');
  for (uint32_t id = 0; id < part->index->series.count; id++)
    series_put(&part->index->series.items[id], id, INT64_MIN + 1, INT64_MAX, part->width, &text);
  buffer_add_char(&text, ']');
  packed_put(&part->json, "series", buffer_span(&text));
  part->merged = (int64_t)(count_points(part, 0, SIZE_MAX) - count_points(part, part->width, SIZE_MAX));
}

// The first step from `low` on that leaves at most `limit` items, or the last.
static int step_for(const struct part *part, int low, size_t limit) {
  if (part->count(part, width_at(low), limit) <= limit) return low;
  int high = low;
  while (high < WIDTH_STEPS - 1 && width_at(high) <= part->index->end) high++;
  return low + (int)COUNT_LEADING(step, (size_t)(high - low),
                                  part->count(part, width_at(low + (int)step), limit) > limit);
}

// Whole if that takes `whole_budget` at most, and otherwise merged until it takes `merged_budget`.
static void fit(struct part *part, size_t item_bytes, size_t whole_budget, size_t merged_budget) {
  size_t limit = whole_budget / item_bytes;
  if (part->count(part, 0, limit) > limit) limit = merged_budget / item_bytes;
  for (int step = 0;; step++) {
    step = step_for(part, step, limit);
    part->width = width_at(step);
    part->json.count = 0;
    part->pack(part);
    if (part->json.count <= (step ? merged_budget : whole_budget)) return;
    if (part->width > part->index->end || step == WIDTH_STEPS - 1) return;
    limit = part->count(part, part->width, SIZE_MAX) * merged_budget / part->json.count;
  }
}

static void add_notes(note_list *notes, const struct part *runs, const struct part *points, int64_t bare) {
  NOTE(notes, page_slices_merged, runs->merged,
       "to keep the page small, neighbouring slices or samples shorter than %s were merged and lost their "
       "flows; 'sonde view' shows them all",
       format_duration(runs->width).text);
  NOTE(notes, page_points_merged, points->merged,
       "to keep the page small, counters have one point for each %s, with its least and greatest value; "
       "'sonde view' shows them all",
       format_duration(points->width).text);
  NOTE(notes, page_arguments_left_out, bare,
       "to keep the page small, the shortest slices or some samples have no arguments; 'sonde view' shows "
       "them all");
}

static size_t left_after(size_t budget, size_t used) { return budget - MIN(used, budget * 9 / 10); }

static void pack_layout(struct timeline_index *index, buffer *json) {
  AUTO_BUFFER text = {0};
  timeline_index_layout(index, &text);
  packed_put(json, "layout", buffer_span(&text));
}

static void put_packed(struct timeline_index *index, note_list *notes, buffer *json) {
  size_t start = json->count,
         budget = MIN(DATA_BUDGET - MIN(start, DATA_BUDGET - LEAST_BUDGET), GREATEST_BUDGET);
  timeline_index_find_path(index);
  timeline_index_show_path(index);
  ARRAY_EACH (track, index->tracks) search_refresh(index, track);
  ARRAY_EACH (input, index->inputs) input->self = self_times(input->trace, EVERY_CHILD_TAKES);
  struct part runs = {index, count_runs, pack_runs}, points = {index, count_points, pack_points};
  AUTO_BUFFER layout = {0};
  pack_layout(index, &layout);
  size_t room = left_after(budget, layout.count);
  size_t for_points = count_runs(&runs, 0, room / 100) > room / 100 ? room / 5 : room * 2 / 3;
  fit(&points, POINT_BYTES, for_points, for_points);
  room = left_after(budget, layout.count + points.json.count);
  fit(&runs, RUN_BYTES, room * 19 / 20, room * 7 / 10);

  buffer_add(json, buffer_span(&layout));
  json_put_int_member(json, "mergedBelow", runs.merged ? runs.width : 0);
  json_put_key(json, "runs");
  buffer_add(json, buffer_span(&runs.json));
  json_put_separator(json);
  buffer_add(json, buffer_span(&points.json));
  pack_merged_totals(index, runs.width, json);
  int64_t bare = pack_arguments(index, &runs.described, budget - MIN(json->count - start, budget), json);
  add_notes(notes, &runs, &points, bare);

  buffer_free(&runs.json);
  buffer_free(&points.json);
  ARRAY_FREE(runs.described);
  ARRAY_EACH (input, index->inputs) free(input->self);
}

static bool put(buffer *json, const struct page_content *content) {
  struct timeline_index *index =
      content->index ? content->index : timeline_index_open(content->timeline, NULL);
  bool shown = !timeline_index_is_empty(index);
  if (shown) {
    buffer_add_char(json, '{');
    if (content->served) {
      json_put_key(json, "layout");
      timeline_index_layout(index, json);
    } else {
      put_packed(index, content->options->notes, json);
    }
    buffer_add_char(json, '}');
  }
  if (!content->index) timeline_index_close(index);
  return shown;
}

const struct page_section timeline_section = {"timeline", put};
