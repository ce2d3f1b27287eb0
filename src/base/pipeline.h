// Ordered parallel work: jobs are filled in order, worked on at once, and committed in order again, so the
// result does not depend on the number of threads.
//
// A job is `job_size` bytes, zeroed at first and reused for later blocks, so it can keep buffers and caches.
// Only one thread touches a job at a time. One `fill` and one `commit` may run at the same moment.
#pragma once

#include <stddef.h>

#include "base/error.h"

enum pipeline_fill { PIPELINE_FILLED, PIPELINE_END, PIPELINE_FAILED };

struct pipeline {
  void *context;
  size_t job_size;
  enum pipeline_fill (*fill)(void *context, void *job, struct error *error);
  void (*work)(void *context, void *job); // optional
  bool (*commit)(void *context, void *job, struct error *error);
  // Called once for every job, used or not.
  void (*release)(void *job); // optional
};

// Stops at the first failure in job order, and reports that one.
bool pipeline_run(const struct pipeline *pipeline, unsigned threads, struct error *error);
