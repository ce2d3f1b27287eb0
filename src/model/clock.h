// What ties one clock to another, usually to wall time: readings of both at the same instants. With no
// points, nothing does.
#pragma once

#include "base/array.h"

// Times in the model stay within this of zero, so that sums and differences of two cannot overflow.
// As Unix nanoseconds it is in the year 2116.
#define TIME_LIMIT (INT64_MAX / 2)

static inline int64_t time_clamp(int64_t time) { return MAX(MIN(time, TIME_LIMIT), -TIME_LIMIT); }

struct clock_point {
  int64_t time, wall;
};

typedef ARRAY(struct clock_point) clock_points; // in order of time

void clock_add_point(clock_points *clock, int64_t time, int64_t wall);
// Interpolates between points, which corrects drift, and keeps the nearest offset beyond them.
// With no points a time stays as it is.
int64_t clock_convert(const clock_points *clock, int64_t time);

// From a device's clocks to the recording host's wall time. A clock that could not be read has no points.
struct clock_correction {
  clock_points from_wall, from_monotonic;
  // By every reading, the device's wall time is at least this far ahead of its monotonic clock. 0 if unknown.
  int64_t least_offset;
};

struct clock_correction clock_correction_copy(const struct clock_correction *correction);
void clock_correction_free(struct clock_correction *correction);
