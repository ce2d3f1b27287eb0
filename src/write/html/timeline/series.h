// The values of a counter or a memory pool over time.
#pragma once

#include "base/buffer.h"
#include "model/trace.h"

struct point {
  int64_t time;
  double value;
};

struct bounds {
  double least, most;
};

enum series_unit { UNIT_NONE, UNIT_BYTES, UNIT_SHARE, UNIT_RATE };

struct series {
  struct span name;
  enum series_unit unit;
  ARRAY(struct point) points;
  ARRAY(struct bounds) blocks; // of equal runs of points
  struct bounds bounds;
};

// Once it has all its points, which is at least one.
void series_finish(struct series *series);
// Appends a Series, with the points of each cell of `width` merged. A width of zero merges nothing.
void series_put(const struct series *series, uint32_t id, int64_t from, int64_t until, int64_t width,
                buffer *json);
size_t series_count_merged(const struct series *series, int64_t width);
void series_free(struct series *series);
