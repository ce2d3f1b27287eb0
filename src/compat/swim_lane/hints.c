#include "compat/swim_lane/hints.h"

#include "compat/swim_lane/text.h"
#include "wire/json_write.h"

// The durations of the records of one leaf function.
struct leaf_times {
  double total, count;
  const struct swim_task *longest, *shortest;
};

static int64_t duration_of(const struct swim_task *task) { return task->end - task->start; }

static bool is_timed(const struct swim_task *task) {
  return task->record && task->traits && task->traits->has_leaf_hash && task->traits->leaf_hash;
}

static buffer *fresh_scratch(struct swim_hints *hints) {
  hints->scratch.count = 0;
  return &hints->scratch;
}

static void put_extreme(buffer *out, const struct swim_graph *graph, const char *which,
                        const struct swim_task *task) {
  buffer_format(out, "%s Execution Time: ", which);
  buffer_add_real(out, swim_microseconds(graph, (double)duration_of(task)));
  PUT(out, ", Task: [");
  swim_put_position(out, graph, task);
  PUT(out, "]\\n");
}

static string_id describe_times(struct swim_hints *hints, const struct leaf_times *times) {
  buffer *out = fresh_scratch(hints);
  PUT(out, "Average Execution Time: ");
  buffer_add_real(out, swim_microseconds(hints->graph, times->total / times->count));
  PUT(out, "\\n");
  put_extreme(out, hints->graph, "Max", times->longest);
  put_extreme(out, hints->graph, "Min", times->shortest);
  return strings_add(&hints->texts, buffer_span(out));
}

struct swim_hints swim_hints_make(const struct swim_graph *graph) {
  struct swim_hints hints = {.graph = graph};
  ARRAY(struct leaf_times) leaves = {0};
  ARRAY_EACH (task, graph->tasks) {
    if (!is_timed(task)) continue;
    uint32_t leaf = keys_add(&hints.leaves, task->traits->leaf_hash, 0);
    if (leaf >= leaves.count) ARRAY_PUSH(leaves, (struct leaf_times){.longest = task, .shortest = task});
    struct leaf_times *times = &leaves.items[leaf];
    times->total += (double)duration_of(task);
    times->count++;
    if (duration_of(task) > duration_of(times->longest)) times->longest = task;
    if (duration_of(task) < duration_of(times->shortest)) times->shortest = task;
  }
  ARRAY_EACH (times, leaves) ARRAY_PUSH(hints.executions, describe_times(&hints, times));
  ARRAY_FREE(leaves);
  ARRAY_EXTEND(hints.operands, graph->program.calls.count, 0);
  return hints;
}

void swim_hints_free(struct swim_hints *hints) {
  strings_free(&hints->texts);
  keys_free(&hints->leaves);
  ARRAY_FREE(hints->operands);
  ARRAY_FREE(hints->executions);
  ARRAY_FREE(hints->scratch);
}

int64_t swim_original_id(const struct swim_graph *graph, const struct swim_task *task) {
  if (!task->traits) return task->record->id;
  return graph->topology.is_static ? known_or(task->traits->original_id, 0) : (uint32_t)task->key;
}

int64_t swim_original_stitch(const struct swim_graph *graph, const struct swim_task *task) {
  if (!task->traits) return task->record->stitch;
  return graph->topology.is_static ? known_or(task->traits->original_stitch, 0) : (int32_t)(task->key >> 32);
}

// A Python literal inside a JSON string.
static void put_operand_list(buffer *out, const struct pypto_program *program, uint32_t first,
                             uint32_t count) {
  AUTO_BUFFER list = {0};
  buffer_add_char(&list, '[');
  for (uint32_t i = 0; i < count; i++) {
    const struct pypto_operand *operand = &program->operands.items[first + i];
    buffer_format(&list, "%s{%lld: {'shape': %s, 'dtype': %lld, 'rawmagic': %lld}}", i ? ", " : "",
                  (long long)operand->magic,
                  operand->shape ? strings_text(&program->strings, operand->shape) : "[]",
                  (long long)operand->datatype, (long long)operand->raw_magic);
  }
  buffer_add_char(&list, ']');
  json_put_string(out, buffer_span(&list));
}

static string_id describe_operands(struct swim_hints *hints, const struct pypto_call *call) {
  buffer *out = fresh_scratch(hints);
  PUT(out, "\"ioperand-hint\":");
  put_operand_list(out, &hints->graph->program, call->first_operand, call->input_count);
  PUT(out, ",\"ooperand-hint\":");
  put_operand_list(out, &hints->graph->program, call->first_operand + call->input_count, call->output_count);
  return strings_add(&hints->texts, buffer_span(out));
}

static struct span operand_members(struct swim_hints *hints, const struct swim_task *task) {
  if (task->traits && hints->graph->topology.is_static)
    return SPAN("\"ioperand-hint\":\"[]\",\"ooperand-hint\":\"[]\"");
  if (!task->call) return SPAN("\"ioperand-hint\":\"\",\"ooperand-hint\":\"\"");
  string_id *text = &hints->operands.items[task->call - hints->graph->program.calls.items];
  if (!*text) *text = describe_operands(hints, task->call);
  return strings_span(&hints->texts, *text);
}

static const struct merge_hint *merge_hints_of(const struct swim_graph *graph, const struct swim_task *task) {
  if (task->call) return task->call->hints;
  if (!task->traits || !task->traits->has_leaf_hash) return NULL;
  uint32_t leaf = pypto_function_of(&graph->program, task->traits->leaf_hash);
  return leaf == NONE ? NULL : graph->program.functions.items[leaf].hints;
}

// A newline and a line for each hint.
static void put_merge_lines(buffer *out, const struct swim_graph *graph, const struct swim_task *task) {
  static const char *const titles[MERGE_KIND_COUNT] = {"\nl1ReuseInfo", "\ncubeMergeInfo", "\nvecMergeInfo"};
  const struct merge_hint *merges = merge_hints_of(graph, task);
  for (size_t kind = 0; merges && kind < MERGE_KIND_COUNT; kind++) {
    if (!merges[kind].order) continue;
    buffer_add_text(out, titles[kind]);
    PUT(out, " hashOrder: ");
    buffer_add(out, strings_span(&graph->program.strings, merges[kind].order));
    PUT(out, ", subGraphCount: ");
    buffer_add_int(out, merges[kind].subgraphs);
  }
}

static void put_hash(buffer *out, bool is_known, uint64_t hash, const char *otherwise) {
  if (is_known)
    buffer_add_unsigned(out, hash);
  else
    buffer_add_text(out, otherwise);
}

static void put_event_hint(buffer *out, struct swim_hints *hints, const struct swim_task *task) {
  static const struct pypto_traits absent = {.has_root_hash = true, .has_leaf_hash = true};
  const struct pypto_traits *traits = task->traits ? task->traits : &absent;
  buffer *text = fresh_scratch(hints);
  PUT(text, "Task:[");
  swim_put_position(text, hints->graph, task);
  PUT(text, "], rootHash:");
  put_hash(text, traits->has_root_hash, traits->root_hash, "-1");
  PUT(text, ", callOpMagic:");
  buffer_add_int(text, known_or(traits->opmagic, -1));
  PUT(text, ", leafHash:");
  put_hash(text, traits->has_leaf_hash, traits->leaf_hash, "None");
  PUT(text, ", TaskId:");
  buffer_add_int(text, swim_original_id(hints->graph, task));
  put_merge_lines(text, hints->graph, task);
  json_put_string(out, buffer_span(text));
}

static void put_ids(buffer *out, const struct swim_graph *graph, const struct swim_task *task) {
  PUT(out, ",\"taskId\":");
  buffer_add_int(out, swim_original_id(graph, task));
  PUT(out, ",\"seqNo\":");
  buffer_add_int(out, swim_original_stitch(graph, task));
}

static void put_sync(buffer *out, const struct swim_graph *graph, const struct swim_task *task,
                     const struct pypto_sync *sync) {
  json_put_open(out, NULL, '{');
  json_put_int_member(out, "idx", sync->index);
  json_put_key(out, "time");
  swim_put_time(out, graph, sync->time);
  json_put_text_member(out, "type", sync->is_set ? SPAN("CV_SYNC_SET") : SPAN("CV_SYNC_WAIT"));
  int64_t id = is_timed(task) ? pypto_signal_id(&graph->signals, task->traits->leaf_hash, sync) : UNKNOWN;
  if (id != UNKNOWN) json_put_int_member(out, "eventid", id);
  buffer_add_char(out, '}');
}

static void put_optional_members(buffer *out, struct swim_hints *hints, const struct swim_task *task) {
  const struct swim_graph *graph = hints->graph;
  buffer *lines = fresh_scratch(hints);
  put_merge_lines(lines, graph, task);
  if (lines->count) json_put_text_member(out, "hashOrder-hint", span_after(buffer_span(lines), 1));
  if (!task->record || !task->record->sync_count) return;
  json_put_open(out, "syncEvents", '[');
  for (uint32_t i = 0; i < task->record->sync_count; i++)
    put_sync(out, graph, task, &graph->recorded.syncs.items[task->record->first_sync + i]);
  buffer_add_char(out, ']');
}

static struct span execution_hint(const struct swim_hints *hints, const struct swim_task *task) {
  if (!is_timed(task)) return SPAN("");
  return strings_span(&hints->texts,
                      hints->executions.items[keys_find(&hints->leaves, task->traits->leaf_hash, 0)]);
}

void swim_put_trace_args(buffer *out, struct swim_hints *hints, const struct swim_task *task) {
  PUT(out, "\"event-hint\":");
  put_event_hint(out, hints, task);
  buffer_add_char(out, ',');
  buffer_add(out, operand_members(hints, task));
  PUT(out, ",\"execution-hint\":\"");
  buffer_add(out, execution_hint(hints, task));
  PUT(out, "\",\"color\":");
  swim_put_label(fresh_scratch(hints), hints->graph, task);
  json_put_string(out, buffer_span(&hints->scratch));
  put_ids(out, hints->graph, task);
  PUT(out, ",\"wrapId\":");
  buffer_add_int(out, task->traits ? known_or(task->traits->wrap, -1) : -1);
  put_optional_members(out, hints, task);
}

void swim_put_execution_args(buffer *out, struct swim_hints *hints, const struct swim_task *task) {
  buffer_add(out, operand_members(hints, task));
  put_ids(out, hints->graph, task);
  put_optional_members(out, hints, task);
}

void swim_put_quoted_name(buffer *out, struct swim_hints *hints, const struct swim_task *task) {
  swim_put_name(fresh_scratch(hints), hints->graph, task);
  json_put_string(out, buffer_span(&hints->scratch));
}
