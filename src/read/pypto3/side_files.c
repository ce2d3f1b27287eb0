// Parsing deps.json and the name map.
#include "read/pypto3/capture.h"

static bool take_task(struct swimlane_capture *capture, struct json_value id, uint32_t *task) {
  uint64_t number;
  if (!swimlane_number(id, &number)) return false;
  *task = capture_task(capture, number);
  return true;
}

// Such as "FLOAT32[16,128], INT32[16]".
static string_id describe_arguments(struct trace *trace, struct json_value list) {
  AUTO_BUFFER text = {0};
  AUTO(json_close) struct json arguments = json_array_of(list);
  EACH_ELEMENT_OF (&arguments) {
    struct json_value values[2];
    json_take_members(&arguments, JSON_NAMES("dtype", "shape"), values);
    if (values[1].type != JSON_ARRAY) continue;
    buffer_format(&text, "%s%.*s", text.count ? ", " : "", SPAN_FORMAT(json_text_of(values[0])));
    AUTO(json_close) struct json shape = json_array_of(values[1]);
    json_copy_value(&shape, &text);
  }
  return strings_add(&trace->strings, buffer_span(&text));
}

static void parse_task(struct swimlane_capture *capture, struct json *json) {
  enum { ID, KERNELS, ARGUMENTS, COUNT };
  struct json_value values[COUNT];
  json_take_members(json, JSON_NAMES("task_id", "kernel_ids", "args"), values);
  uint32_t number;
  if (json->failed_at || !take_task(capture, values[ID], &number)) return;
  struct graph_task *task = &capture->tasks.items[number];
  *task = (struct graph_task){task->id, true, {-1, -1, -1}, .last_edge = task->last_edge};
  AUTO(json_close) struct json kernels = json_array_of(values[KERNELS]);
  if (json_enter(&kernels, '['))
    for (size_t i = 0; i < COUNT_OF(task->kernels) && json_next_element(&kernels); i++)
      task->kernels[i] = (int32_t)json_int_or(json_value(&kernels), -1);
  if (capture->needs & (NEED_ORIGINS | NEED_ARGUMENTS))
    task->shape = describe_arguments(capture->trace, values[ARGUMENTS]);
}

static void parse_edge(struct swimlane_capture *capture, struct json *json) {
  struct json_value values[2];
  json_take_members(json, JSON_NAMES("pred", "succ"), values);
  uint32_t from, to;
  if (json->failed_at || !take_task(capture, values[0], &from) || !take_task(capture, values[1], &to)) return;
  ARRAY_PUSH(capture->edges, (struct graph_edge){to, capture->tasks.items[from].last_edge});
  capture->tasks.items[from].last_edge = (uint32_t)capture->edges.count;
}

void swimlane_parse_graph(struct swimlane_capture *capture, struct json *json) {
  struct span key;
  if (!json_enter(json, '{')) json_fail(json, json->at);
  while (!json->failed_at && json_next_member(json, &key)) {
    bool is_tasks = span_is(key, "tasks"), is_edges = span_is(key, "edges") && capture->needs & NEED_WORK;
    capture->has_graph |= is_tasks;
    if ((is_tasks || is_edges) && json_enter(json, '['))
      while (json_next_element(json)) (is_tasks ? parse_task : parse_edge)(capture, json);
    else
      json_value(json);
  }
}

void swimlane_parse_names(struct swimlane_capture *capture, struct json *json) {
  struct json_value map;
  json_take_members(json, JSON_NAMES("callable_id_to_name"), &map);
  AUTO(json_close) struct json names = json_object_of(map);
  struct span key;
  int64_t id;
  if (!json_enter(&names, '{')) return;
  while (json_next_member(&names, &key)) {
    struct span name = json_text_of(json_value(&names));
    if (name.size && span_to_int(key, &id) &&
        keys_add(&capture->kernel_ids, (uint64_t)id, 0) == capture->kernel_names.count)
      ARRAY_PUSH(capture->kernel_names, strings_add(&capture->trace->strings, name));
  }
}
