// Several traces on one clock, as writers take them.
#pragma once

#include "model/provenance.h"
#include "model/select/selection.h"
#include "model/trace.h"

struct timeline {
  ARRAY(struct trace) traces;
  ARRAY(struct provenance) provenances; // by trace
  int64_t wall_start;                   // Unix nanoseconds at time zero, or UNKNOWN
  bool narrowed;                        // by a selection
  note_list notes;
  ARRAY(struct trace) wholes; // after timeline_select, the traces that those above are views of
  struct selection selection; // if it is narrowed. Its lists are borrowed
};

// Takes the trace.
void timeline_add(struct timeline *timeline, struct trace *trace, struct provenance provenance);
// Rewrites every time in the traces so that zero is the earliest start, and makes each one's origin the start
// of its run. A trace that nothing ties to wall time is placed by a guess, with a note, and keeps no clock.
void timeline_align(struct timeline *timeline, unsigned threads);
// Puts views in place of the traces. It comes last, and once.
void timeline_select(struct timeline *timeline, const struct selection *selection);
struct extent timeline_extent(const struct timeline *timeline);
// What an export is to store for one of the timeline's traces.
struct provenance timeline_provenance(const struct timeline *timeline, const struct trace *trace);
void timeline_free(struct timeline *timeline);
