// Buffered reading at any offset of a blob. Reads use pread, since mapped pages would count as memory.
#pragma once

#include "wire/stream.h"

struct window {
  struct blob blob;
  size_t step; // how much to read at a time
  uint64_t offset;
  buffer bytes;
  int failure; // errno of the first read that failed
};

struct span window_move(struct window *window, uint64_t offset, uint64_t size);

// `size` bytes at `offset`, or as many as exist. Valid until the next call.
static inline struct span window_get(struct window *window, uint64_t offset, uint64_t size) {
  uint64_t inside = offset - window->offset;
  if (offset >= window->offset && inside < window->bytes.count && size <= window->bytes.count - inside)
    return (struct span){window->bytes.items + inside, size};
  return window_move(window, offset, size);
}

// Frees the buffer, and fails if any read did. The window can be used again.
bool window_finish(struct window *window, struct error *error);
