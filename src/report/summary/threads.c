// The roles of threads, and the slices of mere helpers, whose idle time would otherwise lead the summary.
#include "report/summary/threads.h"

#include "report/device/activity.h"
#include "report/summary/composer.h"

static enum thread_role role_of(const struct trace *trace, const struct track *track) {
  struct coverage all = {0}, waiting = {0};
  bool works = false;
  for (uint32_t at = track->first; at < track->first + track->count; at++) {
    const struct slice *slice = &trace->slices.items[trace->order.items[at]];
    if (slice->class == CLASS_STEP) return THREAD_STEPS;
    works |= slice->class == CLASS_OPERATOR || slice->class == CLASS_LAUNCH || class_is_work(slice->class);
    if (slice->class != CLASS_BOOKKEEPING) coverage_add(&all, slice);
    if (slice->purpose == PURPOSE_WAIT) coverage_add(&waiting, slice);
  }
  if (works) return THREAD_WORKS;
  return !all.length || ratio(waiting.length, all.length) >= 1 - NOTABLE ? THREAD_RESTS : THREAD_UNKNOWN;
}

uint8_t *find_thread_roles(const struct trace *trace, enum thread_role *highest) {
  uint8_t *roles = NEW(uint8_t, trace->tracks.count);
  *highest = THREAD_RESTS;
  for (uint32_t i = 0; i < trace->tracks.count; i++) {
    roles[i] = (uint8_t)role_of(trace, &trace->tracks.items[i]);
    *highest = MAX(*highest, roles[i]);
  }
  return roles;
}

static void fold(struct partial *partial, const struct trace *trace, size_t key) {
  enum thread_role highest;
  AUTO_FREE uint8_t *roles = find_thread_roles(trace, &highest);
  struct trace helpers = *trace;
  memset(&helpers.tracks, 0, sizeof helpers.tracks);
  helpers.aggregates.count = 0;
  ARRAY_APPEND(helpers.tracks, trace->tracks.items, trace->tracks.count);
  for (size_t i = 0; i < trace->tracks.count; i++)
    helpers.tracks.items[i].hidden |= roles[i] >= MIN(highest, THREAD_WORKS);
  slices_report.fold(partial, &helpers, key);
  ARRAY_FREE(helpers.tracks);
}

static void finish(const struct partial *partial, size_t key, struct table *table) {
  slices_report.finish(partial, key, table);
}

static bool is_sound(const struct partial *partial) { return slices_report.is_sound(partial); }

const struct report helper_slices_report = {
    .name = "helper-slices",
    .title = "Slices of helper threads",
    .needs = NEED_WORK,
    .shape = SLICES_SHAPE,
    .may_be_absent = true,
    .fold = fold,
    .is_sound = is_sound,
    .finish = finish,
};

// A loader on a thread that only prefetches holds nobody up. An op that waits for one does, wherever it runs.
sort_array find_data_loads(const struct trace *trace) {
  sort_array loads = {0};
  enum thread_role highest;
  AUTO_FREE uint8_t *roles = NULL;
  for (uint32_t id = 0; id < trace->slices.count; id++) {
    const struct slice *slice = &trace->slices.items[id];
    if (slice->purpose != PURPOSE_LOAD_DATA || !slice_is_shown(slice) ||
        trace->tracks.items[slice->track].derived)
      continue;
    if (!roles) roles = find_thread_roles(trace, &highest);
    bool on_device = trace_group_of(trace, slice->track)->side == SIDE_DEVICE;
    if (on_device ? slice->class == CLASS_SYNC
                  : slice->class == CLASS_OPERATOR || roles[slice->track] == highest)
      ARRAY_PUSH(loads, (struct sort_item){slice->start, .row = id});
  }
  return loads;
}
