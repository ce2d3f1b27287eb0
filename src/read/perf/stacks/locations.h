// Turning the addresses of samples into the trace's frames. Only one thread may do this.
#pragma once

#include "read/perf/recording.h"

// A cache of frames by address.
struct locations {
  struct location_entry *recent;
};

// Whose addresses these are: an address space, or one of these.
enum { CONTEXT_OF_NOBODY = NONE, CONTEXT_OF_GUEST_KERNEL = NONE - 1 };

struct place {
  uint32_t module;
  uint64_t address;
};

struct place perf_place_of(const struct perf_recording *recording, uint32_t context, uint64_t address,
                           uint64_t moment, struct validity *validity);

void locations_open(struct locations *locations);
uint32_t locations_frame(struct locations *locations, struct perf_recording *recording, enum cpu_mode mode,
                         uint64_t address, uint32_t space, uint64_t moment);
// Appends the sample's frames, innermost first: all that the record holds, or only the first.
// `space` is its process's. Returns false if the user part of its chain never arrived.
bool locations_add_chain(struct locations *locations, struct perf_recording *recording,
                         const struct perf_sample *sample, bool swapped, uint32_t space, uint64_t moment,
                         u32_array *out);
void locations_free(struct locations *locations);
