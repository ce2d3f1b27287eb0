#include "read/perf/stacks/completeness.h"

#include "abi/perf.h"
#include "base/units.h"
#include "model/stack_rewrite.h"
#include "read/names/runtimes.h"
#include "read/perf/stacks/unwinding.h"

// With working frame pointers over 90% of chains are whole, and without them about 1%.
#define BROKEN_SHARE 0.2
enum { FEWEST_BROKEN = 20 }; // a few are normal, as in the middle of an exec

// What a chain shows so far, from its outermost frame inward.
enum verdict {
  NO_USER_CODE,
  ONLY_UNMAPPED, // garbage, as follows a chain's last good frame
  IN_RUNTIME,    // it begins in the C library, which starts threads
  UNNAMED_ONCE,  // it begins in code that could be a thread's start, for all that is known
  UNNAMED_TWICE,
  STARTS_ELSEWHERE,
  WHOLE,
  MARKED,
};

// What a frame shows by itself.
static enum verdict verdict_of_frame(const struct trace *trace, const struct frame *frame) {
  struct span name = trace_span(trace, frame->function);
  if (frame->module == NONE) return MARKED;
  const struct module *module = &trace->stacks.modules.items[frame->module];
  if (module->kernel) return NO_USER_CODE;
  if (span_is(trace_span(trace, module->path), "[unknown]")) return ONLY_UNMAPPED;
  if (function_starts_thread(name)) return WHOLE;
  if (module_is_system_runtime(trace_span(trace, module->path))) return IN_RUNTIME;
  return function_is_unnamed(name) ? UNNAMED_ONCE : STARTS_ELSEWHERE;
}

static enum verdict extend(enum verdict callers, enum verdict frame) {
  if (callers >= WHOLE || frame == NO_USER_CODE) return callers;
  if (callers <= ONLY_UNMAPPED || frame == WHOLE) return frame;
  if (frame == ONLY_UNMAPPED) return callers;
  if (callers == IN_RUNTIME) return frame == IN_RUNTIME ? IN_RUNTIME : WHOLE;
  return callers == UNNAMED_ONCE ? UNNAMED_TWICE : callers == UNNAMED_TWICE ? WHOLE : callers;
}

// By stack. The caller frees it.
static uint8_t *judge_chains(const struct trace *trace) {
  const struct stacks *stacks = &trace->stacks;
  AUTO_FREE uint8_t *by_frame = NEW(uint8_t, stacks->frames.count);
  for (size_t i = 0; i < stacks->frames.count; i++)
    by_frame[i] = (uint8_t)verdict_of_frame(trace, &stacks->frames.items[i]);
  uint8_t *verdicts = NEW(uint8_t, stacks->list.count);
  for (size_t i = 0; i < stacks->list.count; i++) {
    struct stack stack = stacks->list.items[i];
    verdicts[i] =
        (uint8_t)extend(stack.caller == NONE ? NO_USER_CODE : verdicts[stack.caller], by_frame[stack.frame]);
  }
  return verdicts;
}

static bool is_broken_chain(enum verdict verdict) { return verdict != NO_USER_CODE && verdict < WHOLE; }

struct marker {
  struct trace *trace;
  const uint8_t *verdicts;
  uint32_t *copies[2]; // by old stack: its copy without and with the root
  u32_array path;
};

static uint32_t mark_if_broken(void *context, const struct stacks *old, uint32_t stack) {
  struct marker *marker = context;
  struct stacks *stacks = &marker->trace->stacks;
  bool broken = is_broken_chain(marker->verdicts[stack]);
  uint32_t *copies = marker->copies[broken];
  for (; stack != NONE && copies[stack] == NONE; stack = old->list.items[stack].caller)
    ARRAY_PUSH(marker->path, stack);
  uint32_t made = stack != NONE ? copies[stack]
                  : broken      ? stacks_add(stacks, NONE, trace_add_incomplete_root(marker->trace))
                                : NONE;
  while (marker->path.count) {
    stack = marker->path.items[--marker->path.count];
    copies[stack] = made = stacks_add(stacks, made, old->list.items[stack].frame);
  }
  return made;
}

static void mark_broken_chains(struct trace *trace, const uint8_t *verdicts) {
  AUTO_FREE uint32_t *plain = indexes_new(trace->stacks.list.count),
                     *marked = indexes_new(trace->stacks.list.count);
  struct marker marker = {trace, verdicts, {plain, marked}};
  trace_rewrite_stacks(trace, mark_if_broken, &marker);
  ARRAY_FREE(marker.path);
}

struct stack_methods {
  bool *has_callers; // by event
  uint32_t largest_copy;
  bool any_unwound; // by Sonde, which knows how each stack ended
};

static struct stack_methods methods_of(const struct perf_recording *recording) {
  struct stack_methods methods = {NEW(bool, recording->trace->events.count)};
  ARRAY_EACH (part, recording->parts)
    ARRAY_EACH (attr, part->chunk->attrs.list) {
      if (attr->event == NONE) continue;
      bool is_unwound = attr->stack_size && !recording->from_simpleperf;
      methods.has_callers[attr->event] =
          attr->sample_type & SAMPLE_CALLCHAIN &&
          (!(attr->flags & ATTR_NO_USER_CHAIN) || attr->stack_size || attr->branch_type & BRANCH_CALL_STACK);
      methods.any_unwound |= is_unwound;
      methods.largest_copy = MAX(methods.largest_copy, attr->stack_size);
    }
  return methods;
}

static void note_chain_ends(struct perf_recording *recording, uint32_t largest_copy) {
  note_list *notes = &recording->trace->notes;
  int64_t too_deep = recording->chain_ends[CHAIN_OUT_OF_STACK];
  if (largest_copy < PERF_LARGEST_STACK_COPY)
    NOTE(
        notes, stack_truncated, too_deep,
        "stacks deeper than the recorded copy lack their outermost callers. Record with a larger copy, up to "
        "--call-graph dwarf,%d",
        PERF_LARGEST_STACK_COPY);
  else
    NOTE(notes, stack_too_deep, too_deep, "stacks of over 64 KiB lack their outermost callers");
  NOTE(notes, unwind_stopped, recording->chain_ends[CHAIN_NO_RULE],
       "stacks end early in code that has no unwinding rules");
}

// With neither the C library nor any binary, nothing says where threads start.
static bool can_judge_chains(const struct symbolizer *symbolizer) {
  ARRAY_EACH (module, symbolizer->list)
    if (module->binary.file || module_is_system_runtime(trace_span(symbolizer->trace, module->path)))
      return true;
  return false;
}

static const char *advice_for(const struct perf_recording *recording, const struct stack_methods *methods) {
  if (!methods->largest_copy)
    return "For code without frame pointers, record with --call-graph dwarf, or without --all-cpus, auto";
  if (recording->chain_ends[CHAIN_OUT_OF_STACK] <= recording->chain_ends[CHAIN_NO_RULE])
    return "Most end in code with no unwinding rules, such as hand-written assembly";
  return methods->largest_copy < PERF_LARGEST_STACK_COPY
             ? "Most are deeper than the copy: record with --call-graph dwarf,65528"
             : "Most are over 64 KiB deep; for code with frame pointers, --call-graph fp has no such limit";
}

void perf_judge_stacks(struct perf_recording *recording) {
  struct trace *trace = recording->trace;
  struct stack_methods methods = methods_of(recording);
  AUTO_FREE bool *has_callers = methods.has_callers;
  AUTO_FREE uint8_t *verdicts = judge_chains(trace);
  bool judges_chains = !methods.any_unwound && can_judge_chains(&recording->symbolizer);
  int64_t judged = 0, broken = 0;
  ARRAY_EACH (sample, trace->samples) {
    enum verdict verdict = has_callers[sample->event] ? verdicts[sample->stack] : NO_USER_CODE;
    judged += verdict != NO_USER_CODE;
    broken += verdict == MARKED || (judges_chains && is_broken_chain(verdict));
  }
  note_chain_ends(recording, methods.largest_copy);
  if (broken < FEWEST_BROKEN || (double)broken <= BROKEN_SHARE * (double)judged) return;
  if (judges_chains) mark_broken_chains(trace, verdicts);
  NOTE(&trace->notes, stacks_broken, broken,
       "%s of the programs' stacks stop short of their thread's start, so totals and callers are too low. "
       "Self "
       "times are right. %s",
       format_share((double)broken / (double)judged).text, advice_for(recording, &methods));
}
