// The use of memory: blocks that were allocated in a pool, and released.
#pragma once

#include "base/intern.h"

struct allocation {
  int64_t time;
  int64_t bytes;    // negative for a release; UNKNOWN when the input gives only the total
  int64_t total;    // live in the pool afterwards, or UNKNOWN
  uint64_t address; // or 0
  string_id pool, site;
  bool release;
  bool leaked; // the input says that this block was never released
};

enum leak_check {
  LEAKS_NOT_CHECKED, // the recording may have ended before the program did, so live blocks need not be leaks
  LEAKS_UNKNOWN,     // the input would have listed them, but it is cut short
  LEAKS_LISTED,      // they are the allocations marked `leaked`
};
