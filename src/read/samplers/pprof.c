// pprof's profile.proto, from Go, gperftools, JAX and others. Each type of value is an event.
#include <inttypes.h>

#include "abi/pprof.h"
#include "base/files.h"
#include "base/numbers.h"
#include "read/samplers/samplers.h"
#include "symbols/demangle.h"
#include "wire/proto_read.h"

enum { INLINED_LIMIT = 256, TYPE_LIMIT = 256 };

typedef ARRAY(struct span) span_list;

// Messages by their ids.
struct listed {
  struct keys ids;
  span_list messages;
  u32_array made; // what each has become, or NONE
};

struct sample_type {
  uint32_t event; // NONE for the one that counts the others' samples
  int64_t scale;
};

struct pprof {
  struct trace *trace;
  span_list strings, types;
  struct listed mappings, locations, functions;
  u32_array frames; // runs, outermost first, that each end with NONE
  ARRAY(struct sample_type) values;
  struct keys track_names;
  u64_array numbers;
  int64_t unresolved;
};

static bool is_value_type(struct span bytes) {
  struct cursor message = proto_message(bytes);
  struct proto_field field;
  while (proto_next(&message, &field))
    if (field.wire != PROTO_VARINT || field.number > PPROF_TYPE_UNIT) return false;
  return bytes.size && !message.failed;
}

// pprof has no mark. Its writers begin with the types of the values, at most after a few numbers.
static bool recognises(struct span head) {
  struct proto_field field;
  for (struct cursor file = proto_message(head);
       proto_next(&file, &field) && field.number <= PPROF_LAST_FIELD;)
    if (field.wire != PROTO_VARINT)
      return (field.number == PPROF_SAMPLE_TYPE || field.number == PPROF_PERIOD_TYPE) &&
             is_value_type(field.bytes);
  return false;
}

static void list_message(struct listed *listed, struct span message) {
  if (keys_add(&listed->ids, proto_find(message, PPROF_ID).value, 0) < listed->messages.count) return;
  ARRAY_PUSH(listed->messages, message);
  ARRAY_PUSH(listed->made, NONE);
}

static void listed_free(struct listed *listed) {
  keys_free(&listed->ids);
  ARRAY_FREE(listed->messages);
  ARRAY_FREE(listed->made);
}

static struct span text_of(struct pprof *pprof, struct span message, uint32_t field) {
  uint64_t index = proto_find(message, field).value;
  pprof->unresolved += index >= pprof->strings.count;
  return index < pprof->strings.count ? pprof->strings.items[index] : SPAN("");
}

static string_id string_of(struct pprof *pprof, struct span message, uint32_t field) {
  return strings_add(&pprof->trace->strings, text_of(pprof, message, field));
}

static struct frame place_in_mapping(struct pprof *pprof, struct span location) {
  struct frame frame = {proto_find(location, PPROF_LOCATION_ADDRESS).value, .module = NONE};
  uint32_t index = keys_find(&pprof->mappings.ids, proto_find(location, PPROF_LOCATION_MAPPING).value, 0);
  if (index == NONE) return frame;
  struct span mapping = pprof->mappings.messages.items[index];
  uint32_t *module = &pprof->mappings.made.items[index];
  if (*module == NONE)
    *module = stacks_add_module(
        &pprof->trace->stacks,
        (struct module){string_of(pprof, mapping, PPROF_MAPPING_FILE),
                        string_of(pprof, mapping, PPROF_MAPPING_BUILD_ID),
                        span_starts_with(text_of(pprof, mapping, PPROF_MAPPING_FILE), "[kernel")});
  frame.module = *module;
  frame.address +=
      proto_find(mapping, PPROF_MAPPING_OFFSET).value - proto_find(mapping, PPROF_MAPPING_START).value;
  return frame;
}

static void name_frame(struct pprof *pprof, struct span line, struct frame *frame) {
  struct trace *trace = pprof->trace;
  uint32_t index = keys_find(&pprof->functions.ids, proto_find(line, PPROF_LINE_FUNCTION).value, 0);
  struct span function = index == NONE ? SPAN("") : pprof->functions.messages.items[index];
  struct span name = text_of(pprof, function, PPROF_FUNCTION_NAME);
  AUTO_BUFFER spelled = {0};
  demangle(&spelled, name.size ? name : text_of(pprof, function, PPROF_FUNCTION_SYMBOL));
  if (!spelled.count && frame->module != NONE)
    buffer_format(&spelled, "%s+0x%" PRIx64,
                  path_name(trace_text(trace, trace->stacks.modules.items[frame->module].path)),
                  frame->address);
  frame->function = strings_add(&trace->strings, spelled.count ? buffer_span(&spelled) : SPAN("[unknown]"));
  frame->file = string_of(pprof, function, PPROF_FUNCTION_FILE);
  frame->line = (uint32_t)MAX((int64_t)proto_find(line, PPROF_LINE_NUMBER).value, 0);
}

// A location lists its lines innermost first.
static uint32_t make_frames(struct pprof *pprof, struct span location) {
  struct span lines[INLINED_LIMIT] = {SPAN("")};
  size_t count = 0;
  struct proto_field field;
  for (struct cursor message = proto_message(location); proto_next(&message, &field);)
    if (field.number == PPROF_LOCATION_LINE) lines[count < INLINED_LIMIT ? count++ : count - 1] = field.bytes;
  struct frame frame = place_in_mapping(pprof, location);
  uint32_t first = (uint32_t)pprof->frames.count;
  for (size_t i = MAX(count, 1); i-- > 0; frame.inlined = true) {
    name_frame(pprof, lines[i], &frame);
    ARRAY_PUSH(pprof->frames, stacks_add_frame(&pprof->trace->stacks, frame));
  }
  ARRAY_PUSH(pprof->frames, NONE);
  return first;
}

// Packed or not.
static uint32_t stack_of(struct pprof *pprof, struct span sample) {
  uint32_t stack = NONE;
  proto_gather(&pprof->numbers, sample, PPROF_SAMPLE_LOCATIONS, PROTO_VARINT);
  if (!pprof->numbers.count) ARRAY_PUSH(pprof->numbers, 0);
  for (size_t i = pprof->numbers.count; i-- > 0;) {
    uint32_t index = keys_find(&pprof->locations.ids, pprof->numbers.items[i], 0);
    pprof->unresolved += index == NONE;
    if (index == NONE) index = 0;
    uint32_t *first = &pprof->locations.made.items[index];
    if (*first == NONE) *first = make_frames(pprof, pprof->locations.messages.items[index]);
    for (uint32_t at = *first; pprof->frames.items[at] != NONE; at++)
      stack = stacks_add(&pprof->trace->stacks, stack, pprof->frames.items[at]);
  }
  return stack;
}

static uint32_t track_of(struct pprof *pprof, struct span sample) {
  string_id name = 0;
  struct proto_field field;
  for (struct cursor message = proto_message(sample); proto_next(&message, &field);)
    if (field.number == PPROF_SAMPLE_LABEL && span_is(text_of(pprof, field.bytes, PPROF_LABEL_KEY), "thread"))
      name = string_of(pprof, field.bytes, PPROF_LABEL_TEXT);
  uint32_t track = keys_add(&pprof->track_names, name, 0);
  return track < pprof->trace->tracks.count ? track : sampler_add_track(pprof->trace, name);
}

static void add_sample(struct pprof *pprof, struct span sample) {
  uint32_t stack = stack_of(pprof, sample), track = track_of(pprof, sample);
  proto_gather(&pprof->numbers, sample, PPROF_SAMPLE_VALUES, PROTO_VARINT);
  pprof->unresolved += pprof->numbers.count != pprof->values.count;
  size_t types = MIN(pprof->numbers.count, pprof->values.count);
  int64_t count = 1;
  for (size_t i = 0; i < types; i++)
    if (pprof->values.items[i].event == NONE || types == 1) count = (int64_t)pprof->numbers.items[i];
  for (size_t i = 0; i < types; i++) {
    const struct sample_type *type = &pprof->values.items[i];
    int64_t weight = (int64_t)pprof->numbers.items[i];
    if (type->scale > 1) weight = saturating_round((double)weight * (double)type->scale);
    if (type->event != NONE)
      sampler_add_sum(pprof->trace, track, type->event, stack, type->scale && types == 1 ? 1 : count, weight);
  }
}

// Beside other types, "samples" only says how many each sum is of.
static void add_events(struct pprof *pprof) {
  bool has_counts = pprof->types.count == 1;
  ARRAY_EACH (type, pprof->types) {
    string_id name = string_of(pprof, *type, PPROF_TYPE_NAME);
    int64_t scale = sampler_time_unit(text_of(pprof, *type, PPROF_TYPE_UNIT));
    bool only_counts = !has_counts && span_is(trace_span(pprof->trace, name), "samples");
    has_counts |= only_counts;
    ARRAY_PUSH(
        pprof->values,
        (struct sample_type){
            only_counts ? NONE : trace_add_event(pprof->trace, (struct event){name, scale > 0}), scale});
  }
}

// The strings usually come last, so a file that is cut short has no names at all.
static bool list_messages(struct pprof *pprof, struct span bytes, struct error *error) {
  struct cursor file = proto_message(bytes);
  list_message(&pprof->locations, SPAN("")); // for ids that the file lacks
  for (struct proto_field field; proto_next(&file, &field);) {
    if (field.number == PPROF_STRING) ARRAY_PUSH(pprof->strings, field.bytes);
    if (field.number == PPROF_SAMPLE_TYPE) ARRAY_PUSH(pprof->types, field.bytes);
    if (field.number == PPROF_MAPPING) list_message(&pprof->mappings, field.bytes);
    if (field.number == PPROF_LOCATION) list_message(&pprof->locations, field.bytes);
    if (field.number == PPROF_FUNCTION) list_message(&pprof->functions, field.bytes);
  }
  if (pprof->types.count > TYPE_LIMIT)
    return FAIL(error, "it has over %d types of value, which is the limit", TYPE_LIMIT);
  if (!file.failed && pprof->strings.count && pprof->types.count) return true;
  error_set(error, "it is a pprof profile that is cut short or damaged");
  return FAIL_FIX(error, "copy it again, or check that the program ended normally");
}

static void add_samples(struct pprof *pprof, struct span bytes) {
  struct trace *trace = pprof->trace;
  add_events(pprof);
  struct proto_field field;
  for (struct cursor file = proto_message(bytes); proto_next(&file, &field);)
    if (field.number == PPROF_SAMPLE) add_sample(pprof, field.bytes);
  int64_t start = (int64_t)proto_find(bytes, PPROF_TIME).value,
          length = (int64_t)proto_find(bytes, PPROF_DURATION).value;
  if (length > 0) extent_cover(&trace->extent, 0, time_clamp(length));
  if (length > 0 && start > 0) clock_add_point(&trace->clock, 0, start);
  NOTE(&trace->notes, file_damaged, pprof->unresolved,
       "samples refer to locations, names or values that the file lacks");
}

static bool read_pprof(struct input *input, const struct read_options *options, struct trace *trace,
                       struct error *error) {
  AUTO_BUFFER bytes = {0};
  struct pprof pprof = {trace};
  bool ok = sampler_read_file(input, options, trace, &bytes, error) &&
            list_messages(&pprof, buffer_span(&bytes), error);
  if (ok) add_samples(&pprof, buffer_span(&bytes));
  ARRAY_FREE(pprof.strings);
  ARRAY_FREE(pprof.types);
  listed_free(&pprof.mappings);
  listed_free(&pprof.locations);
  listed_free(&pprof.functions);
  ARRAY_FREE(pprof.frames);
  ARRAY_FREE(pprof.values);
  keys_free(&pprof.track_names);
  ARRAY_FREE(pprof.numbers);
  return ok;
}

const struct reader pprof_reader = {
    .name = "pprof",
    .description = "pprof's profiles, from Go and others",
    .is_often_derived = true,
    .recognises = recognises,
    .read = read_pprof,
};
