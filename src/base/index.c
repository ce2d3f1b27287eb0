#include "base/index.h"

void index_reserve(struct index *index, size_t rows) {
  struct index old = *index;
  while (rows > index->mask - index->mask / 4) {
    if (index->mask == UINT32_MAX) memory_exhausted();
    index->mask = MAX(index->mask * 2 + 1, 15);
  }
  if (index->mask == old.mask) return;
  index->slots = NEW_TABLE(struct index_slot, (size_t)index->mask + 1);
  for (size_t i = 0; old.slots && i <= old.mask; i++)
    if (old.slots[i].row_plus_one) index_place(index, old.slots[i], old.slots[i].hash & index->mask);
  free(old.slots);
}

void index_clear(struct index *index) {
  if (index->count) memset(index->slots, 0, ((size_t)index->mask + 1) * sizeof *index->slots);
  index->count = 0;
}

void index_free(struct index *index) {
  free(index->slots);
  *index = (struct index){0};
}
