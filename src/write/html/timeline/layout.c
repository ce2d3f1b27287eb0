// The groups, tracks and counters that there are to show.
#include "base/keys.h"
#include "write/html/timeline/contents.h"
#include "write/html/timeline/index.h"

static bool is_beside_slices(const struct shown_track *shown) {
  const struct input *input = shown->input;
  return shown->sampled && input->slice_tracks[shown->track - input->trace->tracks.items] != NONE;
}

static void put_counter(const struct timeline_index *index, const char *key, uint32_t id, buffer *json) {
  static const char *const units[] = {"", "bytes", "share", "rate"};
  const struct series *series = &index->series.items[id];
  json_put_open(json, key, '{');
  json_put_int_member(json, "id", id);
  json_put_text_member(json, "name", series->name);
  json_put_text_member(json, "unit", span_of(units[series->unit]));
  json_put_key(json, "least");
  json_put_double(json, series->bounds.least);
  json_put_key(json, "most");
  json_put_double(json, series->bounds.most);
  buffer_add_char(json, '}');
}

// A few deep stacks would otherwise set the height of a stack chart. A row counts if it fills a twentieth of
// the first.
static int64_t count_usual_rows(const struct shown_track *shown) {
  int64_t first = 0, count = 0;
  ARRAY_EACH (row, shown->rows) {
    int64_t filled = 0;
    for (size_t at = 0; at < row->marks.count; at++) filled += row_duration(row, at);
    if (!count) first = filled;
    if (filled < first / 20) break;
    count++;
  }
  return count;
}

static void put_track(const struct timeline_index *index, uint32_t id, bool has_namesake, buffer *json) {
  const struct shown_track *shown = &index->tracks.items[id];
  const struct trace *trace = shown->input->trace;
  AUTO_BUFFER name = {0};
  buffer_add(&name, trace_span(trace, shown->track->name));
  if (has_namesake && shown->track->tid != UNKNOWN) {
    buffer_add_char(&name, ' ');
    buffer_add_int(&name, shown->track->tid);
  }
  if (is_beside_slices(shown)) buffer_add_text(&name, " (samples)");
  if (shown->track->shows_states) buffer_add_text(&name, " (state)");
  if (shown->track->shows_stacks) buffer_add_text(&name, " (stacks)");
  int64_t count = 0;
  ARRAY_EACH (row, shown->rows) count += (int64_t)row->marks.count;
  json_put_open(json, NULL, '{');
  json_put_int_member(json, "id", id);
  json_put_text_member(json, "name", buffer_span(&name));
  json_put_int_member(json, "rows", (int64_t)shown->rows.count);
  json_put_int_member(json, "count", count);
  json_put_bool_member(json, "derived", shown->track->derived);
  json_put_bool_member(json, "sampled", shown->sampled);
  if (shown->track->shows_states) json_put_bool_member(json, "states", true);
  if (shown->track->shows_stacks) json_put_int_member(json, "stacks", count_usual_rows(shown));
  json_put_int_member(json, "origin", origin_of(shown));
  if (shown->use != NONE) put_counter(index, "use", shown->use, json);
  buffer_add_char(json, '}');
}

static uint32_t name_number(struct keys *names, const struct shown_track *shown) {
  return keys_add(names, shown->track->name,
                  is_beside_slices(shown) + 2 * (uint64_t)shown->track->shows_states +
                      4 * (uint64_t)shown->track->shows_stacks);
}

// The threads of a pool often share a name, and then only their ids tell them apart.
static void put_tracks(const struct timeline_index *index, const struct shown_group *group, buffer *json) {
  AUTO(keys_free) struct keys names = {0};
  AUTO_FREE uint32_t *uses = NEW(uint32_t, group->tracks.count);
  ARRAY_EACH (id, group->tracks) uses[name_number(&names, &index->tracks.items[*id])]++;
  ARRAY_EACH (id, group->tracks)
    put_track(index, *id, uses[name_number(&names, &index->tracks.items[*id])] > 1, json);
}

static void put_group(const struct timeline_index *index, const struct shown_group *group, buffer *json) {
  const struct trace *trace = group->input->trace;
  json_put_open(json, NULL, '{');
  json_put_text_member(json, "name", group->name);
  json_put_text_member(json, "input", trace_span(trace, index->has_several_inputs ? trace->name : 0));
  if (group->is_minor) json_put_bool_member(json, "minor", true);
  if (group->input->is_predicted) json_put_bool_member(json, "predicted", true);
  json_put_text_member(json, "side", span_of(side_name(group->side)));
  json_put_open(json, "tracks", '[');
  put_tracks(index, group, json);
  buffer_add_char(json, ']');
  json_put_open(json, "counters", '[');
  ARRAY_EACH (id, group->series) put_counter(index, NULL, *id, json);
  buffer_add_text(json, "]}");
}

void timeline_index_layout(const struct timeline_index *index, buffer *json) {
  bool has_path = false;
  ARRAY_EACH (input, index->inputs) has_path |= input->trace->work.count > 0;
  buffer_add_char(json, '{');
  json_put_int_member(json, "end", index->end);
  json_put_bool_member(json, "hasPath", has_path && !ARRAY_LAST(index->inputs).is_predicted);
  json_put_open(json, "groups", '[');
  ARRAY_EACH (group, index->groups) put_group(index, group, json);
  buffer_add_text(json, "]}");
}
