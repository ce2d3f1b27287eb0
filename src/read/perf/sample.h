// Decoding the fields of one record, which depend on the event that wrote it.
#pragma once

#include "read/perf/attrs.h"

struct perf_record {
  uint32_t type;
  uint16_t misc;
  struct span body;
};

// Samples come in runs: whole records that follow one another, headers and all. This takes the first, and is
// false where none begins.
static inline bool perf_run_next(struct span *run, bool swapped, struct perf_record *record) {
  if (run->size < RECORD_HEADER_SIZE) return false;
  struct cursor header = {run->data, run->data + RECORD_HEADER_SIZE, swapped};
  record->type = cursor_u32(&header);
  record->misc = cursor_u16(&header);
  size_t size = cursor_u16(&header);
  if (record->type != RECORD_SAMPLE || size < RECORD_HEADER_SIZE || size > run->size) return false;
  record->body = (struct span){run->data + RECORD_HEADER_SIZE, size - RECORD_HEADER_SIZE};
  *run = (struct span){run->data + size, run->size - size};
  return true;
}

struct perf_sample {
  const struct perf_attr *attr;
  enum cpu_mode mode;
  uint32_t pid, tid, cpu;
  uint64_t ip, time, period;
  struct span counters;  // the READ field, whole
  struct span chain;     // u64 entries, innermost first
  struct span branches;  // only when they hold a call stack
  struct span registers; // u64 values, only of a 64-bit task
  struct span stack;
  struct span user_state; // the fields of those two, whole
};

enum { BRANCH_ENTRY_SIZE = 24 };

// Whether it has user callers that only unwinding can give. The copy is empty if the stack was not in memory.
static inline bool perf_sample_has_copy(const struct perf_sample *sample) {
  return sample->stack.size || (sample->registers.size && sample->attr->flags & ATTR_NO_USER_CHAIN &&
                                sample->attr->sample_type & SAMPLE_STACK_USER);
}

// False when no event owns the record, or it is shorter than its fields.
bool perf_sample_decode(const struct perf_attrs *attrs, const struct perf_record *record, bool swapped,
                        struct perf_sample *sample);

// What ends the kernel's other records. The time is 0 when it is absent or perf made the record up.
struct perf_trailer {
  uint32_t pid, tid;
  uint64_t time;
  size_t size;
  const struct perf_attr *attr; // or NULL
};

struct perf_trailer perf_trailer_decode(const struct perf_attrs *attrs, const struct perf_record *record,
                                        bool swapped);

// Walks a READ field.
struct perf_counters {
  struct cursor cursor;
  uint64_t format, left;
};

struct perf_counters perf_counters_open(const struct perf_sample *sample, bool swapped);
bool perf_counters_next(struct perf_counters *counters, uint64_t *id, uint64_t *total);
