#include "model/lanes.h"

// A binary heap with the least key on top.
struct entry {
  int64_t key;
  uint32_t lane;
};

typedef ARRAY(struct entry) heap;

static void heap_push(heap *entries, struct entry entry) {
  ARRAY_PUSH(*entries, entry);
  size_t at = entries->count - 1;
  for (; at && entries->items[(at - 1) / 2].key > entry.key; at = (at - 1) / 2)
    entries->items[at] = entries->items[(at - 1) / 2];
  entries->items[at] = entry;
}

static uint32_t heap_pop(heap *entries) {
  uint32_t top = entries->items[0].lane;
  struct entry last = entries->items[--entries->count];
  size_t at = 0;
  for (size_t child; (child = 2 * at + 1) < entries->count; at = child) {
    child += child + 1 < entries->count && entries->items[child + 1].key < entries->items[child].key;
    if (entries->items[child].key >= last.key) break;
    entries->items[at] = entries->items[child];
  }
  entries->items[at] = last;
  return top;
}

struct layout {
  ARRAY(i64_array) open; // by lane: the ends of its open slices, outermost first
  heap busy;             // lanes by the end of their outermost slice
  heap idle;             // lanes by number
};

// Only inside an open slice, so that a lane's outermost end never changes while it is busy.
static bool fits_inside(i64_array *open, const struct slice *slice) {
  while (open->count && ARRAY_LAST(*open) <= slice->start) open->count--;
  return open->count && open->count < LANE_DEPTH_LIMIT && ARRAY_LAST(*open) >= slice_end(slice);
}

static uint32_t take_idle_lane(struct layout *layout, const struct slice *slice) {
  while (layout->busy.count && layout->busy.items[0].key <= slice->start) {
    uint32_t lane = heap_pop(&layout->busy);
    heap_push(&layout->idle, (struct entry){lane, lane});
  }
  uint32_t lane = layout->idle.count ? heap_pop(&layout->idle) : (uint32_t)layout->open.count;
  ARRAY_EXTEND(layout->open, (size_t)lane + 1, 0);
  layout->open.items[lane].count = 0;
  heap_push(&layout->busy, (struct entry){slice_end(slice), lane});
  return lane;
}

uint32_t lanes_assign(const struct trace *trace, const struct track *track, uint32_t *lanes) {
  struct layout layout = {0};
  for (uint32_t position = track->first; position < track->first + track->count; position++) {
    uint32_t id = trace->order.items[position];
    const struct slice *slice = &trace->slices.items[id];
    // A hidden slice passes its parent's lane on to its children.
    uint32_t lane = lanes[id] = slice->parent == NONE ? NONE : lanes[slice->parent];
    if (!slice_is_shown(slice)) continue;
    if (lane >= layout.open.count || !fits_inside(&layout.open.items[lane], slice))
      lane = lanes[id] = take_idle_lane(&layout, slice);
    ARRAY_PUSH(layout.open.items[lane], slice_end(slice));
  }
  uint32_t count = (uint32_t)layout.open.count;
  ARRAY_EACH (open, layout.open) ARRAY_FREE(*open);
  ARRAY_FREE(layout.open);
  ARRAY_FREE(layout.busy);
  ARRAY_FREE(layout.idle);
  return count;
}
