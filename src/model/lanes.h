// Spreading a track's slices over lanes in which they nest properly, which is all that viewers can show.
#pragma once

#include "model/trace.h"

// Viewers stop making sense of depths beyond 254, so deeper slices go to a further lane.
enum { LANE_DEPTH_LIMIT = 250 };

// Sets `lanes[slice]` for each shown slice of the track, and returns how many lanes that took. Taken in the
// trace's `order`, each slice of a lane starts at or after the end of every earlier one that does not contain
// it. No slice has an earlier lane than its parent.
uint32_t lanes_assign(const struct trace *trace, const struct track *track, uint32_t *lanes);

// The same, one slice at a time. A zeroed layout is empty.
struct lane_layout {
  ARRAY(i64_array) open; // by lane: the ends of its open slices, outermost first
  // A binary tree, from index 1. Leaf `leaves + lane` has the time from which that lane is idle, and each
  // other node the earlier of its two.
  int64_t *idle_from;
  size_t leaves;
};

struct lane_place {
  uint32_t lane, depth;
};

// Takes all of one track's slices, in the trace's `order`. A hidden one gets the lane NONE.
struct lane_place lanes_add(struct lane_layout *layout, const struct trace *trace, uint32_t id,
                            uint32_t *lanes);
void lanes_free(struct lane_layout *layout);
