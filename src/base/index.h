// A hash index over rows that live in the caller's own array. A zeroed one is empty.
//
//   struct index_probe probe = index_probe(&index, hash);
//   for (uint32_t row; index_next(&probe, &row);)
//     if (matches(row)) return row;
//   index_insert(&index, &probe, new_row);
#pragma once

#include "base/array.h"

struct index_slot {
  uint32_t hash;
  uint32_t row_plus_one; // 0 in a free slot
};

struct index {
  struct index_slot *slots;
  uint32_t mask, count;
};

struct index_probe {
  const struct index_slot *slots;
  uint32_t mask, hash, position;
};

void index_reserve(struct index *index, size_t rows);
void index_clear(struct index *index);
void index_free(struct index *index);

static inline struct index_probe index_probe(const struct index *index, uint64_t hash) {
  static const struct index_slot no_slots[1];
  return (struct index_probe){index->slots ? index->slots : no_slots, index->mask, (uint32_t)hash,
                              (uint32_t)hash & index->mask};
}

// The next row with the probe's hash.
static inline bool index_next(struct index_probe *probe, uint32_t *row) {
  for (;;) {
    struct index_slot slot = probe->slots[probe->position];
    if (!slot.row_plus_one) return false;
    probe->position = (probe->position + 1) & probe->mask;
    if (slot.hash == probe->hash) {
      *row = slot.row_plus_one - 1;
      return true;
    }
  }
}

static inline void index_place(struct index *index, struct index_slot slot, uint32_t position) {
  while (index->slots[position].row_plus_one) position = (position + 1) & index->mask;
  index->slots[position] = slot;
}

// Adds a row under the hash of a probe that found nothing.
static inline void index_insert(struct index *index, const struct index_probe *probe, uint32_t row) {
  uint32_t position = probe->position;
  if (index->count++ >= index->mask - index->mask / 4) {
    index_reserve(index, index->count);
    position = probe->hash & index->mask;
  }
  index_place(index, (struct index_slot){probe->hash, row + 1}, position);
}
