// Measures, drawn for viewers that know only time: end to end, with one cycle where a nanosecond would be.
#pragma once

#include "model/timeline.h"

// Fills an empty trace with the layout of all the timeline's measures. It begins after everything that has a
// real time, so that nothing seems to happen beside it. Only writers may see this trace.
void cycle_layout_build(struct trace *layout, const struct timeline *timeline, note_list *notes);
