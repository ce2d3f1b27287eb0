// What is said of a slice or a sample, as pairs of texts.
#include "base/search.h"
#include "report/device/activity.h"
#include "write/html/timeline/contents.h"

static void put_pair(buffer *json, struct span key, struct span value) {
  json_put_open(json, NULL, '[');
  json_put_string(json, key);
  buffer_add_char(json, ',');
  json_put_string(json, value);
  buffer_add_char(json, ']');
}

static void put_text(buffer *json, const struct trace *trace, const char *key, string_id text) {
  if (text) put_pair(json, span_of(key), trace_span(trace, text));
}

static void put_number(buffer *json, const char *key, int64_t value) {
  if (value == UNKNOWN) return;
  AUTO_BUFFER text = {0};
  buffer_add_int(&text, value);
  put_pair(json, span_of(key), buffer_span(&text));
}

// Work is in order of track, then of start.
static bool is_before(const struct slice *a, const struct slice *b) {
  return a->track != b->track ? a->track < b->track : a->start < b->start;
}

void find_tied_work(struct input *input) {
  const struct trace *trace = input->trace;
  for (uint32_t row = 1; row < trace->work.count; row++)
    if (!is_before(work_slice(trace, row - 1), work_slice(trace, row))) {
      keys_add(&input->tied_slices, trace->work.items[row].facts.slice, 0);
      ARRAY_PUSH(input->tied_rows, row);
    }
}

static const struct work *find_work(const struct input *input, uint32_t id) {
  const struct trace *trace = input->trace;
  const struct slice *slice = &trace->slices.items[id];
  if (!trace_is_work(trace, slice)) return NULL;
  uint32_t tie = keys_find(&input->tied_slices, id, 0);
  size_t row = tie != NONE ? input->tied_rows.items[tie]
                           : COUNT_LEADING(i, trace->work.count, is_before(work_slice(trace, i), slice));
  return row < trace->work.count && trace->work.items[row].facts.slice == id ? &trace->work.items[row] : NULL;
}

static void put_facts(buffer *json, const struct input *input, uint32_t id) {
  const struct trace *trace = input->trace;
  const struct work *work = find_work(input, id);
  const struct facts *facts = work ? &work->facts : trace_facts(trace, id);
  if (!facts) return;
  put_text(json, trace, "op", facts->op);
  if (work && work->step != NONE) put_number(json, "step", trace->steps.items[work->step].number);
  put_text(json, trace, "op category", facts->category);
  if (facts->kind) put_pair(json, SPAN("kind"), span_of(work_kind_names[facts->kind]));
  if (facts->phase) put_pair(json, SPAN("phase"), span_of(phase_names[facts->phase]));
  put_text(json, trace, "scope", facts->scope);
  put_text(json, trace, "module", facts->module);
  put_text(json, trace, "source", facts->source);
  put_text(json, trace, "shape", facts->shape);
  put_text(json, trace, "collective", facts->collective);
  put_text(json, trace, "peers", facts->peers);
  put_number(json, "flops", facts->flops);
  put_number(json, "bytes", facts->bytes);
}

static struct span argument_text(const struct trace *trace, const struct argument *argument, buffer *text) {
  text->count = 0;
  switch (argument->type) {
  case ARGUMENT_INT: buffer_add_int(text, argument->integer); break;
  case ARGUMENT_UNSIGNED: buffer_add_unsigned(text, argument->bits); break;
  case ARGUMENT_REAL: buffer_add_double(text, argument->real); break;
  case ARGUMENT_BOOL: return span_of(argument->integer ? "true" : "false");
  case ARGUMENT_TEXT:
  case ARGUMENT_JSON: return trace_span(trace, argument->text);
  }
  return buffer_span(text);
}

static void put_slice(buffer *json, const struct input *input, uint32_t id) {
  const struct trace *trace = input->trace;
  struct slice_details details = trace_details(trace, id);
  if (trace->slices.items[id].flags & SLICE_UNFINISHED)
    put_pair(json, SPAN("unfinished"), SPAN("it had not ended when the recording did"));
  put_facts(json, input, id);
  put_text(json, trace, "category", details.category);
  AUTO_BUFFER text = {0};
  for (uint32_t i = 0; i < details.argument_count; i++) {
    const struct argument *argument = &trace->arguments.items[details.first_argument + i];
    put_pair(json, trace_span(trace, argument->key), argument_text(trace, argument, &text));
  }
}

static void put_sample(buffer *json, const struct trace *trace, const struct sample *sample) {
  const struct event *event = &trace->events.items[sample->event];
  put_text(json, trace, "event", event->name);
  put_number(json, event->counts_time ? "weight (ns)" : "weight", sample->weight);
  if (sample->cpu != NO_CPU) put_number(json, "cpu", sample->cpu);
  for (uint32_t stack = sample->stack; stack != NONE; stack = trace->stacks.list.items[stack].caller)
    put_text(json, trace, stack == sample->stack ? "in" : "called by",
             stacks_top(&trace->stacks, stack)->function);
}

void arguments_put(const struct input *input, bool sampled, uint32_t id, buffer *json) {
  buffer_add_char(json, '[');
  if (sampled)
    put_sample(json, input->trace, &input->trace->samples.items[id]);
  else
    put_slice(json, input, id);
  buffer_add_char(json, ']');
}

bool slice_has_arguments(const struct trace *trace, uint32_t id) {
  const struct slice *slice = &trace->slices.items[id];
  struct slice_details details = trace_details(trace, id);
  return details.category || details.argument_count || slice->flags & (SLICE_UNFINISHED | SLICE_HAS_FACTS) ||
         trace_is_work(trace, slice);
}
