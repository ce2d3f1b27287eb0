// A metric's stacks, cut down to a size.
//
// A light stack keeps its heavy callers and its innermost frame, with one gap in place of what lies between.
// So main > a > b > c can become main > … > c, and self weights stay exact.
#pragma once

#include "write/profile/profile.h"

// A comparison has two sides, and anything else only the first.
struct weights {
  const struct metric *metrics;
  size_t sides;
  const int64_t *steps; // by side: what the page divides by
  bool count;           // in place of weights
};

struct boxes {
  struct keys
      list; // each is its caller's place plus one, or 0; and its frame, or NONE for a gap. Callers come first
  uint32_t *of_stack; // NONE for one with no weight of its own
  int64_t shortened;  // stacks
};

// `size` is about how many bytes of JSON they and their names may take.
struct boxes boxes_choose(const struct profile *profile, const struct weights *weights, size_t size);
void boxes_free(struct boxes *boxes);
