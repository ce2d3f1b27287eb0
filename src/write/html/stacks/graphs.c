#include "write/html/stacks/graphs.h"

#include "base/numbers.h"
#include "read/names/vendors.h"
#include "wire/json_write.h"
#include "write/flame_graph/flame_graph.h"
#include "write/html/values.h"
#include "write/tables/labels.h"

static const char *unit_of(const struct weights *weights) {
  const struct metric *metric = weights->metrics;
  if (weights->count) return "events";
  if (metric->is_time) return "ns";
  return metric->kind == METRIC_OF_BYTES ? "bytes" : metric->kind == METRIC_OF_EVENTS ? "events" : "cycles";
}

static void put_boxes(struct graphs *graphs, const struct weights *weights, const struct boxes *boxes) {
  size_t sides = weights->sides;
  AUTO_FREE int64_t *selves = NEW(int64_t, sides * boxes->list.list.count);
  for (size_t stack = 0; stack < graphs->profile->stacks.list.count; stack++)
    for (size_t side = 0; boxes->of_stack[stack] != NONE && side < sides; side++) {
      int64_t *self = &selves[sides * boxes->of_stack[stack] + side];
      *self = saturating_add(*self, metric_value(&weights->metrics[side], stack, weights->count));
    }
  json_put_open(&graphs->metrics, "boxes", '[');
  ARRAY_EACH (box, boxes->list.list) {
    size_t place = (size_t)(box - boxes->list.list.items);
    int64_t frame = -1;
    if (box->b != NONE)
      frame = keys_add(&graphs->frames, box->b,
                       box->a ? flame_frame_kind(graphs->profile, (uint32_t)box->b) : BOX_ROOT);
    PAGE_PUT_INTS(&graphs->metrics, (int64_t)(place + 1 - box->a), frame);
    page_put_ints(&graphs->metrics, &selves[sides * place], sides);
  }
  buffer_add_char(&graphs->metrics, ']');
}

void graphs_open_metric(struct graphs *graphs, const struct weights *weights, const struct boxes *boxes) {
  buffer *json = &graphs->metrics;
  struct span name = strings_span(&graphs->profile->strings, weights->metrics->name);
  if (!json->count) buffer_add_char(json, '[');
  json_put_open(json, NULL, '{');
  page_put_label(json, "name", name);
  page_put_label(json, "words", event_in_plain_words(name));
  json_put_text_member(json, "unit", span_of(unit_of(weights)));
  json_put_bool_member(json, "isCounter", weights->metrics->kind == METRIC_OF_FIGURES);
  json_put_open(json, "steps", '[');
  page_put_ints(json, weights->steps, weights->sides);
  buffer_add_char(json, ']');
  json_put_int_member(json, "shortened", boxes->shortened);
  put_boxes(graphs, weights, boxes);
}

// Each is a function and its kind. Instances of one template get labels that tell them apart.
static void put_names(const struct strings *texts, const struct keys *names, buffer *json) {
  static const char *const kinds[] = {
      [BOX_ROOT] = "root", [BOX_KERNEL] = "kernel", [BOX_SCOPE] = "scope", [BOX_DEVICE] = "device"};
  AUTO(labels_free) struct labels labels = {COLUMN_NAME, PAGE_LABEL_LIMIT};
  ARRAY_EACH (name, names->list) labels_learn(&labels, strings_span(texts, (string_id)name->a));
  json_put_open(json, "names", '[');
  ARRAY_EACH (name, names->list) {
    AUTO_BUFFER label = {0};
    labels_add(&labels, &label, strings_span(texts, (string_id)name->a));
    json_put_open(json, NULL, '{');
    page_put_name(json, buffer_span(&label), strings_span(texts, (string_id)name->a));
    if (name->b != BOX_PROGRAM) json_put_text_member(json, "kind", span_of(kinds[name->b]));
    buffer_add_char(json, '}');
  }
  buffer_add_char(json, ']');
}

void graphs_put(const struct graphs *graphs, buffer *json) {
  const struct profile *profile = graphs->profile;
  AUTO(keys_free) struct keys names = {0}, files = {0};
  json_put_key(json, "metrics");
  buffer_add(json, buffer_span(&graphs->metrics));
  buffer_add_char(json, ']');
  json_put_open(json, "frames", '[');
  ARRAY_EACH (key, graphs->frames.list) {
    const struct frame *frame = &profile->stacks.frames.items[key->a];
    PAGE_PUT_INTS(json, keys_add(&names, frame->function, key->b), keys_add(&files, frame->file, 0),
                  frame->line);
  }
  buffer_add_char(json, ']');
  put_names(&profile->strings, &names, json);
  json_put_open(json, "files", '[');
  ARRAY_EACH (file, files.list) {
    json_put_separator(json);
    page_put_text(json, strings_span(&profile->strings, (string_id)file->a), PAGE_NAME_LIMIT);
  }
  buffer_add_char(json, ']');
}

void graphs_free(struct graphs *graphs) {
  buffer_free(&graphs->metrics);
  keys_free(&graphs->frames);
}
