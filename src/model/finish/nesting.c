// Putting each track's slices in order, and finding their parents.
#include "base/search.h"
#include "base/threads.h"
#include "model/finish/finish.h"

// By start, and the outer one first.
static inline bool before(uint32_t first, uint32_t second, const void *slices) {
  const struct slice *a = (const struct slice *)slices + first, *b = (const struct slice *)slices + second;
  if (a->start != b->start) return a->start < b->start;
  return a->duration != b->duration ? a->duration > b->duration : a->class < b->class;
}

#define SORT_ITEM uint32_t
#include "base/merge_sort.h"

// A counting sort, in shares of the slices. Each share has a row of `places`, by track: first how many slices
// it has there, and then where its next one goes.
struct grouping {
  struct trace *trace;
  size_t shares;
  uint32_t *places;
};

enum { PLACES_APART = 16 }; // so that no two shares write to one cache line

static uint32_t *places_of(const struct grouping *grouping, size_t share) {
  return grouping->places + share * (grouping->trace->tracks.count + PLACES_APART);
}

static uint32_t first_of_share(const struct grouping *grouping, size_t share) {
  return (uint32_t)(grouping->trace->slices.count * share / grouping->shares);
}

static void count_share(void *context, size_t share) {
  const struct grouping *grouping = context;
  uint32_t *counts = places_of(grouping, share);
  for (uint32_t id = first_of_share(grouping, share), end = first_of_share(grouping, share + 1); id < end;
       id++)
    counts[grouping->trace->slices.items[id].track]++;
}

static void place_share(void *context, size_t share) {
  const struct grouping *grouping = context;
  uint32_t *places = places_of(grouping, share);
  for (uint32_t id = first_of_share(grouping, share), end = first_of_share(grouping, share + 1); id < end;
       id++)
    grouping->trace->order.items[places[grouping->trace->slices.items[id].track]++] = id;
}

static void group_by_track(struct trace *trace, unsigned threads) {
  size_t slices = trace->slices.count, shares = MAX(MIN(threads, slices / MAX(trace->tracks.count, 1)), 1);
  AUTO_FREE uint32_t *places = NEW(uint32_t, shares * (trace->tracks.count + PLACES_APART));
  struct grouping grouping = {trace, shares, places};
  threads_for_each(threads, shares, count_share, &grouping);
  for (uint32_t track = 0, next = 0; track < trace->tracks.count; track++) {
    trace->tracks.items[track].first = next;
    for (size_t share = 0; share < shares; share++) {
      uint32_t count = places_of(&grouping, share)[track];
      places_of(&grouping, share)[track] = next;
      next += count;
    }
    trace->tracks.items[track].count = next - trace->tracks.items[track].first;
  }
  ARRAY_ALLOCATE(trace->order, slices, threads);
  threads_for_each(threads, shares, place_share, &grouping);
}

// The open slices form a chain of parents. One that the new slice crosses can leave the chain for good:
// whatever else it contains from here on, the new slice contains too.
void nest_track(void *context, size_t index) {
  const struct trace *trace = context;
  const struct track *track = &trace->tracks.items[index];
  struct slice *slices = trace->slices.items;
  uint32_t *order = trace->order.items + track->first, open = NONE;
  merge_sort(order, track->count, slices);
  for (uint32_t i = 0; i < track->count; i++) {
    struct slice *slice = &slices[order[i]];
    slice->parent = NONE;
    if (slice->flags & SLICE_ASYNC) continue;
    int64_t needed_end = slice->start + MAX(slice->duration, 1);
    while (open != NONE && slice_end(&slices[open]) < needed_end) open = slices[open].parent;
    slice->parent = open;
    open = order[i];
  }
}

void finish_nesting(struct trace *trace, unsigned threads) {
  group_by_track(trace, threads);
  threads_for_each(threads, trace->tracks.count, nest_track, trace);
}

static inline bool starts_after(const struct trace *trace, size_t position, int64_t time) {
  return trace->slices.items[trace->order.items[position]].start > time;
}

uint32_t track_position_after(const struct trace *trace, const struct track *track, int64_t time,
                              uint32_t hint) {
  size_t first = track->first, end = first + track->count, low = MIN(MAX(hint, first), end), high = low;
  for (size_t stride = 1; low > first && starts_after(trace, low - 1, time); stride *= 2)
    low -= MIN(stride, low - first);
  for (size_t stride = 1; high < end && !starts_after(trace, high, time); stride *= 2)
    high += MIN(stride, end - high);
  return (uint32_t)(low + COUNT_LEADING(i, high - low, !starts_after(trace, low + i, time)));
}
