// Turning the addresses of samples into places in modules, on a worker thread.
#pragma once

#include "read/perf/recording.h"

struct location_entry {
  uint64_t address;
  uint32_t context, location;
  struct validity validity;
};

// Numbers places (module, address in it) privately. A zeroed one is ready for use.
struct locations {
  struct keys places;
  struct location_entry *recent; // a cache by address
};

// Whose addresses these are: an address space, or one of these.
enum { CONTEXT_OF_NOBODY = NONE, CONTEXT_OF_GUEST_KERNEL = NONE - 1 };

struct place {
  uint32_t module;
  uint64_t address;
};

struct place perf_place_of(const struct perf_recording *recording, uint32_t context, uint64_t address,
                           uint64_t moment, struct validity *validity);

// Appends the sample's locations, innermost first: all that the record holds, or only the first.
// `space` is its process's. Returns false if the user part of its chain never arrived.
bool locations_add_chain(struct locations *locations, const struct perf_recording *recording,
                         const struct perf_sample *sample, bool swapped, uint32_t space, uint64_t moment,
                         u32_array *out);
void locations_free(struct locations *locations);

// unwinding.c
// Appends the trace's frames for the user stack that a sample holds a copy of. Only one thread may do this.
void perf_unwind(struct perf_recording *recording, const struct perf_sample *sample, uint32_t space,
                 uint64_t moment, u32_array *frames);
