// Several traces on one clock, as writers take them.
#pragma once

#include "model/trace.h"

struct timeline {
  ARRAY(struct trace) traces;
  int64_t wall_start; // Unix nanoseconds at time zero, or UNKNOWN
  note_list notes;
};

// Rewrites every time in the traces so that zero is the earliest start. A trace that nothing ties to wall
// time is placed by a guess, with a note.
void timeline_align(struct timeline *timeline);
struct extent timeline_extent(const struct timeline *timeline);
void timeline_free(struct timeline *timeline);
