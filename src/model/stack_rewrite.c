#include "model/stack_rewrite.h"

struct rewrite {
  struct stacks old;
  uint32_t *known;
  stack_rewriter *rewriter;
  void *context;
};

static void renew(struct rewrite *rewrite, uint32_t *stack) {
  if (*stack == NONE) return;
  if (rewrite->known[*stack] == NONE)
    rewrite->known[*stack] = rewrite->rewriter(rewrite->context, &rewrite->old, *stack);
  *stack = rewrite->known[*stack];
}

// Leaves the trace with none.
static struct stacks take_stacks(struct trace *trace) {
  struct stacks *stacks = &trace->stacks, old = {.list = stacks->list};
  memset(&stacks->list, 0, sizeof stacks->list);
  ARRAY_PREFAULT(stacks->list, old.list.count);
  index_free(&stacks->index);
  stacks->indexed = 0;
  return old;
}

void trace_rewrite_stacks(struct trace *trace, stack_rewriter *rewriter, void *context) {
  AUTO_FREE uint32_t *known = indexes_new(trace->stacks.list.count);
  struct rewrite rewrite = {take_stacks(trace), known, rewriter, context};
  ARRAY_EACH (sample, trace->samples) renew(&rewrite, &sample->stack);
  ARRAY_EACH (interval, trace->states) renew(&rewrite, &interval->stack);
  stacks_free(&rewrite.old);
}

static uint32_t renumbered(const uint32_t *known, uint32_t stack) {
  return stack == NONE ? NONE : known[stack];
}

// Stacks that differed still do, so none has to be searched for.
void trace_add_inlined_frames(struct trace *trace, const uint32_t *firsts, const uint32_t *runs) {
  struct stacks old = take_stacks(trace);
  AUTO_FREE uint32_t *known = NEW_TABLE(uint32_t, old.list.count);
  for (size_t id = 0; id < old.list.count; id++) {
    struct stack stack = old.list.items[id];
    known[id] = stacks_append(&trace->stacks, renumbered(known, stack.caller), stack.frame);
    for (uint32_t at = firsts[stack.frame]; at != NONE && runs[at] != NONE; at++)
      known[id] = stacks_append(&trace->stacks, known[id], runs[at]);
  }
  ARRAY_EACH (sample, trace->samples) sample->stack = renumbered(known, sample->stack);
  ARRAY_EACH (interval, trace->states) interval->stack = renumbered(known, interval->stack);
  stacks_free(&old);
}

uint32_t trace_add_incomplete_root(struct trace *trace) {
  struct frame root = {.function = strings_add_text(&trace->strings, INCOMPLETE_STACK), .module = NONE};
  return stacks_add_frame(&trace->stacks, root);
}
