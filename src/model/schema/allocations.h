// The use of memory: blocks that were allocated in a pool, and released.
#pragma once

#include "model/schema/column.h"

// clang-format off

// A reader gives `bytes`, `total` or both. After trace_finish both are known, rows are in order of time, and
// a release has the site of its block.
#define ALLOCATION_COLUMNS(X) \
  X(int64_t, time, TIME, NEVER, "when it happened", .name = "time_ns") \
  X(int64_t, bytes, NUMBER, UNKNOWN, "the block's size; negative for a release") \
  X(int64_t, total, NUMBER, UNKNOWN, "what the pool held afterwards", .name = "live_bytes", .json_name = "total") \
  X(uint64_t, address, ADDRESS, 0, "the block's address") \
  X(string_id, pool, TEXT, 0, "its pool", .flags = TITLED) \
  X(string_id, site, TEXT, 0, "who allocated the block") \
  X(bool, release, FLAG, false, "or else an allocation", .flags = NOT_IN_SQL) \
  X(bool, leaked, FLAG, false, "1 if the input says that the block was never released") \
  X(bool, has_instant, FLAG, false, "the site is the operator around `instant`", .flags = FOR_FINISH | NOT_IN_SQL) \
  X(bool, summed, FLAG, false, "the total leaves out what was live before the recording", .flags = NOT_IN_SQL) \
  X(bool, guessed, FLAG, false, "1 if the sites that hold the pool's bytes afterwards rest on a guessed pairing") \
  X(bool, carried, FLAG, false, "it was live when the recording or a selected window began", .flags = NOT_IN_SQL) \
  X(uint32_t, instant, ROW(SLICES), NEVER, "its slice", ONLY_WITH(has_instant), .flags = FOR_FINISH | NOT_IN_SQL) \
  X(uint32_t, block, ROW(ALLOCATIONS), NONE, "shared by an allocation and its release", .name = "block_id", \
    .flags = WORKED_OUT) \
  X(string_id, module, TEXT, 0, "the class of the module that allocated the block", .needs = NEED_ORIGINS) \
  X(int64_t, reserved, AMOUNT, 0, "what the pool had taken from the system afterwards", .name = "reserved_bytes") \
  X(int64_t, refused, AMOUNT, 0, "the size of a request that failed, and so changed nothing", .name = "refused_bytes") \
  X(int64_t, device_free, AMOUNT, 0, "what the device had free then", .name = "device_free_bytes") \
  X(bool, untimed, FLAG, false, "the input gives its order, but no time", .flags = NOT_IN_SQL) \
  X(uint32_t, stack, ROW(STACKS), NONE, "where the block was allocated", .name = "stack_id", .needs = NEED_STACKS)
struct allocation { ALLOCATION_COLUMNS(AS_MEMBER) };

// clang-format on

enum leak_check {
  LEAKS_NOT_CHECKED, // the recording may have ended before the program did, so live blocks need not be leaks
  LEAKS_UNKNOWN,     // the input would have listed them, but it is cut short
  LEAKS_LISTED,      // they are the allocations marked `leaked`
};

extern const char *const leak_check_names[];
static inline const char *leak_check_name(enum leak_check check) { return leak_check_names[check]; }

static inline bool allocation_is_leak(const struct allocation *allocation) {
  return allocation->leaked && !allocation->carried;
}

static inline bool allocation_is_made(const struct allocation *row) {
  return !row->release && !row->carried && !row->refused;
}
