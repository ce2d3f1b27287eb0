// One slice: where it is, and what is known about it.
#include "model/self_time.h"
#include "write/html/timeline/contents.h"
#include "write/html/timeline/index.h"
#include "write/html/values.h"

bool place_find(const struct timeline_index *index, int64_t id, struct place *place) {
  const struct input *input = NULL;
  ARRAY_EACH (each, index->inputs)
    if (each->first_id <= id) input = each;
  if (!input) return false;
  const struct trace *trace = input->trace;
  size_t own = (size_t)(id - input->first_id);
  bool sampled = own >= trace->slices.count;
  if (sampled && (own -= trace->slices.count) >= trace->samples.count) return false;
  int64_t start = sampled ? trace->samples.items[own].time : trace->slices.items[own].start;
  place->track = sampled ? input->sample_tracks[trace->samples.items[own].track]
                         : input->slice_tracks[trace->slices.items[own].track];
  if (place->track == NONE) return false;
  for (place->row = 0; place->row < index->tracks.items[place->track].rows.count; place->row++) {
    const struct row *row = place_row(index, *place);
    for (place->at = row_first_from(row, start);
         place->at < row->marks.count && row_start(row, place->at) == start; place->at++)
      if (row->marks.items[place->at].id == own) return true;
  }
  return false;
}

void place_put(const struct timeline_index *index, struct place place, buffer *json) {
  const struct row *row = place_row(index, place);
  struct mark mark = row->marks.items[place.at];
  json_put_int_member(json, "id", mark_id(&index->tracks.items[place.track], mark));
  json_put_key(json, "name");
  page_put_slice_name(json, trace_span(row->trace, mark.name), SIZE_MAX);
  json_put_int_member(json, "track", place.track);
  json_put_int_member(json, "row", place.row);
  json_put_int_member(json, "start", row_start(row, place.at));
  json_put_int_member(json, "duration", row_duration(row, place.at));
}

static void put_flow(const struct timeline_index *index, const char *kind, bool outgoing, int64_t other,
                     buffer *json) {
  struct place place;
  if (!place_find(index, other, &place)) return;
  json_put_open(json, NULL, '{');
  json_put_text_member(json, "kind", span_of(kind));
  json_put_bool_member(json, "outgoing", outgoing);
  json_put_open(json, "other", '{');
  place_put(index, place, json);
  buffer_add_text(json, "}}");
}

static void put_flows(const struct timeline_index *index, const struct input *input, uint32_t id,
                      buffer *json) {
  ARRAY_EACH (flow, input->trace->flows)
    if (flow->from == id || flow->to == id)
      put_flow(index, flow_kind_name(flow->kind), flow->from == id,
               input->first_id + (flow->from == id ? flow->to : flow->from), json);
  for (size_t i = 1; index->shows_path && i < input->path.count; i++) {
    uint32_t from = input->path.items[i - 1], to = input->path.items[i];
    if (from == id || to == id)
      put_flow(index, PATH_FLOW, from == id, input->first_id + (from == id ? to : from), json);
  }
}

bool timeline_index_slice(struct timeline_index *index, int64_t id, buffer *json) {
  struct place place;
  if (!place_find(index, id, &place)) return false;
  const struct row *row = place_row(index, place);
  uint32_t own = row->marks.items[place.at].id;
  buffer_add_char(json, '{');
  place_put(index, place, json);
  json_put_int_member(json, "self", row->sampled ? 0 : slice_self_time(row->trace, own));
  json_put_text_member(json, "class",
                       span_of(row->sampled ? "sample" : class_name(row->trace->slices.items[own].class)));
  json_put_key(json, "arguments");
  arguments_put(index->tracks.items[place.track].input, row->sampled, own, json);
  json_put_bool_member(json, "argumentsLeftOut", false);
  json_put_open(json, "flows", '[');
  if (!row->sampled) put_flows(index, index->tracks.items[place.track].input, own, json);
  buffer_add_text(json, "]}");
  return true;
}
