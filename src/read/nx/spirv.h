// The names that a graph's SPIR-V gives its operators. A zeroed set is empty.
#pragma once

#include "base/intern.h"
#include "base/keys.h"

struct nx_names {
  struct strings texts;
  struct keys results;
  u32_array by_result;
  size_t longest;
};

// What is not SPIR-V gives no names.
void nx_names_read(struct nx_names *names, struct span bytes);
// Empty when the result has none.
struct span nx_name_of(const struct nx_names *names, uint64_t result);
void nx_names_free(struct nx_names *names);
