// A map from a task's key and run to a row. Ids are mostly consecutive, so neighbours share a page, which
// makes this several times quicker than hashing each key. A zeroed one is empty.
#pragma once

#include "base/keys.h"

enum { DIRECTORY_PAGE = 16 };

struct directory {
  struct keys pages;
  u32_array rows;
};

// NONE when it is absent.
static inline uint32_t directory_find(const struct directory *directory, uint64_t key, uint32_t run) {
  size_t page = keys_find(&directory->pages, key / DIRECTORY_PAGE, run);
  return page == NONE ? NONE : directory->rows.items[page * DIRECTORY_PAGE + key % DIRECTORY_PAGE];
}

// Returns the row that it has, which is `row` if it had none.
static inline uint32_t directory_add(struct directory *directory, uint64_t key, uint32_t run, uint32_t row) {
  size_t page = keys_add(&directory->pages, key / DIRECTORY_PAGE, run);
  ARRAY_EXTEND(directory->rows, (page + 1) * DIRECTORY_PAGE, 0xFF);
  uint32_t *place = &directory->rows.items[page * DIRECTORY_PAGE + key % DIRECTORY_PAGE];
  if (*place == NONE) *place = row;
  return *place;
}

static inline void directory_free(struct directory *directory) {
  keys_free(&directory->pages);
  ARRAY_FREE(directory->rows);
}
