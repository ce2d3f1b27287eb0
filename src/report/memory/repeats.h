// Where each turn of a program's loop begins among a pool's allocations.
#pragma once

#include "model/trace.h"

enum { FEWEST_REPEATS = 3 };

struct repeats {
  u32_array bounds; // the places of the rows that begin each, and the place after the last. Or empty
  bool are_steps;   // or else they follow from the allocations alone
};

// `rows` are the places of one pool's rows. Bounds are places among those. The caller frees them.
struct repeats find_repeats(const struct trace *trace, const u32_array *rows);
