// A stable sort of row numbers by an integer key, quick on input that is already in long sorted runs.
#pragma once

#include "base/array.h"

// Rows are ordered by `key`, then by `tie`, then as they came.
struct sort_item {
  int64_t key;
  uint32_t tie;
  uint32_t row;
};

typedef ARRAY(struct sort_item) sort_array;

void sort_items(struct sort_item *items, size_t count);
