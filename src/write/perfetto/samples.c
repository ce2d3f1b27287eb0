// Samples, as one sequence of PerfSample packets for each event.
#include "base/numbers.h"
#include "base/sort.h"
#include "write/perfetto/export.h"

// Ids of interned things are their indexes plus one. These flags say which have been described.
struct sequence {
  const struct trace *trace;
  uint32_t id;
  bool *names, *files, *modules, *frames, *stacks;
  uint64_t path_parts;
  u32_array unfolded;
  i64_array totals; // by processor
};

static bool first_use(bool *described) {
  bool first = !*described;
  *described = true;
  return first;
}

static void intern_build_id(buffer *out, uint64_t id, struct span hex) {
  size_t entry = proto_open(out, INTERNED_BUILD_ID);
  proto_put_int(out, ENTRY_ID, id);
  size_t bytes = proto_open(out, ENTRY_TEXT);
  for (size_t i = 0; i + 1 < hex.size; i += 2)
    buffer_add_char(out, (char)((unsigned)hex_digit_value(hex.data[i]) << 4 |
                                (unsigned)hex_digit_value(hex.data[i + 1])));
  proto_close(out, bytes);
  proto_close(out, entry);
}

// Older importers drop a stack with a frame that has no mapping, so those get one past the last module.
static uint64_t intern_module(buffer *out, struct sequence *sequence, uint32_t index) {
  const struct trace *trace = sequence->trace;
  struct module module = index == NONE ? (struct module){0} : trace->stacks.modules.items[index];
  uint64_t id = MIN(index, trace->stacks.modules.count) + 1, first_part = sequence->path_parts + 1;
  if (!first_use(&sequence->modules[id - 1])) return id;
  intern_build_id(out, id, trace_span(trace, module.build_id));
  for (struct span path = trace_span(trace, module.path); path.size;) {
    struct span part = span_take_until(&path, '/');
    if (part.size) put_interned_text(out, INTERNED_MAPPING_PATH, ++sequence->path_parts, part);
  }
  size_t mapping = proto_open(out, INTERNED_MAPPING);
  proto_put_int(out, ENTRY_ID, id);
  proto_put_int(out, MAPPING_BUILD_ID, id);
  for (uint64_t part = first_part; part <= sequence->path_parts; part++)
    proto_put_int(out, MAPPING_PATH, part);
  proto_close(out, mapping);
  return id;
}

static void intern_frame(buffer *out, struct sequence *sequence, uint32_t index) {
  const struct frame *frame = &sequence->trace->stacks.frames.items[index];
  uint64_t mapping = intern_module(out, sequence, frame->module), name = (uint64_t)frame->function + 1;
  if (first_use(&sequence->names[frame->function]))
    put_interned_text(out, INTERNED_FUNCTION_NAME, name, trace_span(sequence->trace, frame->function));
  if (frame->file && first_use(&sequence->files[frame->file]))
    put_interned_text(out, INTERNED_SOURCE_PATH, frame->file, trace_span(sequence->trace, frame->file));
  size_t entry = proto_open(out, INTERNED_FRAME);
  proto_put_int(out, ENTRY_ID, (uint64_t)index + 1);
  proto_put_int(out, FRAME_FUNCTION, name);
  proto_put_int(out, FRAME_MAPPING, mapping);
  proto_put_int(out, FRAME_ADDRESS, frame->address);
  if (frame->file) proto_put_int(out, FRAME_SOURCE_PATH, frame->file);
  if (frame->line) proto_put_int(out, FRAME_LINE, frame->line);
  proto_close(out, entry);
}

static void intern_stack(buffer *out, struct sequence *sequence, uint32_t stack) {
  stacks_unfold(&sequence->trace->stacks, stack, &sequence->unfolded);
  size_t interned = proto_open(out, PACKET_INTERNED);
  ARRAY_EACH (frame, sequence->unfolded)
    if (first_use(&sequence->frames[*frame])) intern_frame(out, sequence, *frame);
  size_t entry = proto_open(out, INTERNED_CALLSTACK);
  proto_put_int(out, ENTRY_ID, (uint64_t)stack + 1);
  for (size_t i = sequence->unfolded.count; i-- > 0;)
    proto_put_int(out, CALLSTACK_FRAME, (uint64_t)sequence->unfolded.items[i] + 1);
  proto_close(out, entry);
  proto_close(out, interned);
}

static bool is_in_kernel(const struct stacks *stacks, uint32_t stack) {
  uint32_t module = stack == NONE ? NONE : stacks_top(stacks, stack)->module;
  return module != NONE && stacks->modules.items[module].kernel;
}

static void put_sample(struct export *export, struct sequence *sequence, const struct sample *sample) {
  buffer *out = &export->sink->bytes;
  size_t cpu = sample->cpu == NO_CPU ? 0 : sample->cpu, packet = packet_open(out, sequence->id);
  ARRAY_EXTEND(sequence->totals, cpu + 1, 0);
  sequence->totals.items[cpu] = saturating_add(sequence->totals.items[cpu], sample->weight);
  proto_put_int(out, PACKET_FLAGS, SEQUENCE_NEEDS_STATE);
  proto_put_int(out, PACKET_TIMESTAMP, (uint64_t)(sample->time + export->shift));
  if (sample->stack != NONE && first_use(&sequence->stacks[sample->stack]))
    intern_stack(out, sequence, sample->stack);
  size_t body = proto_open(out, PACKET_PERF_SAMPLE);
  proto_put_int(out, PERF_SAMPLE_CPU, cpu);
  proto_put_int(out, PERF_SAMPLE_PID, export->groups[export->trace->tracks.items[sample->track].group].pid);
  proto_put_int(out, PERF_SAMPLE_TID, export->tracks[sample->track].tid);
  if (sample->stack != NONE) proto_put_int(out, PERF_SAMPLE_CALLSTACK, (uint64_t)sample->stack + 1);
  proto_put_int(out, PERF_SAMPLE_MODE,
                is_in_kernel(&export->trace->stacks, sample->stack) ? PERF_MODE_KERNEL : PERF_MODE_USER);
  proto_put_int(out, PERF_SAMPLE_COUNT, (uint64_t)sequence->totals.items[cpu]);
  proto_close(out, body);
  proto_close(out, packet);
  sink_drain(export->sink);
}

static void put_defaults(buffer *out, uint32_t sequence, struct span event) {
  size_t packet = packet_open(out, sequence);
  proto_put_int(out, PACKET_FLAGS, SEQUENCE_CLEARED);
  size_t defaults = proto_open(out, PACKET_DEFAULTS), samples = proto_open(out, DEFAULTS_PERF_SAMPLE);
  size_t timebase = proto_open(out, SAMPLE_DEFAULTS_TIMEBASE);
  proto_put_text(out, TIMEBASE_NAME, event);
  proto_close(out, timebase);
  proto_close(out, samples);
  proto_close(out, defaults);
  proto_close(out, packet);
}

static void put_sequence(struct export *export, uint32_t event, const sort_array *order) {
  const struct trace *trace = export->trace;
  const struct stacks *stacks = &trace->stacks;
  AUTO_FREE bool *names = NEW(bool, strings_count(&trace->strings)),
                 *files = NEW(bool, strings_count(&trace->strings)),
                 *modules = NEW(bool, stacks->modules.count + 1);
  AUTO_FREE bool *frames = NEW(bool, stacks->frames.count), *stack_flags = NEW(bool, stacks->list.count);
  struct sequence sequence = {trace, ++export->sequences, names, files, modules, frames, stack_flags};
  put_defaults(&export->sink->bytes, sequence.id, trace_span(trace, trace->events.items[event].name));
  ARRAY_EACH (item, *order) put_sample(export, &sequence, &trace->samples.items[item->row]);
  ARRAY_FREE(sequence.unfolded);
  ARRAY_FREE(sequence.totals);
}

// Weights become running totals, which only add up in order of time.
void export_samples(struct export *export) {
  const struct trace *trace = export->trace;
  int64_t untimed = 0;
  AUTO_FREE sort_array *by_event = NEW(sort_array, trace->events.count);
  for (uint32_t i = 0; i < trace->samples.count; i++) {
    const struct sample *sample = &trace->samples.items[i];
    if (sample_has_time(sample))
      ARRAY_PUSH(by_event[sample->event], (struct sort_item){sample->time, .row = i});
    untimed = saturating_add(untimed, sample->count);
  }
  NOTE(export->options->notes, untimed_samples_left_out, untimed,
       "samples with no time have no place on a timeline, though Sonde reads them back; write .pprof or .svg "
       "for others");
  for (uint32_t event = 0; event < trace->events.count; event++) {
    sort_items(by_event[event].items, by_event[event].count);
    if (by_event[event].count) put_sequence(export, event, &by_event[event]);
    ARRAY_FREE(by_event[event]);
  }
}
