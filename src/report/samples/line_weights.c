// Adding up the samples of some functions by line. A line's total counts a sample once, however deep it
// recurs.
#include "base/numbers.h"
#include "report/samples/annotation.h"
#include "report/samples/function_globs.h"

static string_id own_text(struct line_weights *weights, const struct trace *trace, string_id text) {
  return strings_add(&weights->texts, trace_span(trace, text));
}

static bool choose_event(struct line_weights *weights, const struct timeline *timeline, const char *asked,
                         struct error *error) {
  AUTO_FREE i64_array samples = {0}; // by text, of which events are the only ones so far
  ARRAY_EACH (trace, timeline->traces) {
    AUTO_FREE string_id *names = NEW(string_id, trace->events.count);
    for (size_t i = 0; i < trace->events.count; i++)
      names[i] = own_text(weights, trace, trace->events.items[i].name);
    ARRAY_EXTEND(samples, strings_count(&weights->texts), 0);
    ARRAY_EACH (sample, trace->samples)
      samples.items[names[sample->event]] =
          saturating_add(samples.items[names[sample->event]], sample_count(sample));
  }
  for (string_id event = 0; event < samples.count; event++)
    if (samples.items[event] > samples.items[weights->event]) weights->event = event;
  if (asked) weights->event = strings_find(&weights->texts, span_of(asked));
  if (weights->event) return true;
  error_set(error, asked ? "the input has no event '%s'" : "the input has no samples%s", asked ? asked : "");
  return FAIL_FIX(error, "sonde report -r events shows what it has");
}

// By stack: the innermost of it and its callers that matches, or NONE. The caller frees it.
static uint32_t *find_innermost_matches(const struct stacks *stacks, const bool *matches) {
  uint32_t *innermost = NEW(uint32_t, stacks->list.count);
  for (uint32_t i = 0; i < stacks->list.count; i++) {
    uint32_t caller = stacks->list.items[i].caller;
    innermost[i] = matches[stacks_top(stacks, i)->function] ? i : caller == NONE ? NONE : innermost[caller];
  }
  return innermost;
}

static struct line_weight *line_of(struct line_weights *weights, const struct trace *trace,
                                   const struct frame *frame, uint32_t *known) {
  if (*known == NONE) {
    string_id file = frame->line ? own_text(weights, trace, frame->file) : 0,
              function = own_text(weights, trace, frame->function);
    *known = keys_add(&weights->keys, file, file ? frame->line : 0);
    if (*known == weights->lines.count)
      ARRAY_PUSH(weights->lines, (struct line_weight){file, function, frame->line});
    ARRAY_PUSH(weights->functions, function);
  }
  return &weights->lines.items[*known];
}

static void add_samples(struct line_weights *weights, const struct trace *trace, const bool *matches) {
  const struct stacks *stacks = &trace->stacks;
  AUTO_FREE uint32_t *innermost = find_innermost_matches(stacks, matches),
                     *lines = indexes_new(stacks->frames.count);
  string_id event = strings_find(&trace->strings, strings_span(&weights->texts, weights->event));
  ARRAY_EACH (sample, trace->samples) {
    if (trace->events.items[sample->event].name != event || sample->stack == NONE) continue;
    weights->samples_seen++;
    weights->all = saturating_add(weights->all, sample->weight);
    if (innermost[sample->stack] != NONE) weights->total = saturating_add(weights->total, sample->weight);
    for (uint32_t at = sample->stack; at != NONE && (at = innermost[at]) != NONE;
         at = stacks->list.items[at].caller) {
      struct line_weight *line =
          line_of(weights, trace, stacks_top(stacks, at), &lines[stacks->list.items[at].frame]);
      if (line->last_sample != weights->samples_seen)
        line->total = saturating_add(line->total, sample->weight);
      line->last_sample = weights->samples_seen;
      if (at != sample->stack) continue;
      line->self_samples = saturating_add(line->self_samples, sample_count(sample));
      line->self = saturating_add(line->self, sample->weight);
      weights->self = saturating_add(weights->self, sample->weight);
    }
  }
}

// All inputs' names are matched together, so that an exact name in one is not joined by a like one in
// another.
static bool *match_in_all(struct line_weights *weights, const struct timeline *timeline,
                          const text_list *globs) {
  AUTO_FREE u32_array names = {0};
  ARRAY_EACH (trace, timeline->traces)
    ARRAY_EACH (frame, trace->stacks.frames) ARRAY_PUSH(names, own_text(weights, trace, frame->function));
  return match_functions(&weights->texts, &names, globs);
}

static void add_trace(struct line_weights *weights, const struct trace *trace, const bool *all_matches) {
  AUTO_FREE bool *matches = NEW(bool, strings_count(&trace->strings));
  ARRAY_EACH (frame, trace->stacks.frames)
    matches[frame->function] = all_matches[own_text(weights, trace, frame->function)];
  add_samples(weights, trace, matches);
}

bool line_weights_find(struct line_weights *weights, const struct timeline *timeline,
                       const struct annotation_request *request, struct error *error) {
  if (!choose_event(weights, timeline, request->event, error)) return false;
  AUTO_FREE bool *matches = match_in_all(weights, timeline, &request->functions);
  ARRAY_EACH (trace, timeline->traces)
    if (matches) add_trace(weights, trace, matches);
  if (weights->lines.count) return true;
  error_set(error, "no sampled function matches '%s'", request->functions.items[0]);
  return FAIL_FIX(error, "give a name or a glob for one that sonde report -r hot --full-names shows");
}

void line_weights_free(struct line_weights *weights) {
  strings_free(&weights->texts);
  keys_free(&weights->keys);
  ARRAY_FREE(weights->lines);
  ARRAY_FREE(weights->functions);
}
