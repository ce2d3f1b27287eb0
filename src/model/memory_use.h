// What a finished trace's allocations add up to, for each pool and for each holder within a pool.
#pragma once

#include "model/trace.h"

struct memory_use {
  string_id pool, site;   // a pool's bytes that no known site holds are under the empty site
  int64_t peak, peak_at;  // the first time at the peak; UNKNOWN if it never held anything, or has no times
  int64_t at_pool_peak;   // bytes held then
  int64_t blocks_at_peak; // of the pool
  int64_t live, blocks;   // at the end
  int64_t allocations, frees, allocated;
  int64_t leaks, leaked;
  int64_t at_failure;   // bytes held when the pool last refused a request, or UNKNOWN
  int64_t reserved;     // a pool's greatest, or UNKNOWN
  int64_t unused;       // of that, before the request that last raised it. UNKNOWN if none did
  bool guessed, summed; // as in struct allocation, at the pool's peak
};

typedef ARRAY(struct memory_use) memory_use_list;

// Says who holds a row's block, as a number that takes the site's place. 0 is nobody known.
struct holders {
  uint32_t (*of)(const struct holders *holders, const struct allocation *row);
  const struct trace *trace;
  void *context;
};

// All are in order of first appearance. The caller frees the list.
memory_use_list memory_use_by_pool(const struct trace *trace);
memory_use_list memory_use_by_site(const struct trace *trace);
memory_use_list memory_use_by(const struct holders *holders);
