// A range of time as a Perfetto trace.
#pragma once

#include "model/timeline.h"

// Gives an open file with no name. The timeline is only read.
bool window_trace_write(const struct timeline *timeline, int64_t from, int64_t until, int *descriptor,
                        struct error *error);
