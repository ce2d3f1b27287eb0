// speedscope's own format, as py-spy, rbspy and pyinstrument write it. Each profile is a thread. Its samples
// are in order, but leave out idle time, so they have no times.
#include "base/numbers.h"
#include "read/samplers/samplers.h"
#include "symbols/scripts.h"

enum { TYPE, NAME, UNIT, SAMPLES, WEIGHTS, EVENTS, PROFILE_MEMBERS };

struct speedscope {
  struct trace *trace;
  u32_array frames;
  int64_t damaged;
  // Of the profile in hand
  uint32_t track, event;
  double scale;
  bool weighs_samples;
};

static bool recognises(struct span head) {
  return span_starts_with(span_trim(head), "{") &&
         (span_contains(head, "speedscope.app/") ||
          (span_contains(head, "\"shared\"") && span_contains(head, "\"frames\"")) ||
          (span_contains(head, "\"profiles\"") && span_contains(head, "\"startValue\"")));
}

static void add_frames(struct speedscope *reader, struct span shared) {
  struct trace *trace = reader->trace;
  AUTO(json_close) struct json outer = json_over(shared);
  struct json_value members[3];
  json_take_members(&outer, (const char *[]){"frames", NULL}, members);
  AUTO(json_close) struct json json = json_array_of(members[0]);
  EACH_ELEMENT_OF (&json) {
    json_take_members(&json, (const char *[]){"name", "file", "line", NULL}, members);
    struct frame frame = script_frame(&trace->strings, json_text_of(members[0]), json_text_of(members[1]), 0);
    frame.line = (uint32_t)MAX(json_int_or(members[2], 0), 0);
    ARRAY_PUSH(reader->frames, stacks_add_frame(&trace->stacks, frame));
  }
}

static uint32_t add_call(struct speedscope *reader, uint32_t caller, struct json_value frame) {
  uint64_t index = (uint64_t)json_int_or(frame, -1);
  reader->damaged += index >= reader->frames.count;
  return index < reader->frames.count
             ? stacks_add(&reader->trace->stacks, caller, reader->frames.items[index])
             : caller;
}

static void add_weight(struct speedscope *reader, uint32_t stack, double value) {
  struct trace *trace = reader->trace;
  int64_t weight = saturating_round(value * reader->scale);
  if (stack == NONE)
    stack = stacks_add(
        &trace->stacks, NONE,
        stacks_add_frame(&trace->stacks, script_frame(&trace->strings, SPAN("[unknown]"), SPAN(""), 0)));
  sampler_add_sum(trace, reader->track, reader->event, stack, reader->weighs_samples ? weight : 1, weight);
}

static void add_sampled(struct speedscope *reader, const struct json_value *members) {
  AUTO(json_close)
  struct json samples = json_array_of(members[SAMPLES]), weights = json_array_of(members[WEIGHTS]);
  bool has_weights = json_enter(&weights, '[');
  EACH_ELEMENT_OF (&samples) {
    uint32_t stack = NONE;
    if (json_peek(&samples) != '[') json_fail(&samples, samples.at);
    EACH_ELEMENT_OF (&samples) stack = add_call(reader, stack, json_value(&samples));
    has_weights = has_weights && json_next_element(&weights);
    reader->damaged += !has_weights;
    if (has_weights) add_weight(reader, stack, json_real_or(json_value(&weights), 0));
  }
  reader->damaged += members[SAMPLES].type != JSON_ARRAY || samples.failed_at;
}

// Between two events, the open frames are the stack.
static void add_evented(struct speedscope *reader, const struct json_value *members) {
  AUTO(json_close) struct json events = json_array_of(members[EVENTS]);
  uint32_t stack = NONE;
  double since = 0;
  EACH_ELEMENT_OF (&events) {
    struct json_value event[3];
    json_take_members(&events, (const char *[]){"type", "frame", "at", NULL}, event);
    double at = json_real_or(event[2], since);
    if (stack != NONE) add_weight(reader, stack, at - since);
    since = at;
    if (span_is(event[0].text, "O"))
      stack = add_call(reader, stack, event[1]);
    else if (stack != NONE)
      stack = reader->trace->stacks.list.items[stack].caller;
  }
  reader->damaged += members[EVENTS].type != JSON_ARRAY || events.failed_at || stack != NONE;
}

static void add_profile(struct speedscope *reader, struct json *json) {
  struct trace *trace = reader->trace;
  struct json_value members[PROFILE_MEMBERS];
  json_take_members(json, (const char *[]){"type", "name", "unit", "samples", "weights", "events", NULL},
                    members);
  int64_t time_unit = sampler_time_unit(members[UNIT].text);
  const char *event = time_unit ? "time" : span_is(members[UNIT].text, "bytes") ? "bytes" : "samples";
  reader->weighs_samples = strcmp(event, "samples") == 0;
  reader->scale = (double)MAX(time_unit, 1);
  reader->event =
      trace_add_event(trace, (struct event){strings_add_text(&trace->strings, event), time_unit > 0});
  reader->track = sampler_add_track(trace, strings_add(&trace->strings, json_text_of(members[NAME])));
  (span_is(members[TYPE].text, "evented") ? add_evented : add_sampled)(reader, members);
}

static bool read_speedscope(struct input *input, const struct read_options *options, struct trace *trace,
                            struct error *error) {
  AUTO_BUFFER text = {0};
  if (!sampler_read_file(input, options, trace, &text, error)) return false;
  AUTO(json_close) struct json file = json_open(&text);
  struct json_value members[2];
  json_take_members(&file, (const char *[]){"shared", "profiles", NULL}, members);
  if (!sampler_check_json(&file, error)) return false;
  if (members[0].type != JSON_OBJECT || members[1].type != JSON_ARRAY) {
    error_set(error, "it lacks speedscope's \"shared\" or \"profiles\"");
    return FAIL_FIX(error, "give the file as the profiler wrote it");
  }
  struct speedscope reader = {trace};
  add_frames(&reader, members[0].text);
  AUTO(json_close) struct json profiles = json_array_of(members[1]);
  EACH_ELEMENT_OF (&profiles) add_profile(&reader, &profiles);
  NOTE(&trace->notes, file_damaged, reader.damaged + (profiles.failed_at != NULL),
       "samples that lack their frames or weights are incomplete, or were left out");
  ARRAY_FREE(reader.frames);
  return true;
}

const struct reader speedscope_reader = {
    .name = "speedscope",
    .description = "speedscope's JSON, from py-spy, rbspy and others",
    .is_often_derived = true,
    .recognises = recognises,
    .read = read_speedscope,
};
