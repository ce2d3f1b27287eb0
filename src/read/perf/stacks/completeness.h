// Whether a recording's stacks reach the start of their threads.
#pragma once

#include "read/perf/recording.h"

// Notes how many do not, once their frames have names. Where frame pointers prove unreliable, it also puts
// the chains that they broke under INCOMPLETE_STACK, as unwinding does with its own.
void perf_judge_stacks(struct perf_recording *recording);
