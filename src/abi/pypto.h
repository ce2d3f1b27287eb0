// What PyPTO leaves in an Ascend device's memory, and the file in which the probe saves it. Everything is
// little endian. The buffers carry no version, so whoever reads them must be told the layout.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PYPTO_TASK_FILE "tilefwk_L1_prof_data.json"
#define PYPTO_ROUNDS_FILE_FORMAT "machine_trace_perf_data_%u.json"
#define PYPTO3_RECORD_FILES "chip_swimlane_records.json", "l2_swimlane_records.json", "l2_perf_records.json"

enum {
  PYPTO_TASK_LIMIT = 10000,  // of a core
  PYPTO_SYNC_LIMIT = 160000, // stamps in each of a core's two areas
  PYPTO_ROUND_LIMIT = 200,
  PYPTO_ROUNDS_PER_FILE = 50,
  PYPTO_SLOTS = 200, // stamps of one phase in one round, at most
  PYPTO_CORE_PHASES = 8,
  PYPTO_THREAD_PHASES = 13,
  PYPTO_CORE_LIMIT = 1024, // Sonde's own, far above any device
};

enum { PYPTO_CORE_UNSET = -1, PYPTO_CORE_VECTOR = 0, PYPTO_CORE_CUBE = 1 };
#define PYPTO_NO_STITCH UINT32_MAX

// The start of every core's buffer.
struct pypto_header {
  int16_t stopped, scheduler;
  int32_t core_type;
  int64_t task_count, round_count;
};

enum { PYPTO_SET, PYPTO_WAIT, PYPTO_SYNC_KINDS };

struct pypto_record {
  int16_t stitch, leaf;
  int32_t id;
  int64_t start, end; // an end of 0 marks an unfinished task
  uint64_t buffer_address;
  uint64_t sync_offset[PYPTO_SYNC_KINDS]; // from the start of the buffer
  int16_t sync_count[PYPTO_SYNC_KINDS];
};

enum { PYPTO_EARLY_RECORD_SIZE = 32 };

// One stamp in a round's list.
struct pypto_entry {
  uint64_t phase, stitch, time;
};

enum {
  PYPTO_ENTRY_LIMIT = PYPTO_CORE_PHASES * PYPTO_SLOTS,
  PYPTO_LIST_SIZE = 8 + PYPTO_ENTRY_LIMIT * sizeof(struct pypto_entry), // a count, then the entries
};

_Static_assert(sizeof(struct pypto_header) == 24 && sizeof(struct pypto_record) == 56 &&
                   PYPTO_LIST_SIZE == 38408,
               "these are copied from the device as they are");

// Offsets in a core's buffer.
struct pypto_layout {
  uint32_t id; // as in sonde/probe.h
  uint32_t tasks, sync_area[PYPTO_SYNC_KINDS];
  // Phases are either in one list for each round, or in three arrays indexed by round, phase and slot.
  uint32_t lists;
  uint32_t stamps, stitches, counts, slots;
  uint32_t threads, thread_round_size; // of the AICPU's trace
  // Release 0.2.0 has shorter records, no types or schedulers in its headers, and other names.
  bool is_early;
};

// NULL for an unknown one.
static inline const struct pypto_layout *pypto_layout_for(uint32_t id) {
  static const struct pypto_layout layouts[] = {
      {200, 198424, .stamps = 24, .stitches = 128024, .counts = 192024, .slots = 10, .threads = 7,
       .thread_round_size = 7496, .is_early = true},
      {202606,
       3846424,
       {4406424, 5686424},
       .stamps = 24,
       .stitches = 2560024,
       .counts = 3840024,
       .slots = 200,
       .threads = 6,
       .thread_round_size = 58512},
      {202608, 7681624, {8241624, 9521624}, .lists = 24, .threads = 6, .thread_round_size = 58512},
  };
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
    if (layouts[i].id == id) return &layouts[i];
  return NULL;
}

// A round of the AICPU's trace has one stamp for each thread and phase, and then, for each thread and each
// phase that repeats with the stitches, a count and its slots. Release 0.2.0 has all the slots first, and
// then a byte for each count.
enum {
  PYPTO_EARLY_THREAD_SLOTS = 20,
  PYPTO_EARLY_THREAD_COUNTS = 7448,
  PYPTO_REPEAT_SIZE = 1608,
  PYPTO_FIRST_REPEATED = 4,
  PYPTO_REPEATED_PHASES = 6,
  PYPTO_UNNUMBERED_PHASE = 6, // repeats, but its name takes no slot number
};

// Buffers are numbered as PyPTO allocates them: the cores, then the tasks that ran on the AICPU. The AICPU's
// trace is Sonde's addition to that numbering.
#define PYPTO_THREAD_BUFFER UINT32_MAX

struct pypto_shape {
  uint32_t layout;
  uint32_t cubes, vectors, usable_cubes;
  uint32_t threads, schedulers; // of the AICPU; no threads when it kept no trace
  uint32_t ticks_per_microsecond;
};

// The saved file: this header, and then `piece_count` pieces, each followed by its bytes.
#define PYPTO_RAW_MAGIC "SONDEPTO"
enum { PYPTO_RAW_VERSION = 1 };

struct pypto_raw_header {
  char magic[8];
  uint32_t version;
  struct pypto_shape shape;
  uint32_t piece_count;
};

struct pypto_raw_piece {
  uint32_t buffer, offset, size;
};
