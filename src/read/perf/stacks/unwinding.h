// Unwinding the stack copies of --call-graph dwarf.
#pragma once

#include "read/perf/stacks/locations.h"

struct unwound_frame {
  uint64_t address; // as a call chain has it: the first is exact, and the others lie just after theirs
  struct place place;
};

// A zeroed one is ready for use, and can be used again.
struct unwound {
  ARRAY(struct unwound_frame) frames; // innermost first
  uint8_t chain_end;                  // 0 if they reach the thread's start, or why not
  struct unwind_state state;          // at the last of them
  bool lacked_files;                  // for any sample so far
};

void perf_unwind(struct perf_recording *recording, const struct perf_sample *sample, uint32_t space,
                 uint64_t moment, struct unwound *unwound);

// Sonde leaves the size of the copies in an event that it has unwound.
static inline bool perf_attr_was_unwound(const struct perf_recording *recording,
                                         const struct perf_attr *attr) {
  return attr->stack_size && !(attr->sample_type & SAMPLE_STACK_USER) && !recording->from_simpleperf;
}

// As above, for a sample that was unwound when it was stored.
static inline uint8_t perf_chain_end(const struct perf_recording *recording,
                                     const struct perf_sample *sample) {
  if (!perf_attr_was_unwound(recording, sample->attr) || !sample->chain.size) return 0;
  uint64_t last = load_u64(sample->chain.data + sample->chain.size - 8);
  return last <= CHAIN_NO_RULE ? (uint8_t)last : 0;
}
