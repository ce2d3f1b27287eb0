// Writing several planes as one. Private to xspace.c.
#pragma once

#include "probe/bytes.h"

struct plane_result {
  size_t events;
  bool malformed;
};

// `start` is subtracted from the time of each line that is not before it.
void planes_merge(const struct span *planes, size_t count, struct span name, int64_t start, struct bytes *out,
                  struct plane_result *result);
