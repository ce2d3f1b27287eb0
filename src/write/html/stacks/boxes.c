#include "write/html/stacks/boxes.h"

#include "base/numbers.h"
#include "base/sort.h"
#include "write/html/values.h"

enum { BOX_BYTES = 14, FRAME_BYTES = 14, NAME_BYTES = 14 };
// An innermost frame is worth keeping when it is this many times lighter than a whole stack that is.
enum { INNERMOST_FAVOUR = 64 };

struct pruner {
  const struct profile *profile;
  int64_t *selves, *totals; // by stack
  int64_t *frame_selves;
};

static void weigh(struct pruner *pruner, const struct weights *weights) {
  const struct stacks *stacks = &pruner->profile->stacks;
  for (size_t id = stacks->list.count; id-- > 0;) {
    const struct stack *stack = &stacks->list.items[id];
    int64_t self = 0;
    for (size_t side = 0; side < weights->sides; side++) {
      int64_t own = metric_value(&weights->metrics[side], id, weights->count), steps = weights->steps[side];
      self = MAX(self, own / steps + (own % steps > 0));
    }
    pruner->selves[id] = self;
    pruner->frame_selves[stack->frame] = saturating_add(pruner->frame_selves[stack->frame], self);
    pruner->totals[id] = saturating_add(pruner->totals[id], self);
    if (stack->caller != NONE)
      pruner->totals[stack->caller] = saturating_add(pruner->totals[stack->caller], pruner->totals[id]);
  }
}

// Stacks that weigh over `least` stay whole.
static struct boxes prune(const struct pruner *pruner, int64_t least) {
  const struct stacks *stacks = &pruner->profile->stacks;
  struct boxes boxes = {.of_stack = indexes_new(stacks->list.count)};
  AUTO_FREE uint32_t *heavy = NEW(uint32_t, stacks->list.count); // the box of the nearest, plus one
  for (size_t id = 0; id < stacks->list.count; id++) {
    const struct stack *stack = &stacks->list.items[id];
    uint32_t caller = heavy[id] = stack->caller == NONE ? 0 : heavy[stack->caller];
    if (pruner->totals[id] > least) heavy[id] = keys_add(&boxes.list, caller, stack->frame) + 1;
    if (!pruner->selves[id]) continue;
    boxes.of_stack[id] = heavy[id] - 1;
    if (pruner->totals[id] > least) continue;
    bool is_named = pruner->frame_selves[stack->frame] > least / INNERMOST_FAVOUR;
    if (!is_named || (stack->caller != NONE && pruner->totals[stack->caller] <= least)) {
      caller = keys_add(&boxes.list, caller, NONE) + 1;
      boxes.shortened++;
    }
    boxes.of_stack[id] = is_named ? keys_add(&boxes.list, caller, stack->frame) : caller - 1;
  }
  return boxes;
}

static size_t size_of(const struct profile *profile, const struct boxes *boxes) {
  AUTO_FREE bool *has_frame = NEW(bool, profile->stacks.frames.count),
                 *has_text = NEW(bool, strings_count(&profile->strings));
  size_t size = BOX_BYTES * boxes->list.list.count;
  ARRAY_EACH (box, boxes->list.list) {
    if (box->b == NONE || has_frame[box->b]) continue;
    has_frame[box->b] = true;
    size += FRAME_BYTES;
    const string_id texts[] = {profile->stacks.frames.items[box->b].function,
                               profile->stacks.frames.items[box->b].file};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
      size_t length = strings_span(&profile->strings, texts[i]).size;
      if (!has_text[texts[i]])
        size += NAME_BYTES + MIN(length, PAGE_NAME_LIMIT) + MIN(length, PAGE_LABEL_LIMIT) / 2;
      has_text[texts[i]] = true;
    }
  }
  return size;
}

// The weight that at most `count` stacks exceed.
static int64_t weight_of_place(const struct pruner *pruner, size_t count) {
  AUTO_FREE sort_array order = {0};
  for (size_t id = 0; id < pruner->profile->stacks.list.count; id++)
    if (pruner->totals[id]) ARRAY_PUSH(order, (struct sort_item){-pruner->totals[id]});
  if (order.count <= count) return 0;
  sort_items(order.items, order.count);
  return -order.items[count].key;
}

struct boxes boxes_choose(const struct profile *profile, const struct weights *weights, size_t size) {
  AUTO_FREE int64_t *selves = NEW(int64_t, profile->stacks.list.count),
                    *totals = NEW(int64_t, profile->stacks.list.count),
                    *frame_selves = NEW(int64_t, profile->stacks.frames.count);
  struct pruner pruner = {profile, selves, totals, frame_selves};
  weigh(&pruner, weights);
  for (size_t whole = size / BOX_BYTES;; whole /= 2) {
    int64_t least = weight_of_place(&pruner, whole);
    struct boxes boxes = prune(&pruner, least);
    if (size_of(profile, &boxes) <= size) return boxes;
    boxes_free(&boxes);
    // Many names that each weigh little can be too large by themselves.
    if (whole < size / BOX_BYTES / 16)
      for (size_t frame = 0; frame < profile->stacks.frames.count; frame++)
        if (frame_selves[frame] <= least) frame_selves[frame] = 0;
    if (!whole) return prune(&pruner, INT64_MAX);
  }
}

void boxes_free(struct boxes *boxes) {
  keys_free(&boxes->list);
  free(boxes->of_stack);
}
