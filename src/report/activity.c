#include "report/activity.h"

#include "base/keys.h"

struct activity activity_open(const struct trace *trace) {
  struct activity activity = {.device_of_group = indexes_new(trace->groups.count)};
  struct keys names = {0};
  for (size_t i = 0; i < trace->work.count; i++) {
    const struct slice *slice = work_slice(trace, i);
    const struct group *group = trace_group_of(trace, slice->track);
    uint32_t *index = &activity.device_of_group[group - trace->groups.items];
    if (*index == NONE) *index = keys_add(&names, group->device, 0);
    if (*index == activity.devices.count)
      ARRAY_PUSH(activity.devices, (struct device_activity){group->device, group->model});
    extent_cover(&activity.devices.items[*index].span, slice->start, slice_end(slice));
    activity.devices.items[*index].count++;
  }
  keys_free(&names);
  return activity;
}

// Each track's work is one sorted run already, so the sort only merges.
void activity_sort(struct activity *activity, const struct trace *trace) {
  activity->by_start = memory_resize(NULL, trace->work.count, sizeof *activity->by_start);
  uint32_t next = 0;
  ARRAY_EACH (device, activity->devices) {
    device->first = next;
    next += device->count;
    device->count = 0;
  }
  for (uint32_t i = 0; i < trace->work.count; i++) {
    const struct slice *slice = work_slice(trace, i);
    struct device_activity *device = activity_device(activity, trace, slice->track);
    activity->by_start[device->first + device->count++] = (struct sort_item){slice->start, .row = i};
  }
  ARRAY_EACH (device, activity->devices) sort_items(activity->by_start + device->first, device->count);
}

void activity_free(struct activity *activity) {
  ARRAY_FREE(activity->devices);
  free(activity->device_of_group);
  free(activity->by_start);
}
