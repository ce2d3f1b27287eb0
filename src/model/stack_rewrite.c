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
    rewrite->known[*stack] = rewrite->rewriter(rewrite->context, &rewrite->old, *stack, rewrite->known);
  *stack = rewrite->known[*stack];
}

void trace_rewrite_stacks(struct trace *trace, stack_rewriter *rewriter, void *context) {
  struct stacks *stacks = &trace->stacks;
  AUTO_FREE uint32_t *known = indexes_new(stacks->list.count);
  struct rewrite rewrite = {{.list = stacks->list}, known, rewriter, context};
  memset(&stacks->list, 0, sizeof stacks->list);
  ARRAY_PREFAULT(stacks->list, rewrite.old.list.count);
  index_clear(&stacks->index);
  ARRAY_EACH (sample, trace->samples) renew(&rewrite, &sample->stack);
  ARRAY_EACH (interval, trace->states) renew(&rewrite, &interval->stack);
  stacks_free(&rewrite.old);
}

uint32_t trace_add_incomplete_root(struct trace *trace) {
  struct frame root = {.function = strings_add_text(&trace->strings, INCOMPLETE_STACK), .module = NONE};
  return stacks_add_frame(&trace->stacks, root);
}
