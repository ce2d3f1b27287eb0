#include "model/clock.h"

#include "base/numbers.h"
#include "base/search.h"

void clock_add_point(clock_points *clock, int64_t time, int64_t wall) {
  struct clock_point point = {time_clamp(time), time_clamp(wall)};
  ARRAY_EACH (known, *clock)
    if (known->time == point.time) return;
  ARRAY_PUSH(*clock, point);
  for (size_t i = clock->count - 1; i > 0 && clock->items[i - 1].time > point.time; i--) {
    clock->items[i] = clock->items[i - 1];
    clock->items[i - 1] = point;
  }
}

int64_t clock_convert(const clock_points *clock, int64_t time) {
  if (!clock->count) return time;
  size_t next = COUNT_LEADING(i, clock->count, clock->items[i].time <= time);
  const struct clock_point *from = &clock->items[next ? next - 1 : 0];
  int64_t elapsed = saturating_subtract(time, from->time);
  if (next && next < clock->count) {
    const struct clock_point *to = &clock->items[next];
    elapsed = (int64_t)((__int128_t)elapsed * (to->wall - from->wall) / (to->time - from->time));
  }
  return time_clamp(saturating_add(from->wall, elapsed));
}

struct clock_correction clock_correction_copy(const struct clock_correction *correction) {
  struct clock_correction copy = {.least_offset = correction->least_offset};
  ARRAY_APPEND(copy.from_wall, correction->from_wall.items, correction->from_wall.count);
  ARRAY_APPEND(copy.from_monotonic, correction->from_monotonic.items, correction->from_monotonic.count);
  return copy;
}

void clock_correction_free(struct clock_correction *correction) {
  ARRAY_FREE(correction->from_wall);
  ARRAY_FREE(correction->from_monotonic);
}
