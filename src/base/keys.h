// Numbers pairs of integers 0, 1, 2, ... in order of first appearance. With an array beside it, a hash map.
// A zeroed one is empty.
#pragma once

#include "base/hash.h"
#include "base/index.h"

struct key {
  uint64_t a, b;
};

struct keys {
  ARRAY(struct key) list;
  struct index index;
};

static inline uint32_t keys_search(const struct keys *keys, struct index_probe *probe, struct key key) {
  for (uint32_t row; index_next(probe, &row);)
    if (keys->list.items[row].a == key.a && keys->list.items[row].b == key.b) return row;
  return NONE;
}

// NONE when the pair is absent.
static inline uint32_t keys_find(const struct keys *keys, uint64_t a, uint64_t b) {
  struct index_probe probe = index_probe(&keys->index, hash_pair(a, b));
  return keys_search(keys, &probe, (struct key){a, b});
}

// A pair is new when its number equals the count before the call.
static inline uint32_t keys_add(struct keys *keys, uint64_t a, uint64_t b) {
  struct index_probe probe = index_probe(&keys->index, hash_pair(a, b));
  uint32_t row = keys_search(keys, &probe, (struct key){a, b});
  if (row != NONE) return row;
  row = (uint32_t)keys->list.count;
  ARRAY_PUSH(keys->list, (struct key){a, b});
  index_insert(&keys->index, &probe, row);
  return row;
}

static inline void keys_clear(struct keys *keys) {
  keys->list.count = 0;
  index_clear(&keys->index);
}

static inline void keys_free(struct keys *keys) {
  ARRAY_FREE(keys->list);
  index_free(&keys->index);
}
