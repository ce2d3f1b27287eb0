// The section `flame`: the stacks of one profile or of two, for every view that shows them.
#include "write/html/section.h"
#include "wire/json_write.h"
#include "write/html/comparison.h"
#include "write/html/packing.h"
#include "write/html/stacks/graphs.h"
#include "write/html/stacks/history.h"
#include "write/html/stacks/stacks.h"

// Before they are packed.
enum { GRAPH_BYTES = 3000000, SOURCE_BYTES = 1000000 };
enum { METRIC_LIMIT = 64 };

struct flame {
  const struct profile *profile;
  struct graphs graphs;
  struct history history;
  struct boxes boxes[HISTORY_METRICS];
};

static void add_metric(struct flame *flame, const struct metric *metric, size_t size) {
  const struct weights weights = {metric, 1, &(int64_t){1}, flame->history.count};
  struct boxes boxes = boxes_choose(flame->profile, &weights, size);
  uint32_t id = metric_id(flame->profile, metric);
  buffer *json = &flame->graphs.metrics;
  graphs_open_metric(&flame->graphs, &weights, &boxes);
  json_put_int_member(json, "id", id);
  history_put_activity(&flame->history, id, json);
  buffer_add_char(json, '}');
  if (id >= HISTORY_METRICS || !flame->history.metrics[id].count) {
    boxes_free(&boxes);
    return;
  }
  flame->boxes[id] = boxes;
  flame->history.metrics[id].boxes = &flame->boxes[id];
}

// The metric that opens comes first, and has half of the room.
static void put_graphs(struct flame *flame, const struct metric *first, const struct page_content *content,
                       buffer *json) {
  size_t others = MIN(flame->profile->metrics.count, METRIC_LIMIT) - 1, done = 0;
  add_metric(flame, first, others ? GRAPH_BYTES / 2 : GRAPH_BYTES);
  ARRAY_EACH (metric, flame->profile->metrics)
    if (metric != first && done++ < others) add_metric(flame, metric, GRAPH_BYTES / 2 / others);
  AUTO_BUFFER text = {0};
  buffer_add_char(&text, '{');
  graphs_put(&flame->graphs, &text);
  json_put_int_member(&text, "metricsLeftOut", (int64_t)(flame->profile->metrics.count - others - 1));
  json_put_int_member(&text, "end", flame->history.end);
  json_put_bool_member(&text, "byLine", content->options->by_line);
  buffer_add_char(&text, '}');
  packed_put(json, "graphs", buffer_span(&text));
}

static void put_sources(const struct flame *flame, const struct page_content *content, buffer *json) {
  AUTO(keys_free) struct keys files = {0};
  ARRAY_EACH (key, flame->graphs.frames.list)
    keys_add(&files, flame->profile->stacks.frames.items[key->a].file, 0);
  AUTO_BUFFER text = {0};
  int64_t left_out = 0;
  buffer_add_char(&text, '[');
  ARRAY_EACH (file, files.list) {
    struct span path = strings_span(&flame->profile->strings, (string_id)file->a);
    left_out += path.size && text.count > SOURCE_BYTES;
    if (!path.size || text.count > SOURCE_BYTES) continue;
    json_put_open(&text, NULL, '[');
    json_put_string(&text, path);
    buffer_add_char(&text, ',');
    stacks_put_source(content->timeline, path, &content->options->source_folders, &text);
    buffer_add_char(&text, ']');
  }
  buffer_add_char(&text, ']');
  packed_put(json, "sources", buffer_span(&text));
  NOTE(content->options->notes, page_sources_left_out, left_out,
       "to keep the page small, some source files have no text; 'sonde view' shows them all");
}

static const struct metric *first_metric(const struct profile *profile, const struct write_options *options) {
  struct error error;
  const struct metric *first = profile_choose(profile, options, &error);
  NOTE(options->notes, metric_unknown, !first,
       "the input has no metric '%s', so the flame graph opens on another", options->metric);
  return first ? first : profile_choose(profile, &(struct write_options){0}, &error);
}

static bool put_flame(buffer *json, const struct page_content *content) {
  AUTO(profile_free) struct profile profile;
  struct flame flame = {
      &profile, {&profile}, {timeline_extent(content->timeline).end, content->options->count}};
  if (!profile_build_timed(&profile, content->timeline,
                           (struct weight_visitor){history_outline, &flame.history}))
    return false;
  buffer_add_char(json, '{');
  put_graphs(&flame, first_metric(&profile, content->options), content, json);
  if (!content->served) history_put_weights(&flame.history, content->timeline, json);
  if (content->options->embeds_source) put_sources(&flame, content, json);
  buffer_add_char(json, '}');
  for (size_t i = 0; i < HISTORY_METRICS; i++) boxes_free(&flame.boxes[i]);
  graphs_free(&flame.graphs);
  return true;
}

const struct page_section flame_section = {"flame", put_flame};

static bool put_flame_diff(buffer *json, const struct page_content *content) {
  const struct profile_diff *diff = content->comparison->stacks;
  if (!diff) return false;
  const struct weights weights = {diff->profile.metrics.items, RUN_SIDES, diff->steps};
  AUTO(boxes_free) struct boxes boxes = boxes_choose(&diff->profile, &weights, GRAPH_BYTES);
  AUTO(graphs_free) struct graphs graphs = {&diff->profile};
  graphs_open_metric(&graphs, &weights, &boxes);
  buffer_add_char(&graphs.metrics, '}');
  AUTO_BUFFER text = {0};
  buffer_add_char(&text, '{');
  graphs_put(&graphs, &text);
  json_put_bool_member(&text, "perStep", diff->per_step);
  buffer_add_char(&text, '}');
  buffer_add_char(json, '{');
  packed_put(json, "graphs", buffer_span(&text));
  buffer_add_char(json, '}');
  return true;
}

const struct page_section flame_diff_section = {"flame", put_flame_diff};
