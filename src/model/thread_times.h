// How each thread spent its life, and how much it matters to the program's progress.
//
// Most waiting is that of idle pools, and of threads that join others. Those do their little work as they
// start and as they end. So a thread's activity is the time that it ran between its first real wait and its
// last, plus a hundredth of the rest. A wait is real if it lasts at least a tenth of that thread's mean.
#pragma once

#include "model/trace.h"

struct thread_times {
  int64_t in_state[STATE_COUNT], lifetime;
  int64_t waits;
  double running_share, activity_share; // of all threads'
};

// By track. The caller frees it.
struct thread_times *thread_times_of(const struct trace *trace);
