#include "read/pypto/tasks.h"

#include "abi/pypto.h"
#include "base/units.h"
#include "read/pypto/document.h"

enum { FRACTION_DIGITS = 3, FRACTION_SCALE = 1000 };
// Leaves room to scale a stamp, and to subtract two.
#define STAMP_LIMIT (INT64_MAX / 4)

struct parsing {
  struct document_parser parser;
  struct pypto_tasks *file;
  int64_t latest; // stamp
  int64_t damaged, unfinished, bad_numbers;
};

bool pypto_tasks_recognises(struct span head) {
  // Idle cores may come first, so a file with nothing but those counts too.
  return span_starts_with(span_trim(head), "[") && span_contains(head, "\"tasks\"") &&
         !span_contains(head, "\"ph\"") &&
         (span_contains(head, "\"execStart\"") ||
          (span_contains(head, "\"blockIdx\"") && !span_contains(head, "\"freq\"") &&
           !span_contains(head, "\"end\"")));
}

static void skip_value(struct parsing *parsing) {
  document_hold_value(&parsing->parser);
  json_value(&parsing->parser.json);
  document_look_ahead(&parsing->parser);
}

// Stamps

static void rescale(int64_t *stamp) {
  if (*stamp != UNKNOWN) *stamp *= FRACTION_SCALE;
}

// For the first stamp with a fraction. False when those before it are too large for that.
static bool refine_scale(struct parsing *parsing) {
  if (parsing->latest > STAMP_LIMIT / FRACTION_SCALE) return false;
  parsing->file->scale = FRACTION_SCALE;
  ARRAY_EACH (sync, parsing->file->syncs) rescale(&sync->time);
  ARRAY_EACH (task, parsing->file->tasks) {
    rescale(&task->start);
    rescale(&task->end);
  }
  return true;
}

static int64_t take_stamp(struct parsing *parsing) {
  struct span text = json_value(&parsing->parser.json).text;
  int64_t stamp;
  if (parsing->file->scale > 1 || !span_to_int(text, &stamp)) {
    if (!decimal_parse(text, FRACTION_DIGITS, &stamp)) return UNKNOWN;
    if (parsing->file->scale == 1 && stamp % FRACTION_SCALE && !refine_scale(parsing)) return UNKNOWN;
    stamp /= FRACTION_SCALE / parsing->file->scale;
  }
  if (stamp < 0 || stamp > STAMP_LIMIT) return UNKNOWN;
  parsing->latest = MAX(parsing->latest, stamp);
  return stamp;
}

// Records

// Tools that keep all numbers as doubles write 13 as 13.0.
static void take_number(struct parsing *parsing, int64_t *number) {
  struct span text = json_value(&parsing->parser.json).text;
  parsing->bad_numbers += !span_to_int(text, number) && !decimal_parse(text, 0, number);
}

static void parse_sync(struct parsing *parsing) {
  struct json *json = &parsing->parser.json;
  struct pypto_sync sync = {UNKNOWN};
  for (struct span key; json_next_member(json, &key);) {
    if (span_is(key, "time"))
      sync.time = take_stamp(parsing);
    else if (span_is(key, "idx"))
      take_number(parsing, &sync.index);
    else if (span_is(key, "type"))
      sync.is_set = span_contains(json_value(json).text, "SET");
    else
      skip_value(parsing);
  }
  if (sync.time == UNKNOWN)
    parsing->damaged++;
  else
    ARRAY_PUSH(parsing->file->syncs, sync);
}

// Calls `parse` inside each object of an array.
static void parse_objects(struct parsing *parsing, void (*parse)(struct parsing *)) {
  struct json *json = &parsing->parser.json;
  if (!json_enter(json, '[')) {
    parsing->damaged += strncmp(json->at, "null", 4) != 0;
    skip_value(parsing);
    return;
  }
  for (document_look_ahead(&parsing->parser); json_next_element(json);
       document_look_ahead(&parsing->parser)) {
    if (json_enter(json, '{')) {
      parse(parsing);
    } else {
      skip_value(parsing);
      parsing->damaged++;
    }
  }
}

// The task is in the list from the start, so that refine_scale reaches it.
static void parse_task(struct parsing *parsing) {
  struct json *json = &parsing->parser.json;
  struct pypto_tasks *file = parsing->file;
  ARRAY_PUSH(file->tasks,
             (struct pypto_task){UNKNOWN, UNKNOWN, .leaf = -1, .core = (uint32_t)file->cores.count,
                                 .first_sync = (uint32_t)file->syncs.count});
  struct pypto_task *task = &ARRAY_LAST(file->tasks);
  for (struct span key; json_next_member(json, &key);) {
    if (span_is(key, "execStart"))
      task->start = take_stamp(parsing);
    else if (span_is(key, "execEnd"))
      task->end = take_stamp(parsing);
    else if (span_is(key, "taskId"))
      take_number(parsing, &task->id);
    else if (span_is(key, "seqNo"))
      take_number(parsing, &task->stitch);
    else if (span_is(key, "leafIndex") || span_is(key, "subGraphId"))
      take_number(parsing, &task->leaf);
    else if (span_is(key, "semanticLabel") && json_peek(json) == '"')
      task->label = strings_add(&file->strings, json_value(json).text);
    else if (span_is(key, "syncEvents"))
      parse_objects(parsing, parse_sync);
    else
      skip_value(parsing);
  }
  // The device keeps seqNo in 16 signed bits, and the topology does not.
  if (task->stitch < 0 && task->stitch >= INT16_MIN) task->stitch += UINT16_MAX + 1;
  task->sync_count = (uint32_t)file->syncs.count - task->first_sync;
  bool is_stamped = task->start != UNKNOWN && task->end != UNKNOWN;
  bool is_unfinished = is_stamped && task->start && !task->end;
  if (json->failed_at || !is_stamped || is_unfinished) file->tasks.count--;
  if (json->failed_at) return;
  parsing->damaged += !is_stamped;
  parsing->unfinished += is_unfinished;
}

static void parse_core(struct parsing *parsing) {
  struct json *json = &parsing->parser.json;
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
      skip_value(parsing);
  }
  struct span type = strings_span(&file->strings, core.type);
  core.unit = span_contains(type, "AIC") && !span_contains(type, "AICPU") ? UNIT_CUBE
              : span_contains(type, "AIV")                                ? UNIT_VECTOR
                                                                          : UNIT_AICPU;
  core.is_placeholder = strcasestr(strings_text(&file->strings, core.type), "fake") != NULL;
  core.block = MIN(MAX(core.block, 0), INT32_MAX);
  core.count = (uint32_t)file->tasks.count - core.first;
  ARRAY_PUSH(file->cores, core);
}

static void note_losses(const struct parsing *parsing, note_list *notes) {
  NOTE(notes, task_damaged, parsing->damaged, "records without usable stamps were left out");
  NOTE(notes, task_id_damaged, parsing->bad_numbers, "ids that are not numbers were ignored");
  NOTE(notes, task_unfinished, parsing->unfinished, "tasks that never ended were left out");
  NOTE(notes, json_repaired, parsing->parser.json.oddities != 0, "the task file is not strict JSON");
  ARRAY_EACH (core, parsing->file->cores)
    NOTE(notes, task_limit_reached, core->count == PYPTO_TASK_LIMIT,
         "a core has 10,000 records, which is all that its buffer holds, so its later tasks are missing");
}

static bool parse_document(struct document *document, struct pypto_tasks *tasks, note_list *notes,
                           struct error *error) {
  *tasks = (struct pypto_tasks){.scale = 1};
  struct parsing parsing = {{document, error, json_open(&document->text)}, tasks};
  document_look_ahead(&parsing.parser);
  parse_objects(&parsing, parse_core);
  document_look_ahead(&parsing.parser);
  if (json_peek(&parsing.parser.json)) json_fail(&parsing.parser.json, parsing.parser.json.at);
  json_close(&parsing.parser.json);
  if (parsing.parser.unreadable) {
    pypto_tasks_free(tasks);
    return false;
  }
  if (!document_check(document, &parsing.parser.json, error)) {
    if (!tasks->tasks.count) return false;
    NOTE(notes, cut_short, 1, "%s; the tasks before that point were read", error->message);
  }
  note_losses(&parsing, notes);
  if (tasks->cores.count || !parsing.damaged) return true;
  error_set(error, "it is not a list of cores with their tasks");
  return FAIL_FIX(error, "give PyPTO's " PYPTO_TASK_FILE);
}

bool pypto_tasks_read(struct stream *stream, struct pypto_tasks *tasks, note_list *notes,
                      struct error *error) {
  struct document document = {stream};
  bool ok = parse_document(&document, tasks, notes, error);
  buffer_free(&document.text);
  return ok;
}

bool pypto_tasks_parse(buffer *text, struct pypto_tasks *tasks, note_list *notes, struct error *error) {
  struct document document = {.text = *text};
  bool ok = parse_document(&document, tasks, notes, error);
  *text = document.text;
  return ok;
}

void pypto_tasks_remove_placeholders(struct pypto_tasks *tasks) {
  uint32_t cores = 0, kept = 0;
  ARRAY_EACH (core, tasks->cores) {
    if (core->is_placeholder) continue;
    for (uint32_t i = 0; i < core->count; i++) {
      tasks->tasks.items[kept + i] = tasks->tasks.items[core->first + i];
      tasks->tasks.items[kept + i].core = cores;
    }
    core->first = kept;
    kept += core->count;
    tasks->cores.items[cores++] = *core;
  }
  tasks->cores.count = cores;
  tasks->tasks.count = kept;
}

void pypto_tasks_free(struct pypto_tasks *tasks) {
  strings_free(&tasks->strings);
  ARRAY_FREE(tasks->cores);
  ARRAY_FREE(tasks->tasks);
  ARRAY_FREE(tasks->syncs);
  *tasks = (struct pypto_tasks){0};
}
