// Parsing the swimlane records. No file states its version, so keys and the lengths of rows tell it.
#include "base/units.h"
#include "read/pypto3/capture.h"

enum { ROW_LIMIT = 7 };

// Returns how many columns the row has.
static size_t take_row(struct json *json, uint64_t *columns) {
  size_t count = 0;
  memset(columns, 0, ROW_LIMIT * sizeof *columns);
  if (!json_enter(json, '[')) return json_value(json), 0;
  for (; json_next_element(json); count++) {
    struct json_value value = json_value(json);
    if (count < ROW_LIMIT) swimlane_number(value, &columns[count]);
  }
  return json->failed_at ? 0 : count;
}

static void add_record(struct swimlane_capture *capture, uint64_t core, uint64_t task,
                       struct core_record record) {
  bool is_sound = core < CORE_LIMIT && record.start > 0 && record.end >= record.start;
  NOTE(&capture->trace->notes, task_damaged, !is_sound, "records without usable stamps were left out");
  if (!is_sound) return;
  record.core = (uint32_t)core;
  record.task = capture_task(capture, task);
  ARRAY_EXTEND(capture->core_types, core + 1, CORE_UNKNOWN);
  ARRAY_PREFAULT_NEXT(capture->records);
  ARRAY_PUSH(capture->records, record);
}

static void parse_core_row(struct swimlane_capture *capture, struct json *json) {
  enum { CORE, TASK, DISPATCH, START, END, SETUP, RUN };
  uint64_t row[ROW_LIMIT];
  if (take_row(json, row) || !json->failed_at)
    add_record(capture, row[CORE], row[TASK],
               (struct core_record){0, 0, (int64_t)row[START], (int64_t)row[END], (uint32_t)row[SETUP],
                                    (uint32_t)row[DISPATCH], (uint32_t)row[RUN], -1});
}

static void parse_dispatch_row(struct swimlane_capture *capture, struct json *json) {
  enum { CORE, DISPATCH, DISPATCHED, NOTICED, RUN };
  uint64_t row[ROW_LIMIT];
  if (take_row(json, row) <= NOTICED ||
      directory_add(&capture->dispatch_rows, (uint32_t)row[DISPATCH], dispatcher_of(row[RUN], row[CORE]),
                    (uint32_t)capture->dispatches.count) != capture->dispatches.count)
    return;
  ARRAY_PREFAULT_NEXT(capture->dispatches);
  ARRAY_PUSH(capture->dispatches, (struct dispatch_record){(int64_t)row[DISPATCHED], (int64_t)row[NOTICED]});
}

static uint8_t core_type_named(struct span name) {
  return span_is(name, "aic") ? CORE_CUBE : span_is(name, "aiv") ? CORE_VECTOR : CORE_UNKNOWN;
}

// The first releases give microseconds from 0, which become ticks of a nanosecond from 1.
static void parse_task_objects(struct swimlane_capture *capture, struct json *json) {
  enum { TASK, KERNEL, CORE, TYPE, START, END, COUNT };
  capture->tick_rate = SECOND;
  EACH_ELEMENT_OF (json) {
    struct json_value values[COUNT];
    json_take_members(
        json, JSON_NAMES("task_id", "func_id", "core_id", "core_type", "start_time_us", "end_time_us"),
        values);
    if (json->failed_at) return;
    uint64_t task = 0, core = (uint64_t)json_int_or(values[CORE], -1);
    int64_t start = -1, end = -1;
    swimlane_number(values[TASK], &task);
    decimal_parse(values[START].text, 3, &start);
    decimal_parse(values[END].text, 3, &end);
    add_record(capture, core, task,
               (struct core_record){.start = time_clamp(start) + 1,
                                    .end = time_clamp(end) + 1,
                                    .kernel = (int32_t)json_int_or(values[KERNEL], -1)});
    if (core < capture->core_types.count)
      capture->core_types.items[core] = core_type_named(json_text_of(values[TYPE]));
  }
}

static void parse_metadata(struct swimlane_capture *capture, struct json *json) {
  struct json_value values[2];
  json_take_members(json, JSON_NAMES("clock_freq_hz", "core_types"), values);
  capture->tick_rate = json_int_or(values[0], capture->tick_rate);
  AUTO(json_close) struct json types = json_array_of(values[1]);
  size_t core = 0;
  EACH_ELEMENT_OF (&types) {
    uint8_t type = core_type_named(json_text_of(json_value(&types)));
    if (core >= CORE_LIMIT) break;
    ARRAY_EXTEND(capture->core_types, core + 1, CORE_UNKNOWN);
    capture->core_types.items[core++] = type;
  }
}

static uint32_t add_thread(struct swimlane_capture *capture, const char *role, size_t number) {
  struct trace *trace = capture->trace;
  if (capture->threads_group == NONE)
    capture->threads_group = trace_add_group(
        trace, (struct group){strings_add_text(&trace->strings, "AICPU"), SIDE_DEVICE, UNKNOWN, 1,
                              .device = strings_add_text(&trace->strings, "NPU")});
  return trace_add_track(trace, (struct track){capture->threads_group,
                                               strings_format(&trace->strings, "%s %zu", role, number),
                                               UNKNOWN, (int64_t)trace->tracks.count});
}

static void parse_phases(struct swimlane_capture *capture, struct json *json, const char *role,
                         size_t number) {
  enum { KIND, START, END, COUNT };
  uint32_t track = NONE;
  if (json_peek(json) != '[') json_value(json);
  EACH_ELEMENT_OF (json) {
    struct json_value values[COUNT];
    json_take_members(json, JSON_NAMES("kind", "start_cycles", "end_cycles"), values);
    int64_t start = json_int_or(values[START], 0), end = json_int_or(values[END], 0);
    if (json->failed_at || start <= 0 || end < start) continue;
    if (track == NONE) track = add_thread(capture, role, number);
    struct span kind = values[KIND].type == JSON_STRING ? values[KIND].text : SPAN("submit");
    ARRAY_PUSH(capture->phases,
               (struct phase_record){track, strings_add(&capture->trace->strings, kind), start, end});
  }
}

static void parse_threads(struct swimlane_capture *capture, struct json *json, const char *role) {
  size_t number = 0;
  EACH_ELEMENT_OF (json) parse_phases(capture, json, role, number++);
}

static void parse_streams(struct swimlane_capture *capture, struct json_value records) {
  AUTO(json_close) struct json streams = json_array_of(json_member_of(records, "streams"));
  size_t number = 0;
  EACH_ELEMENT_OF (&streams) {
    struct json_value values[2];
    json_take_members(&streams, JSON_NAMES("records", "capture"), values);
    AUTO(json_close) struct json phases = json_array_of(values[0]);
    parse_phases(capture, &phases, "Scheduler", number++);
    NOTE(&capture->trace->notes, phases_dropped, MAX(json_int_or(json_member_of(values[1], "dropped"), 0), 0),
         "the scheduler's buffer was full, so some of its phases are missing");
  }
}

static void parse_list(struct swimlane_capture *capture, struct json *json, struct span key) {
  if (span_is(key, "tasks")) return parse_task_objects(capture, json);
  if (span_is(key, "aicpu_scheduler_phases")) return parse_threads(capture, json, "Scheduler");
  if (span_is(key, "aicpu_orchestrator_phases")) return parse_threads(capture, json, "Orchestrator");
  struct span skipped = json_value(json).text;
  NOTE(&capture->trace->notes, host_phases_skipped,
       span_starts_with(key, "host_") && span_contains(skipped, "{"),
       "the host's phases are on another clock, and were left out");
}

static void parse_object(struct swimlane_capture *capture, struct json *json, struct span key) {
  if (span_is(key, "metadata")) return parse_metadata(capture, json);
  struct json_value value = json_value(json);
  if (span_is(key, "scheduler_records")) return parse_streams(capture, value);
  if (!span_is(key, "scheduler_tasks")) return;
  AUTO(json_close) struct json rows = json_array_of(json_member_of(value, "records"));
  EACH_ELEMENT_OF (&rows) parse_dispatch_row(capture, &rows);
}

// The rows are most of a file, so they are never held whole.
static void parse_member(struct swimlane_capture *capture, struct document_parser *parser, struct span key) {
  struct json *json = &parser->json;
  bool is_cores = span_is(key, "aicore_tasks");
  if ((is_cores || span_is(key, "aicpu_tasks")) && json_enter(json, '[')) {
    for (document_look_ahead(parser); json_next_element(json); document_look_ahead(parser))
      (is_cores ? parse_core_row : parse_dispatch_row)(capture, json);
    return;
  }
  AUTO_FREE char *name = span_copy(key);
  document_hold_value(parser);
  (json_peek(json) == '[' ? parse_list : parse_object)(capture, json, span_of(name));
}

void swimlane_parse_records(struct swimlane_capture *capture, struct document_parser *parser) {
  struct json *json = &parser->json;
  struct span key;
  document_look_ahead(parser);
  if (!json_enter(json, '{')) json_fail(json, json->at);
  for (; !json->failed_at && json_next_member(json, &key); document_look_ahead(parser))
    parse_member(capture, parser, key);
}
