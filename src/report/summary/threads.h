// Telling the threads that a run waits for from those that wait for the run.
#pragma once

#include "base/sort.h"
#include "model/trace.h"

enum thread_role {
  THREAD_RESTS,   // it spends nearly all its time waiting
  THREAD_UNKNOWN, // nothing marks it either way
  THREAD_WORKS,   // it runs operators, launches or collectives
  THREAD_STEPS,
};

// By track. The caller frees it. `highest` receives the highest role of any thread.
uint8_t *find_thread_roles(const struct trace *trace, enum thread_role *highest);
// The slices in which a run waits for its input, with their starts as keys. The caller frees it.
sort_array find_data_loads(const struct trace *trace);
