// How far long work has come. Workers count; whoever draws a bar reads.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct progress {
  _Atomic uint64_t done, total;
};

static inline void progress_expect(struct progress *progress, uint64_t amount) {
  if (progress) atomic_fetch_add_explicit(&progress->total, amount, memory_order_relaxed);
}

static inline void progress_advance(struct progress *progress, uint64_t amount) {
  if (progress) atomic_fetch_add_explicit(&progress->done, amount, memory_order_relaxed);
}
