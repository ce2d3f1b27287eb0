#include "report/summary/idle/steady.h"

struct steady_steps find_steady_steps(const struct trace *trace) {
  AUTO_FREE struct extent *steps = NEW(struct extent, trace->steps.count);
  for (size_t i = 0; i < trace->work.count; i++)
    if (trace->work.items[i].step != NONE)
      extent_cover(&steps[trace->work.items[i].step], work_slice(trace, i)->start,
                   slice_end(work_slice(trace, i)));
  struct steady_steps all = {0}, later = {.warm_up_left_out = true};
  for (size_t i = 0; i < trace->steps.count; i++) {
    if (!steps[i].known) continue;
    if (all.count++) extent_cover(&later.work, steps[i].start, steps[i].end);
    extent_cover(&all.work, steps[i].start, steps[i].end);
  }
  later.count = all.count - 1;
  return all.count < STEPS_WITH_WARM_UP ? all : later;
}

// A pause is start-up if it outlasts all later ones together, and comes in the first tenth of the work or
// before any compute. Returns how much work comes before it, or 0.
static size_t count_start_up(const struct trace *trace, const struct sort_item *work, size_t count) {
  int64_t busy_until = work->key, longest = 0, later = 0;
  size_t before = 0;
  bool computed = false;
  for (size_t i = 0; i < count; i++) {
    int64_t gap = MAX(work[i].key - busy_until, 0);
    later += gap;
    if ((i <= count / 10 || !computed) && gap > longest) {
      longest = gap;
      before = i;
      later = 0;
    }
    computed |= work_slice(trace, work[i].row)->class == CLASS_COMPUTE;
    busy_until = MAX(busy_until, slice_end(work_slice(trace, work[i].row)));
  }
  return longest > later ? before : 0;
}

// A copy engine that an input lists as a device is meant to be idle.
static bool only_copies(const struct trace *trace, const struct sort_item *work, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (work_slice(trace, work[i].row)->class != CLASS_MEMORY) return false;
  return true;
}

struct steady_window find_steady_window(const struct trace *trace, const struct activity *activity,
                                        const struct device_activity *device, struct steady_steps steps) {
  if (!device->count) return (struct steady_window){device->span};
  const struct sort_item *all = activity->by_start + device->first, *first = all, *end = all + device->count;
  while (steps.work.known && first < end && first->key < steps.work.start) first++;
  while (steps.work.known && first < end && end[-1].key > steps.work.end) end--;
  if (only_copies(trace, first, (size_t)(end - first))) return (struct steady_window){0};
  size_t start_up =
      steps.count > 1 || device->before ? 0 : count_start_up(trace, first, (size_t)(end - first));
  first += start_up;
  struct steady_window window = {.runs = end - first, .start_up_left_out = start_up};
  for (const struct sort_item *work = first; work < end; work++)
    extent_cover(&window.time, work->key, slice_end(work_slice(trace, work->row)));
  // The user's window can begin and end in gaps.
  if (first == all) window.time.start = device->span.start;
  if (end == all + device->count) window.time.end = device->span.end;
  return window;
}
