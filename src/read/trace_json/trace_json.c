// The file around the events: recognising it, and the members that come before and after them.
#include <inttypes.h>

#include "base/bounds.h"
#include "base/files.h"
#include "model/finish/finish.h"
#include "read/names/ascend.h"
#include "read/names/costs/hardware.h"
#include "read/pypto/pypto.h"
#include "read/reader.h"
#include "read/trace_json/reading.h"
#include "wire/json_blocks.h"

// No clock but Unix time gets this far: it is the year 2001, or 31 years after a boot.
#define EPOCH_SIZED INT64_C(1000000000000000000)

static bool recognises(struct span head) {
  struct span text = span_trim(head);
  if (span_starts_with(text, "[")) return span_contains(text, "\"ph\"");
  if (!span_starts_with(text, "{")) return false;
  // The members before the events can fill the whole head.
  static const char *const signs[] = {"\"schemaVersion\"",     "\"distributedInfo\"", "\"deviceProperties\"",
                                      "\"displayTimeUnit\"",   "\"stackFrames\"",     "\"otherData\"",
                                      "\"systemTraceEvents\"", "\"clock-domain\""};
  for (size_t i = 0; head.size == READER_HEAD_SIZE && i < COUNT_OF(signs); i++)
    if (span_contains(text, signs[i])) return true;
  return span_contains(text, "\"traceEvents\"");
}

// JAX writes HOST.trace.json.gz and perfetto_trace.json.gz from HOST.xplane.pb, and drops events as it does.
static bool is_derived(const char *path, const char *root) {
  struct span name = span_of(path_name(path));
  AUTO_FREE char *folder = path_folder(path);
  AUTO(text_list_free) text_list names = {0};
  struct error ignored;
  bool of_any_host = span_starts_with(name, "perfetto_trace.json"), derived = false;
  const char *ending = strstr(name.data, ".trace.json");
  AUTO_FREE char *raw = ending ? memory_format("%.*s.xplane.pb", (int)(ending - path), path) : NULL;
  if (of_any_host && folder_list(folder, &names, &ignored))
    ARRAY_EACH (other, names) derived |= span_ends_with(span_of(*other), ".xplane.pb");
  return derived || ascend_has_better_export(path, root) || pypto_made_trace(path, root) ||
         (raw && path_is_file(raw));
}

// The top-level members that matter. The texts are in the head or the tail.
struct members {
  int64_t base_time;
  struct span devices, job;
  struct own_members own;
};

// Stops before the events, if they come; true then.
static bool take_members(struct json *json, struct members *members, note_list *notes) {
  for (struct span key; json_next_member(json, &key);) {
    if (span_is(key, "traceEvents") && json_enter(json, '[')) return true;
    struct json_value value = json_value(json);
    struct span object = value.type == JSON_OBJECT ? value.text : SPAN("");
    if (json->failed_at) break;
    if (span_is(key, "baseTimeNanoseconds")) json_to_int(value, &members->base_time);
    if (span_is(key, "beginningOfTime")) microseconds_parse(value.text, &members->base_time);
    if (span_is(key, "deviceProperties") && value.type == JSON_ARRAY) members->devices = value.text;
    if (span_is(key, "stackFrames")) members->own.stack_frames = object;
    if (span_is(key, "distributedInfo")) members->job = object;
    if (span_is(key, "sonde")) members->own.tables = object;
    if (span_is(key, "sonde_inputs") && value.type == JSON_ARRAY) members->own.inputs = value.text;
    bool holds_events =
        span_is(key, "systemTraceEvents") || span_is(key, "samples") || span_is(key, "powerTraceAsString");
    if (notes)
      NOTE(notes, section_skipped, holds_events && value.text.size > 2, "its \"%.*s\" section is not read",
           SPAN_FORMAT(key));
  }
  return false;
}

// Reads until the head holds the '[' of the events, and gives the offset after it.
static bool read_head(struct stream *stream, buffer *head, size_t *events_at, struct error *error) {
  for (size_t wanted = 16 << 10;; wanted *= 2) {
    size_t had = head->count;
    wanted = MIN(wanted, WHOLE_TEXT_LIMIT + 1 - had);
    if (!stream_read(stream, head, wanted, error) || !bounds_check_whole(head->count, error)) return false;
    struct json json = json_open(head);
    bool is_object = json_peek(&json) == '{';
    bool found =
        json_enter(&json, '[') || (json_enter(&json, '{') && take_members(&json, &(struct members){0}, NULL));
    json_close(&json);
    *events_at = (size_t)(json.at - head->items);
    if (found) return true;
    bool ran_out = json_ran_out(&json) || (!is_object && json.at >= json.end);
    if (ran_out && head->count - had == wanted) continue;
    if (ran_out)
      error_set(error, "it is cut short before its first event");
    else if (json.failed_at)
      error_set(error, "its JSON is not valid at byte %td, before its first event",
                json.failed_at - head->items);
    else
      error_set(error, "it has no \"traceEvents\" array");
    return FAIL_FIX(error, ran_out ? "copy it again, or check that the profiler ended normally"
                                   : "give a trace in Chrome's trace-event format");
  }
}

static bool is_first_key(struct span key) { return member_named(key) != MEMBER_OTHER; }

static void note_events(note_list *notes, const struct json_blocks_result *result, bool must_close) {
  static const struct {
    enum note_code code;
    const char *message;
  } oddities[JSON_ODDITY_COUNT] = {
      {NOTE_json_stray_comma, "commas that JSON does not allow, or lacks, were passed over"},
      {NOTE_json_bare_word, "bare words such as nan and inf were kept as text"},
      {NOTE_json_control_byte, "control characters in strings were kept"},
      {NOTE_json_invalid_utf8, "bytes that are not UTF-8 were replaced"},
      {NOTE_json_invalid_escape, "backslashes that escape nothing, as in Windows paths, were kept"},
      {NOTE_json_unescaped_quote, "quotes inside names that were not escaped were kept"},
  };
  for (size_t i = 0; i < COUNT_OF(oddities); i++)
    notes_add(notes, oddities[i].code, result->oddities[i], "%s", oddities[i].message);
  NOTE(notes, event_damaged, result->damaged,
       "events that are not valid JSON, as with an unescaped quote in an argument, were left out; the "
       "first is at byte %" PRIu64,
       result->first_damaged_at);
  bool cut = result->ending == JSON_ELEMENT_CUT || (must_close && result->ending == JSON_ARRAY_UNCLOSED);
  NOTE(notes, cut_short, cut, "the file is cut short; the events before the cut were read");
  NOTE(notes, array_unclosed, !cut && result->ending == JSON_ARRAY_UNCLOSED,
       "the list of events has no closing bracket, which the format allows");
}

// The format lets a bare list stay open, for writers that stream their events. Frameworks' profilers, such
// as torch_npu's, write theirs whole. Only they mark operators and device work, or name Ascend's layers.
static bool is_from_framework(const struct reading *reading) {
  ARRAY_EACH (place, reading->places)
    if (place->uses & (PLACE_HAS_HOST_SLICES | PLACE_HAS_DEVICE_SLICES)) return true;
  ARRAY_EACH (process, reading->processes) {
    struct span name = trace_span(reading->trace, process->name);
    if (span_is(name, "CANN") || span_is(name, "Ascend Hardware") ||
        span_starts_with(trace_span(reading->trace, process->labels), "NPU"))
      return true;
  }
  return reading->has_quoted_times;
}

// As a crash or a full disk leaves them. They may stand for any number of events.
static void note_zeros(note_list *notes, struct span head, const struct json_blocks_result *result,
                       struct span tail) {
  size_t zeros = result->zeros + json_count_zeros(head) + json_count_zeros(tail);
  NOTE(notes, zero_block, zeros > 0,
       "%zu of its bytes are blocks of zeros, and the events that were there are missing; copy it again",
       zeros);
}

static void take_tail(struct json *json, bool in_object, struct members *members, note_list *notes) {
  json->after_value = true;
  bool more_events = in_object && take_members(json, members, notes);
  NOTE(notes, tail_damaged, json->failed_at != NULL,
       "what follows the events is cut short or not valid JSON, so the time base may be missing");
  json_peek(json);
  NOTE(notes, trailing_data, more_events || json->at < json->end,
       "%td bytes after the end of the trace were left out", json->end - json->at);
}

static void name_devices(struct reading *reading, struct span devices) {
  AUTO(json_tree_free) struct json_tree tree;
  struct error ignored;
  if (json_tree_parse(&tree, devices, &ignored))
    JSON_EACH (device, tree.root) {
      uint32_t process = reading_process(reading, json_member_string(&reading->trace->strings, device, "id"));
      const char *hardware = hardware_identify(&(struct gpu_description){
          json_member_text(device, "name"), json_member_int(device, "computeMajor", 0),
          json_member_int(device, "computeMinor", 0), json_member_int(device, "numSms", 0),
          json_member_int(device, "totalGlobalMem", 0)});
      reading->processes.items[process].model = json_member_string(&reading->trace->strings, device, "name");
      reading->processes.items[process].hardware = strings_add(&reading->trace->strings, span_of(hardware));
    }
}

// ROCm can number the devices of its events otherwise than those that it lists.
static void assume_alike_devices(struct reading *reading) {
  string_id hardware = 0;
  ARRAY_EACH (process, reading->processes) {
    if (!process->model && !process->hardware) continue;
    if (!process->hardware || (hardware && hardware != process->hardware)) return;
    hardware = process->hardware;
  }
  ARRAY_EACH (group, reading->trace->groups)
    if (group->side == SIDE_DEVICE && !group->hardware && !group->model) group->hardware = hardware;
}

static void take_rank(struct trace *trace, struct span job) {
  int64_t number = -1, size = 0;
  json_to_int(json_find_member(job, SPAN("rank")), &number);
  json_to_int(json_find_member(job, SPAN("world_size")), &size);
  if (number >= 0) trace->rank = (struct rank){true, number, size > number ? size : 0};
}

static void keep_step_markers(struct trace *trace) {
  size_t kept = 0;
  ARRAY_EACH (step, trace->pending.steps)
    if (trace->slices.items[step->slice].class == CLASS_STEP) trace->pending.steps.items[kept++] = *step;
  trace->pending.steps.count = kept;
}

static void apply_members(struct reading *reading, const struct members *members, struct contents *contents) {
  struct trace *whole = reading->trace;
  name_devices(reading, members->devices);
  if (members->job.size) take_rank(whole, members->job);
  AUTO_FREE uint32_t *tracks = make_tracks(reading);
  assume_alike_devices(reading);
  if (whole->extent.end > EPOCH_SIZED)
    clock_add_point(&whole->clock, 0, 0);
  else if (members->base_time > 0)
    clock_add_point(&whole->clock, 0, members->base_time);
  make_inputs(reading, &members->own, tracks, contents);
  ARRAY_EACH (trace, contents->traces)
    if (trace->steps.count)
      steps_settle_given(trace);
    else
      keep_step_markers(trace);
}

static bool check_events(const struct trace *trace, const struct json_blocks_result *result,
                         struct error *error) {
  bool damaged = result->damaged || result->zeros;
  if (trace->extent.known || trace->slices.count || (result->ending == JSON_ARRAY_CLOSED && !damaged))
    return true;
  error_set(error,
            damaged ? "none of its events is valid JSON" : "it is cut short before its first whole event");
  return FAIL_FIX(error, "copy it again, or check that the profiler ended normally");
}

static bool read_stream(struct reading *reading, struct stream *stream, unsigned threads,
                        struct contents *contents, struct error *error) {
  AUTO_BUFFER head = {0}, tail = {0};
  size_t events_at;
  if (!read_head(stream, &head, &events_at, error)) return false;
  buffer_add(&tail, span_after(buffer_span(&head), events_at));
  const struct json_blocks blocks = {
      reading,       sizeof(struct json_batch), is_first_key, events_begin, events_parse, events_commit,
      events_release};
  struct json_blocks_result result;
  if (!json_blocks_run(&blocks, stream, &tail, events_at, threads, &result, error) ||
      !check_events(reading->trace, &result, error))
    return false;

  note_list *notes = &reading->trace->notes;
  struct members members = {0};
  struct json before = json_open(&head), after = json_open(&tail);
  bool in_object = json_enter(&before, '{') && take_members(&before, &members, notes);
  note_zeros(notes, (struct span){head.items, events_at}, &result, buffer_span(&tail));
  note_events(notes, &result, in_object || is_from_framework(reading));
  if (result.ending == JSON_ARRAY_CLOSED) take_tail(&after, in_object, &members, notes);
  input_note_damage(stream, &reading->trace->notes);
  apply_members(reading, &members, contents);
  json_close(&before);
  json_close(&after);
  return true;
}

static bool read_part(struct input *input, const struct read_options *options, struct cut *cut,
                      struct contents *contents, struct error *error) {
  struct stream *stream;
  if (!input_open(input, 0, options->progress, &stream, error)) return false;
  AUTO(trace_free) struct trace whole = {0};
  struct reading reading = {&whole, options->needs, input->held, cut};
  // Without a list, an input's start and end are known only from its events, counters among them.
  if (input->export == EXPORT_UNLISTED && input->held > 1) reading.needs |= NEED_SERIES;
  bool ok = read_stream(&reading, stream, options->threads, contents, error);
  stream_close(stream);
  keys_free(&reading.place_keys);
  keys_free(&reading.process_keys);
  keys_free(&reading.counter_keys);
  ARRAY_FREE(reading.own_groups);
  ARRAY_FREE(reading.places);
  ARRAY_FREE(reading.processes);
  return ok;
}

// A pipe cannot be read twice, and replayed graphs and named steps are found in the whole.
static bool may_cut(const struct input *input, const struct read_options *options) {
  AUTO_BUFFER head = {0};
  return options->cut && !input->stream && !input->export && !input->graph_captures.count &&
         !options->step_name && stream_read_head(input->files.items[0], READER_HEAD_SIZE, &head) &&
         span_contains(buffer_span(&head), "\"schemaVersion\"");
}

static bool find_cut(struct input *input, const struct read_options *options, struct cut *cut) {
  AUTO(contents_free) struct contents outline = {0};
  struct error ignored;
  *cut = (struct cut){options->needs & NEED_ALLOCATIONS, .is_outlining = true};
  bool is_found =
      read_part(input, &(struct read_options){.threads = options->threads}, cut, &outline, &ignored) &&
      cut_choose(cut, outline.traces.items, options->cut);
  ARRAY_FREE(cut->blocks);
  return is_found;
}

static bool read_trace_json(struct input *input, const struct read_options *options,
                            struct contents *contents, struct error *error) {
  struct cut cut;
  bool is_cut = may_cut(input, options) && find_cut(input, options, &cut);
  return read_part(input, options, is_cut ? &cut : NULL, contents, error);
}

const struct reader trace_json_reader = {
    .name = "trace-json",
    .description = "trace-event JSON from PyTorch, torch_npu, rocprof, JAX, ONNX Runtime, clang or Chrome",
    .recognises = recognises,
    .is_derived = is_derived,
    .list_export = list_own_export,
    .read_contents = read_trace_json,
};
