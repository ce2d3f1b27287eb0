// Call stacks, stored as a tree: a stack is its innermost frame and the stack of its caller. Equal stacks
// share one id, and a caller's id is always lower. A zeroed set is empty.
#pragma once

#include "base/keys.h"
#include "model/schema/samples.h"

struct stacks {
  ARRAY(struct module) modules;
  ARRAY(struct frame) frames;
  ARRAY(struct stack) list;
  struct keys place_keys, frame_keys;
  struct index index;
  uint32_t indexed; // how much of the list the index has caught up with
};

uint32_t stacks_add_module(struct stacks *stacks, struct module module);
// A reader may name a frame later, once it has read the symbols.
uint32_t stacks_add_frame(struct stacks *stacks, struct frame frame);
uint32_t stacks_add(struct stacks *stacks, uint32_t caller, uint32_t frame);
// For a stack that is known to be new, which saves the search.
static inline uint32_t stacks_append(struct stacks *stacks, uint32_t caller, uint32_t frame) {
  ARRAY_PUSH(stacks->list, (struct stack){caller, frame});
  return (uint32_t)stacks->list.count - 1;
}
// The stack with these frames, which are given innermost first.
uint32_t stacks_add_all(struct stacks *stacks, const uint32_t *frames, size_t count);
// Replaces `frames` with the stack's frames, innermost first.
void stacks_unfold(const struct stacks *stacks, uint32_t stack, u32_array *frames);
void stacks_free(struct stacks *stacks);

static inline const struct frame *stacks_top(const struct stacks *stacks, uint32_t stack) {
  return &stacks->frames.items[stacks->list.items[stack].frame];
}

// The tree from the top down. Entry `list.count` stands for the root above all stacks.
struct stack_children {
  uint32_t *first, *next; // NONE ends a list
};

struct stack_children stacks_children(const struct stacks *stacks);
void stack_children_free(struct stack_children *children);
