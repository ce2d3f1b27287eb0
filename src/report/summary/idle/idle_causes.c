#include "report/summary/idle/idle_causes.h"

#include "base/numbers.h"
#include "base/search.h"

// A compiler's op that waits has a category. Other waits on a device's tracks only mirror the host's.
static string_id stall_category(const struct trace *trace, uint32_t id) {
  const struct slice *slice = &trace->slices.items[id];
  if (slice->class != CLASS_SYNC || !slice_is_shown(slice) || trace->tracks.items[slice->track].derived)
    return 0;
  const struct facts *facts = trace_facts(trace, id);
  return facts ? facts->category : 0;
}

struct evidence evidence_gather(const struct trace *trace, const struct activity *activity) {
  size_t count = activity->devices.count;
  struct evidence evidence = {trace, .stalls = NEW(stretch_list, count), count, activity->devices.items};
  AUTO_FREE sort_array *stalls = NEW(sort_array, count);
  AUTO_FREE int64_t *times = NEW(int64_t, strings_count(&trace->strings)); // by category
  for (uint32_t id = 0; id < trace->slices.count; id++) {
    const struct slice *slice = &trace->slices.items[id];
    if (slice->flags & SLICE_WORK_LOST)
      ARRAY_PUSH(evidence.lost, (struct sort_item){slice->start, .row = id});
    string_id category = stall_category(trace, id);
    uint32_t device = category ? activity->device_of_group[trace->tracks.items[slice->track].group] : NONE;
    if (device == NONE) continue;
    ARRAY_PUSH(stalls[device], (struct sort_item){slice->start, .row = id});
    times[category] = saturating_add(times[category], slice->duration);
    if (times[category] > times[evidence.longest_stall]) evidence.longest_stall = category;
  }
  sort_items(evidence.lost.items, evidence.lost.count);
  for (size_t i = 0; i < count; i++) {
    evidence.stalls[i] = stretches_of(trace, &stalls[i]);
    ARRAY_FREE(stalls[i]);
  }
  return evidence;
}

// Lost work ran in the gap if it was launched after the work before the gap, and before the work after it.
// Gives when the first such launch returned, or UNKNOWN.
static int64_t first_lost_launch(const struct evidence *evidence, const struct gap *gap) {
  const sort_array *lost = &evidence->lost;
  int64_t from = gap->previous && gap->previous->launch != NONE ? gap->previous->launch_start : gap->start;
  int64_t until = gap->next->launch != NONE ? gap->next->launch_start : gap->end;
  size_t earlier = COUNT_LEADING(i, lost->count, lost->items[i].key < from);
  if (earlier == lost->count || lost->items[earlier].key >= MIN(until, gap->end)) return UNKNOWN;
  return slice_end(&evidence->trace->slices.items[lost->items[earlier].row]);
}

// All the work of a replayed graph has the same launch. `step` is -1 or 1. The work beyond a window's edge is
// not in the table.
static bool shares_launch(const struct trace *trace, const struct work *work, int step) {
  const struct work *first = trace->work.items, *end = first + trace->work.count;
  return trace->work.count && work >= first + (step < 0) && work < end - (step > 0) && work->launch != NONE &&
         work[step].launch == work->launch;
}

// Work that was in the queue before the last piece even began is not held up by its launch.
static enum rest_cause cause_after_launch(const struct trace *trace, const struct gap *gap) {
  const struct work *next = gap->next;
  if (gap->cause == GAP_KERNEL_WAIT) return next->launch != NONE ? REST_DISPATCH : REST_UNKNOWN;
  if (work_may_follow_backlog(trace, next)) return REST_BACKLOG;
  if (shares_launch(trace, next, -1)) return REST_IN_GRAPH;
  bool is_fresh = next->launch != NONE && next->launch_start + next->launch_duration > gap->previous_start;
  return is_fresh ? REST_LATENCY : shares_launch(trace, next, 1) ? REST_IN_GRAPH : REST_UNKNOWN;
}

struct explanation explain_gap(const struct evidence *evidence, const struct gap *gap) {
  struct explanation explanation = {MAX(gap->returned, gap->start),
                                    .rest_cause = cause_after_launch(evidence->trace, gap)};
  int64_t lost = first_lost_launch(evidence, gap);
  if (evidence->trace->slices.items[gap->next->facts.slice].flags & SLICE_SPONTANEOUS) {
    explanation.rest_cause = REST_MIGRATION;
  } else if (lost != UNKNOWN) {
    explanation.host_until = MIN(explanation.host_until, MAX(lost, gap->start));
    explanation.rest_cause = REST_LOST;
  }
  const stretch_list *stalls = &evidence->stalls[gap->device - evidence->devices];
  explanation.stalled = stretches_cover(stalls, explanation.host_until, gap->end);
  explanation.rest = gap->end - explanation.host_until - explanation.stalled;
  return explanation;
}

void evidence_free(struct evidence *evidence) {
  for (size_t i = 0; i < evidence->device_count; i++) ARRAY_FREE(evidence->stalls[i]);
  free(evidence->stalls);
  ARRAY_FREE(evidence->lost);
}
