#include "model/lanes.h"

struct layout {
  ARRAY(i64_array) open; // by lane: the ends of its open slices, outermost first
  // A binary tree, from index 1. Leaf `leaves + lane` has the time from which that lane is idle, and each other
  // node the earlier of its two. There is always a leaf for one more lane.
  int64_t *idle_from;
  size_t leaves;
};

static void set_idle_from(struct layout *layout, size_t lane, int64_t time) {
  int64_t *tree = layout->idle_from;
  size_t at = layout->leaves + lane;
  for (tree[at] = time; at > 1; at /= 2) tree[at / 2] = MIN(tree[at], tree[at ^ 1]);
}

static void grow_tree(struct layout *layout) {
  AUTO_FREE int64_t *old = layout->idle_from;
  size_t old_leaves = layout->leaves, leaves = layout->leaves = MAX(2 * old_leaves, 1);
  int64_t *tree = layout->idle_from = NEW(int64_t, 2 * leaves);
  for (size_t lane = 0; lane < leaves; lane++)
    tree[leaves + lane] = lane < old_leaves ? old[old_leaves + lane] : INT64_MIN;
  for (size_t at = leaves - 1; at; at--) tree[at] = MIN(tree[2 * at], tree[2 * at + 1]);
}

// The first from `least` on.
static size_t first_idle_lane(const struct layout *layout, size_t least, int64_t time) {
  size_t at = layout->leaves + least;
  for (; layout->idle_from[at] > time; at++)
    while (at % 2) at /= 2;
  while (at < layout->leaves) at = 2 * at + (layout->idle_from[2 * at] > time);
  return at - layout->leaves;
}

// Only inside an open slice, so that a lane's outermost end never changes while it is busy.
static bool fits_inside(i64_array *open, const struct slice *slice) {
  while (open->count && ARRAY_LAST(*open) <= slice->start) open->count--;
  return open->count && open->count < LANE_DEPTH_LIMIT && ARRAY_LAST(*open) >= slice_end(slice);
}

static uint32_t take_idle_lane(struct layout *layout, uint32_t least, const struct slice *slice) {
  if (layout->open.count == layout->leaves) grow_tree(layout);
  size_t lane = first_idle_lane(layout, least, slice->start);
  ARRAY_EXTEND(layout->open, lane + 1, 0);
  layout->open.items[lane].count = 0;
  set_idle_from(layout, lane, slice_end(slice));
  return (uint32_t)lane;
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
      lane = lanes[id] = take_idle_lane(&layout, lane == NONE ? 0 : lane, slice);
    ARRAY_PUSH(layout.open.items[lane], slice_end(slice));
  }
  uint32_t count = (uint32_t)layout.open.count;
  ARRAY_EACH (open, layout.open) ARRAY_FREE(*open);
  ARRAY_FREE(layout.open);
  free(layout.idle_from);
  return count;
}
