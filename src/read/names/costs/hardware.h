// What devices can do at best, by their data sheets.
#pragma once

#include "model/trace.h"

// What a profiler says of a GPU. Any of it may be 0 or empty.
struct gpu_description {
  struct span model;
  int64_t major, minor, units, memory;
};

// The name of its row in the table, or NULL.
const char *hardware_identify(const struct gpu_description *gpu);

// What the user gave, or 0.
struct stated_peaks {
  int64_t flops, bandwidth; // per second
};

// Gives each group the best peaks that are known: the user's, the table's, or else the input's own. The
// user's go to processes where the trace has no device work.
void hardware_set_peaks(struct trace *trace, struct stated_peaks stated);
// FLOP/s for such work, or 0 if that is unknown.
int64_t hardware_peak_flops(const struct group *group, const struct facts *facts);

// The least nanoseconds for its FLOPs, and for its bytes. Negative where a figure or its peak is unknown.
struct ideal_time {
  double compute, memory;
};

struct ideal_time hardware_ideal_time(const struct group *group, const struct facts *facts);

// Whether a piece of work's figures say what its call had to do. A copy's own bytes do not: they may cross a
// bus.
static inline bool work_has_cost(const struct facts *facts, enum slice_class class) {
  return class != CLASS_COMMUNICATION && (facts->flops != UNKNOWN || facts->continues_call ||
                                          (facts->bytes != UNKNOWN && class != CLASS_MEMORY));
}
