// Dividing a device's gaps among the causes that the trace shows.
#pragma once

#include "report/device/gap_walk.h"
#include "report/device/stretches.h"

// One gap, as parts that follow one another: the host's, and then the rest with a stall taken out of it.
struct explanation {
  int64_t host_until; // the launch had not returned before this
  int64_t stalled;    // the device was in an op that only waits
  int64_t rest;
  enum rest_cause {
    REST_UNKNOWN,
    REST_LATENCY,   // fresh work was slow to start
    REST_DISPATCH,  // the brief gap between two kernels of a queue
    REST_MIGRATION, // the next work has no launch to wait for
    REST_LOST,      // work may have run whose record is missing
    REST_IN_GRAPH,  // the next work is part of a graph that was already launched
    REST_BACKLOG,   // work from before the recording may have been in the way
  } rest_cause;
};

// What explains gaps besides the launches.
struct evidence {
  const struct trace *trace;
  sort_array lost;      // launches whose work is missing, by start
  stretch_list *stalls; // by device
  size_t device_count;
  const struct device_activity *devices;
  string_id longest_stall; // the category with the most time
};

struct evidence evidence_gather(const struct trace *trace, const struct activity *activity);
struct explanation explain_gap(const struct evidence *evidence, const struct gap *gap);
void evidence_free(struct evidence *evidence);
