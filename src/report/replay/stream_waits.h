// The work on other queues that each piece waited for, as the trace states it or as its calls imply.
#pragma once

#include "report/replay/replay.h"

// In order of `key`, which is the row of the work that waited. `row` is what it waited for.
sort_array find_stream_waits(struct replay *replay, const struct replayed *input);
