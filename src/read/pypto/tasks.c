#include "read/pypto/tasks.h"

#include "base/units.h"
#include "read/pypto/document.h"

enum { FRACTION_DIGITS = 3, FRACTION_SCALE = 1000, RECORDS_PER_CORE = 10000 };
// Leaves room to scale a stamp, and to subtract two.
#define STAMP_LIMIT (INT64_MAX / 4)

struct parsing {
  struct json json;
  struct pypto_tasks *file;
  int64_t damaged, unfinished, bad_numbers;
  bool fractional; // a stamp was met that needs the finer scale
};

bool pypto_tasks_recognises(struct span head) {
  // Idle cores may come first, so a file with nothing but those counts too.
  return span_starts_with(span_trim(head), "[") && span_contains(head, "\"tasks\"") &&
         !span_contains(head, "\"ph\"") &&
         (span_contains(head, "\"execStart\"") ||
          (span_contains(head, "\"blockIdx\"") && !span_contains(head, "\"freq\"") &&
           !span_contains(head, "\"end\"")));
}

static int64_t take_stamp(struct parsing *parsing) {
  struct json_value value = json_value(&parsing->json);
  int64_t stamp;
  if (parsing->file->scale > 1 || !span_to_int(value.text, &stamp)) {
    if (!decimal_parse(value.text, FRACTION_DIGITS, &stamp)) return UNKNOWN;
    parsing->fractional |= stamp % FRACTION_SCALE != 0;
    stamp /= FRACTION_SCALE / parsing->file->scale;
  }
  return stamp >= 0 && stamp <= STAMP_LIMIT ? stamp : UNKNOWN;
}

// Tools that keep all numbers as doubles write 13 as 13.0.
static void take_number(struct parsing *parsing, int64_t *number) {
  struct span text = json_value(&parsing->json).text;
  parsing->bad_numbers += !span_to_int(text, number) && !decimal_parse(text, 0, number);
}

static void parse_sync(struct parsing *parsing) {
  struct json *json = &parsing->json;
  struct pypto_sync sync = {UNKNOWN};
  for (struct span key; json_next_member(json, &key);) {
    if (span_is(key, "time"))
      sync.time = take_stamp(parsing);
    else if (span_is(key, "idx"))
      take_number(parsing, &sync.index);
    else if (span_is(key, "type"))
      sync.is_set = span_contains(json_value(json).text, "SET");
    else
      json_value(json);
  }
  if (sync.time == UNKNOWN)
    parsing->damaged++;
  else
    ARRAY_PUSH(parsing->file->syncs, sync);
}

// Calls `parse` inside each object of an array.
static void parse_objects(struct parsing *parsing, void (*parse)(struct parsing *)) {
  struct json *json = &parsing->json;
  if (!json_enter(json, '[')) {
    parsing->damaged += !span_is(json_value(json).text, "null");
    return;
  }
  while (json_next_element(json)) {
    if (json_enter(json, '{')) {
      parse(parsing);
    } else {
      json_value(json);
      parsing->damaged++;
    }
  }
}

static void parse_task(struct parsing *parsing) {
  struct json *json = &parsing->json;
  struct pypto_tasks *file = parsing->file;
  struct pypto_task task = {UNKNOWN, UNKNOWN, .leaf = -1, .core = (uint32_t)file->cores.count,
                            .first_sync = (uint32_t)file->syncs.count};
  for (struct span key; json_next_member(json, &key);) {
    if (span_is(key, "execStart"))
      task.start = take_stamp(parsing);
    else if (span_is(key, "execEnd"))
      task.end = take_stamp(parsing);
    else if (span_is(key, "taskId"))
      take_number(parsing, &task.id);
    else if (span_is(key, "seqNo"))
      take_number(parsing, &task.stitch);
    else if (span_is(key, "leafIndex") || span_is(key, "subGraphId"))
      take_number(parsing, &task.leaf);
    else if (span_is(key, "syncEvents"))
      parse_objects(parsing, parse_sync);
    else
      json_value(json);
  }
  // The device keeps seqNo in 16 signed bits, and the topology does not.
  if (task.stitch < 0 && task.stitch >= INT16_MIN) task.stitch += UINT16_MAX + 1;
  task.sync_count = (uint32_t)file->syncs.count - task.first_sync;
  if (json->failed_at) return;
  if (task.start == UNKNOWN || task.end == UNKNOWN)
    parsing->damaged++;
  else if (task.start && !task.end)
    parsing->unfinished++;
  else
    ARRAY_PUSH(file->tasks, task);
}

static void parse_core(struct parsing *parsing) {
  struct json *json = &parsing->json;
  struct pypto_tasks *file = parsing->file;
  struct pypto_core core = {(int64_t)file->cores.count, .first = (uint32_t)file->tasks.count};
  for (struct span key; json_next_member(json, &key);) {
    if (span_is(key, "tasks"))
      parse_objects(parsing, parse_task);
    else if (span_is(key, "blockIdx"))
      take_number(parsing, &core.block);
    else if (span_is(key, "coreType"))
      core.type = strings_add(&file->strings, json_value(json).text);
    else
      json_value(json);
  }
  struct span type = strings_span(&file->strings, core.type);
  core.unit = span_contains(type, "AIC") && !span_contains(type, "AICPU") ? UNIT_CUBE
              : span_contains(type, "AIV")                                ? UNIT_VECTOR
                                                                          : UNIT_AICPU;
  core.block = MIN(MAX(core.block, 0), INT32_MAX);
  core.count = (uint32_t)file->tasks.count - core.first;
  ARRAY_PUSH(file->cores, core);
}

static struct parsing parse_file(buffer *text, struct pypto_tasks *file, int64_t scale) {
  pypto_tasks_free(file);
  file->scale = scale;
  struct parsing parsing = {json_open(text), file};
  parse_objects(&parsing, parse_core);
  if (json_peek(&parsing.json)) json_fail(&parsing.json, parsing.json.at);
  json_close(&parsing.json);
  return parsing;
}

static void note_losses(const struct parsing *parsing, note_list *notes) {
  NOTE_WARNING(notes, "task_damaged", parsing->damaged, "records without usable stamps were left out");
  NOTE_WARNING(notes, "task_id_damaged", parsing->bad_numbers, "ids that are not numbers were ignored");
  NOTE_WARNING(notes, "task_unfinished", parsing->unfinished, "tasks that never ended were left out");
  NOTE_INFO(notes, "json_repaired", parsing->json.oddities != 0, "the task file is not strict JSON");
  ARRAY_EACH (core, parsing->file->cores)
    NOTE_WARNING(
        notes, "task_limit_reached", core->count == RECORDS_PER_CORE,
        "a core has 10,000 records, which is all that its buffer holds, so its later tasks are missing");
}

bool pypto_tasks_read(struct stream *stream, struct pypto_tasks *tasks, note_list *notes,
                      struct error *error) {
  AUTO_BUFFER text = {0};
  *tasks = (struct pypto_tasks){0};
  return stream_read_all(stream, &text, error) && pypto_tasks_parse(&text, tasks, notes, error);
}

bool pypto_tasks_parse(buffer *text, struct pypto_tasks *tasks, note_list *notes, struct error *error) {
  struct parsing parsing = parse_file(text, tasks, 1);
  if (parsing.fractional) parsing = parse_file(text, tasks, FRACTION_SCALE);
  if (!document_check(&parsing.json, text, error)) {
    if (!tasks->tasks.count) return false;
    NOTE_WARNING(notes, "file_truncated", 1, "%s; the tasks before that point were read", error->message);
  }
  note_losses(&parsing, notes);
  if (tasks->cores.count || !parsing.damaged) return true;
  error_set(error, "it is not a list of cores with their tasks");
  return FAIL_FIX(error, "give PyPTO's tilefwk_L1_prof_data.json");
}

void pypto_tasks_free(struct pypto_tasks *tasks) {
  strings_free(&tasks->strings);
  ARRAY_FREE(tasks->cores);
  ARRAY_FREE(tasks->tasks);
  ARRAY_FREE(tasks->syncs);
  *tasks = (struct pypto_tasks){0};
}
