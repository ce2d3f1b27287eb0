// Replacing all of a trace's stacks, while it is being read. Frames stay as they are, and more may be added.
#pragma once

#include "model/trace.h"

// Gives the new stack for an old one, by adding to the trace's. `old` has the list of stacks alone.
typedef uint32_t stack_rewriter(void *context, const struct stacks *old, uint32_t stack);

// Asks once for each stack that a sample or a thread's state has.
void trace_rewrite_stacks(struct trace *trace, stack_rewriter *rewrite, void *context);
// Puts inlined frames below each frame that has any. `runs` has them outermost first, and NONE after each
// frame's. `firsts` says where each frame's begin, or NONE.
void trace_add_inlined_frames(struct trace *trace, const uint32_t *firsts, const uint32_t *runs);
// The frame INCOMPLETE_STACK.
uint32_t trace_add_incomplete_root(struct trace *trace);
