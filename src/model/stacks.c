#include "model/stacks.h"

uint32_t stacks_add_module(struct stacks *stacks, struct module module) {
  ARRAY_PUSH(stacks->modules, module);
  return (uint32_t)stacks->modules.count - 1;
}

uint32_t stacks_add_frame(struct stacks *stacks, struct frame frame) {
  uint32_t place = keys_add(&stacks->place_keys, (uint64_t)frame.function << 32 | frame.file,
                            (uint64_t)frame.line << 1 | frame.inlined);
  uint32_t id = keys_add(&stacks->frame_keys, frame.address, (uint64_t)frame.module << 32 | place);
  if (id == stacks->frames.count) ARRAY_PUSH(stacks->frames, frame);
  return id;
}

static inline bool is_stack(const struct stacks *stacks, uint32_t id, uint32_t caller, uint32_t frame) {
  return stacks->list.items[id].caller == caller && stacks->list.items[id].frame == frame;
}

static void index_appended(struct stacks *stacks) {
  for (uint32_t id = stacks->indexed; id < stacks->list.count; id++) {
    struct stack stack = stacks->list.items[id];
    struct index_probe probe = index_probe(&stacks->index, hash_pair(stack.caller, stack.frame));
    if (stack.caller + 1 != id) index_insert(&stacks->index, &probe, id);
  }
  stacks->indexed = (uint32_t)stacks->list.count;
}

// New stacks come in runs, each the callee of the one before. Those are found by looking there, and stay out
// of the index, which keeps it small and most lookups within one cache line.
uint32_t stacks_add(struct stacks *stacks, uint32_t caller, uint32_t frame) {
  uint32_t next = caller + 1, id = (uint32_t)stacks->list.count;
  if (next < id && is_stack(stacks, next, caller, frame)) return next;
  if (stacks->indexed < id) index_appended(stacks);
  if (next != id) {
    struct index_probe probe = index_probe(&stacks->index, hash_pair(caller, frame));
    for (uint32_t known; index_next(&probe, &known);)
      if (is_stack(stacks, known, caller, frame)) return known;
    index_insert(&stacks->index, &probe, id);
  }
  stacks->indexed++;
  return stacks_append(stacks, caller, frame);
}

uint32_t stacks_add_all(struct stacks *stacks, const uint32_t *frames, size_t count) {
  uint32_t stack = NONE;
  while (count) stack = stacks_add(stacks, stack, frames[--count]);
  return stack;
}

void stacks_unfold(const struct stacks *stacks, uint32_t stack, u32_array *frames) {
  frames->count = 0;
  for (; stack != NONE; stack = stacks->list.items[stack].caller)
    ARRAY_PUSH(*frames, stacks->list.items[stack].frame);
}

void stacks_free(struct stacks *stacks) {
  ARRAY_FREE(stacks->modules);
  ARRAY_FREE(stacks->frames);
  ARRAY_FREE(stacks->list);
  keys_free(&stacks->place_keys);
  keys_free(&stacks->frame_keys);
  index_free(&stacks->index);
}

struct stack_children stacks_children(const struct stacks *stacks) {
  size_t root = stacks->list.count;
  struct stack_children children = {indexes_new(root + 1), indexes_new(root + 1)};
  for (size_t stack = root; stack-- > 0;) {
    size_t caller = MIN(stacks->list.items[stack].caller, root);
    children.next[stack] = children.first[caller];
    children.first[caller] = (uint32_t)stack;
  }
  return children;
}

void stack_children_free(struct stack_children *children) {
  free(children->first);
  free(children->next);
}
