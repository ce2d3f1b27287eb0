// Remembering the stack of a call chain by its fingerprint, so that a repeated chain costs one lookup and its
// addresses need no placing at all.
//
// A match is on at least 95 bits, and is trusted without comparing the chains: two that differ are far less
// likely to share them than memory is to fail.
#pragma once

#include "read/perf/sample.h"

struct fingerprints {
  struct key whole, callers; // with and without the sample's own address
};

// The last chain and its hash, since neighbouring samples often differ only in their own address. Zeroed at
// first, and valid while that chain's bytes are.
struct last_chain {
  struct span words;
  struct key hash;
};

// `surroundings` must differ whenever equal addresses could mean different places.
struct fingerprints perf_fingerprints(const struct perf_sample *sample, bool swapped, bool with_callers,
                                      struct key surroundings, struct last_chain *last);

// A list of the trace's frames has one too, built from zero and MARK_STEP frames at a time.
enum { MARK_STEP = 4 };
struct key fingerprint_with_frames(struct key key, const uint32_t *frames);

struct known_stack {
  uint64_t a;
  uint32_t b; // odd, so that a zeroed entry matches nothing
  uint32_t stack;
};

// A cache: a newer entry replaces an older one.
struct known_stacks {
  struct known_stack *entries;
  size_t mask;
};

void known_stacks_open(struct known_stacks *known, size_t sample_count);

static inline struct known_stack *known_stacks_entry(const struct known_stacks *known, struct key key) {
  return &known->entries[key.b >> 32 & known->mask];
}

static inline bool known_stacks_find(const struct known_stacks *known, struct key key, uint32_t *stack) {
  const struct known_stack *entry = known_stacks_entry(known, key);
  bool found = entry->a == key.a && entry->b == ((uint32_t)key.b | 1);
  if (found) *stack = entry->stack;
  return found;
}

static inline void known_stacks_add(struct known_stacks *known, struct key key, uint32_t stack) {
  *known_stacks_entry(known, key) = (struct known_stack){key.a, (uint32_t)key.b | 1, stack};
}
