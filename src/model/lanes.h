// Spreading a track's slices over lanes in which they nest properly, which is all that viewers can show.
#pragma once

#include "model/trace.h"

// Viewers stop making sense of depths beyond 254, so deeper slices go to a further lane.
enum { LANE_DEPTH_LIMIT = 250 };

// Sets `lanes[slice]` for each shown slice of the track, and returns how many lanes that took. Taken in the
// trace's `order`, each slice of a lane starts at or after the end of every earlier one that does not contain
// it. No slice has an earlier lane than its parent.
uint32_t lanes_assign(const struct trace *trace, const struct track *track, uint32_t *lanes);
