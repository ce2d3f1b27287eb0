// Binary search.
#pragma once

#include <stddef.h>

// How many of the rows 0 to count - 1 pass `test`, an expression of the row number `row`. Those that pass
// must all come first.
#define COUNT_LEADING(row, count, test)                                                                      \
  ({                                                                                                         \
    size_t low_ = 0, high_ = (count);                                                                        \
    while (low_ < high_) {                                                                                   \
      size_t row = low_ + (high_ - low_) / 2;                                                                \
      if (test)                                                                                              \
        low_ = (row) + 1;                                                                                    \
      else                                                                                                   \
        high_ = (row);                                                                                       \
    }                                                                                                        \
    low_;                                                                                                    \
  })
