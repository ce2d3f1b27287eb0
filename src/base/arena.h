// Many small allocations that never move and are freed together. A zeroed arena is empty.
#pragma once

#include "base/span.h"

struct arena {
  struct arena_block *newest;
  size_t used, size; // of the newest block
};

// Uninitialised, and aligned to 8 bytes.
void *arena_allocate(struct arena *arena, size_t size);
// The copy ends in NUL.
struct span arena_copy(struct arena *arena, struct span span);
void arena_free(struct arena *arena);
