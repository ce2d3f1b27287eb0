// Samples from traced_perf and from Chrome's sampler, with their stacks, mappings and symbols.
#include "base/numbers.h"
#include "read/perfetto/reading.h"
#include "symbols/demangle.h"

static struct span message_of(const struct reading *reading, const struct interned *entry) {
  return strings_span(&reading->messages, entry->message);
}

static string_id path_of(struct reading *reading, struct sequence *sequence, struct span mapping) {
  AUTO_BUFFER path = {0};
  struct proto_field field;
  size_t parts = 0;
  EACH_FIELD (field, mapping) {
    if (field.number != MAPPING_PATH) continue;
    struct span part =
        trace_span(reading->trace, sequence_text(reading, sequence, INTERNED_MAPPING_PATH, field.value));
    if (!span_starts_with(part, "/") && (parts++ || !span_starts_with(part, "[")))
      buffer_add_char(&path, '/');
    buffer_add(&path, part);
  }
  return add_text(reading, buffer_span(&path));
}

// Every sequence describes its mappings afresh, but one file is one module.
static uint32_t module_for(struct reading *reading, struct sequence *sequence, uint64_t id) {
  struct interned *entry = sequence_entry(reading, sequence, INTERNED_MAPPING, id);
  if (!entry || entry->meaning != NONE) return entry ? entry->meaning : NONE;
  struct trace *trace = reading->trace;
  struct span mapping = message_of(reading, entry);
  uint64_t build_id = proto_find(mapping, MAPPING_BUILD_ID).value;
  AUTO_BUFFER hex = {0};
  buffer_add_hex(&hex, trace_span(trace, sequence_text(reading, sequence, INTERNED_BUILD_ID, build_id)));
  struct module module = {path_of(reading, sequence, mapping), add_text(reading, buffer_span(&hex))};
  struct span path = trace_span(trace, module.path);
  module.kernel = span_is(path, "/kernel") || span_starts_with(path, "[kernel");
  uint32_t index = keys_add(&reading->module_keys, module.path, module.build_id);
  if (index == reading->modules.count)
    ARRAY_PUSH(reading->modules, stacks_add_module(&trace->stacks, module));
  return entry->meaning = reading->modules.items[index];
}

static string_id function_named(struct reading *reading, string_id name) {
  reading->text.count = 0;
  demangle(&reading->text, trace_span(reading->trace, name));
  return add_text(reading, buffer_span(&reading->text));
}

static uint32_t frame_for(struct reading *reading, struct sequence *sequence, uint64_t id) {
  struct stacks *stacks = &reading->trace->stacks;
  struct interned *entry = sequence_entry(reading, sequence, INTERNED_FRAME, id);
  if (!entry) return stacks_add_frame(stacks, (struct frame){.module = NONE});
  if (entry->meaning != NONE) return entry->meaning;
  struct span frame = message_of(reading, entry);
  string_id name =
      sequence_text(reading, sequence, INTERNED_FUNCTION_NAME, proto_find(frame, FRAME_FUNCTION).value);
  uint32_t module = module_for(reading, sequence, proto_find(frame, FRAME_MAPPING).value);
  string_id file =
      sequence_text(reading, sequence, INTERNED_SOURCE_PATH, proto_find(frame, FRAME_SOURCE_PATH).value);
  return entry->meaning = stacks_add_frame(
             stacks, (struct frame){proto_find(frame, FRAME_ADDRESS).value, function_named(reading, name),
                                    module, file, (uint32_t)proto_find(frame, FRAME_LINE).value});
}

static uint32_t stack_for(struct reading *reading, struct sequence *sequence, uint64_t id) {
  struct interned *entry = sequence_entry(reading, sequence, INTERNED_CALLSTACK, id);
  if (!entry || entry->meaning != NONE) return entry ? entry->meaning : NONE;
  AUTO_FREE u64_array frames = {0};
  proto_gather(&frames, message_of(reading, entry), CALLSTACK_FRAME, PROTO_VARINT);
  ARRAY_EACH (frame, frames)
    entry->meaning =
        stacks_add(&reading->trace->stacks, entry->meaning, frame_for(reading, sequence, *frame));
  return entry->meaning;
}

static void add_sample(struct reading *reading, struct sample sample, struct event event) {
  struct trace *trace = reading->trace;
  uint32_t id = trace_add_event(trace, event);
  if (id == NONE || sample.time == UNKNOWN || sample.track == NONE) {
    NOTE(&trace->notes, sample_incomplete, 1, "samples with no time, thread or event were left out");
    return;
  }
  sample.event = (uint16_t)id;
  extent_cover(&trace->extent, sample.time, sample.time);
  ARRAY_PUSH(trace->samples, sample);
}

static bool is_clock(struct span event) {
  return span_is(event, "cpu-clock") || span_is(event, "task-clock");
}

static struct event event_of(struct reading *reading, struct span timebase) {
  // Perfetto's numbers, with the names that perf uses.
  static const char *const counters[] = {"samples",
                                         "cpu-clock",
                                         "page-faults",
                                         "task-clock",
                                         "context-switches",
                                         "cpu-migrations",
                                         "minor-faults",
                                         "major-faults",
                                         "alignment-faults",
                                         "emulation-faults",
                                         "cycles",
                                         "instructions",
                                         "cache-references",
                                         "cache-misses",
                                         "branch-instructions",
                                         "branch-misses",
                                         "bus-cycles",
                                         "stalled-cycles-frontend",
                                         "stalled-cycles-backend",
                                         "ref-cycles"};
  uint64_t counter = proto_find(timebase, TIMEBASE_COUNTER).value;
  struct span name = proto_find(timebase, TIMEBASE_NAME).bytes;
  if (!name.size) name = proto_find(proto_find(timebase, TIMEBASE_TRACEPOINT).bytes, TRACEPOINT_NAME).bytes;
  struct span counted = span_of(counters[counter < COUNT_OF(counters) ? counter : 0]);
  if (!name.size) name = counted;
  return (struct event){add_text(reading, name), is_clock(name) || is_clock(counted)};
}

// The count is a running total for each processor. A recording may begin in the middle of it, so the first
// sample weighs one period where the trace gives that.
static int64_t weight_of(struct reading *reading, const struct packet *packet, struct span bytes,
                         struct span timebase, struct event event) {
  int64_t period = saturating_signed(proto_find(timebase, TIMEBASE_PERIOD).value);
  uint64_t frequency = proto_find(timebase, TIMEBASE_FREQUENCY).value;
  if (!period && frequency && event.counts_time) period = (int64_t)(1000000000 / frequency);
  struct proto_field count = proto_find(bytes, PERF_SAMPLE_COUNT);
  if (!count.number) return MAX(period, 1);
  double *total = running_total(reading, ~packet->sequence_id, proto_find(bytes, PERF_SAMPLE_CPU).value);
  int64_t weight = *total == 0 && period ? period : saturating_round((double)count.value - *total);
  *total = (double)count.value;
  return weight < 0 ? MAX(period, 1) : weight;
}

void read_perf_sample(struct reading *reading, const struct packet *packet, struct span bytes) {
  struct trace *trace = reading->trace;
  int64_t lost = saturating_signed(proto_find(bytes, PERF_SAMPLE_LOST).value);
  if (proto_find(bytes, PERF_SAMPLE_SKIPPED).number) lost = 1;
  trace->lost_samples = saturating_add(trace->lost_samples, lost);
  NOTE(&trace->notes, samples_lost, lost, "the profiler lost or skipped samples");
  if (lost || proto_find(bytes, PERF_SAMPLE_PRODUCER_EVENT).number) return;
  NOTE(&trace->notes, followers_skipped, proto_find(bytes, PERF_SAMPLE_FOLLOWERS).number != 0,
       "counters that were read along with a sample's own were skipped");
  struct span timebase = strings_span(&reading->messages, packet->sequence->timebase);
  struct event event = event_of(reading, timebase);
  struct proto_field cpu = proto_find(bytes, PERF_SAMPLE_CPU);
  struct sample sample = {packet->time, weight_of(reading, packet, bytes, timebase, event),
                          .cpu = cpu.number ? (uint16_t)MIN(cpu.value, NO_CPU) : NO_CPU};
  sample.stack = stack_for(reading, packet->sequence, proto_find(bytes, PERF_SAMPLE_CALLSTACK).value);
  sample.track = thread_for(reading, packet->machine, (uint32_t)proto_find(bytes, PERF_SAMPLE_PID).value,
                            (uint32_t)proto_find(bytes, PERF_SAMPLE_TID).value);
  add_sample(reading, sample, event);
}

void read_streaming_profile(struct reading *reading, const struct packet *packet, struct span bytes) {
  struct sequence *sequence = packet->sequence;
  u64_array *stacks = &reading->numbers, *deltas = &reading->more_numbers;
  proto_gather(stacks, bytes, STREAMING_CALLSTACK, PROTO_VARINT);
  proto_gather(deltas, bytes, STREAMING_DELTA_US, PROTO_VARINT);
  for (size_t i = 0; i < stacks->count; i++) {
    struct sample sample = {UNKNOWN, 1, stack_for(reading, sequence, stacks->items[i]), sequence->thread,
                            .cpu = NO_CPU};
    if (i < deltas->count) {
      sequence->running_us = saturating_add(sequence->running_us, (int64_t)deltas->items[i]);
      sample.time = clock_time_us(reading, packet, sequence->running_us);
    }
    add_sample(reading, sample, (struct event){add_text(reading, SPAN("samples"))});
  }
}

// An address has a line for each inlined function, and the last is the one that the module really holds.
void read_module_symbols(struct reading *reading, struct span bytes) {
  string_id path = add_text(reading, proto_find(bytes, SYMBOLS_PATH).bytes);
  struct proto_field field;
  EACH_FIELD (field, bytes) {
    if (field.number != SYMBOLS_ADDRESS) continue;
    struct span line = proto_find(field.bytes, ADDRESS_LINE).bytes;
    uint32_t index = keys_add(&reading->symbol_keys, path, proto_find(field.bytes, ADDRESS_VALUE).value);
    ARRAY_EXTEND(reading->symbols, (size_t)index + 1, 0);
    reading->symbols.items[index] = add_text(reading, proto_find(line, LINE_FUNCTION).bytes);
  }
}

void settle_samples(struct reading *reading) {
  struct trace *trace = reading->trace;
  int64_t unnamed = 0;
  ARRAY_EACH (frame, trace->stacks.frames) {
    if (frame->function) continue;
    string_id path = frame->module == NONE ? 0 : trace->stacks.modules.items[frame->module].path;
    uint32_t symbol = keys_find(&reading->symbol_keys, path, frame->address);
    if (symbol != NONE) frame->function = function_named(reading, reading->symbols.items[symbol]);
    if (frame->function) continue;
    frame->function = add_text(reading, SPAN("[unknown]"));
    unnamed++;
  }
  NOTE(&trace->notes, frames_unnamed, unnamed,
       "the trace has no names for some frames; Perfetto's traceconv symbolize can add them");
  ARRAY_EACH (sample, trace->samples)
    if (!sample->comm) sample->comm = trace->tracks.items[sample->track].name;
}
