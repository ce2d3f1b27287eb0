#include "model/timeline.h"

#include "model/runs.h"
#include "model/schema/rows.h"
#include <assert.h>

struct conversion {
  const clock_points *clock;
  int64_t zero;
};

static int64_t convert(const void *context, int64_t time) {
  const struct conversion *conversion = context;
  return time_clamp(clock_convert(conversion->clock, time) - conversion->zero);
}

static void retime(struct trace *trace, int64_t zero, unsigned threads) {
  const struct conversion conversion = {&trace->clock, zero};
  trace_convert_times(trace, convert, &conversion, threads);
  trace->origin = convert(&conversion, trace->origin);
}

void timeline_add(struct timeline *timeline, struct trace *trace, struct provenance provenance) {
  // An export's times count from its own zero, which hides whether it shares a clock with other inputs.
  if (provenance.shift && !trace->clock.count) retime(trace, -provenance.shift, 1);
  provenance.shift = 0;
  ARRAY_PUSH(timeline->traces, *trace);
  ARRAY_PUSH(timeline->provenances, provenance);
  *trace = (struct trace){0};
}

static int64_t converted_start(const struct trace *trace) {
  return clock_convert(&trace->clock, trace->origin);
}

// Inputs with no wall time whose times overlap are probably on one clock, such as one machine's uptime.
static bool overlap_one_another(const struct timeline *timeline) {
  int64_t last_start = INT64_MIN, first_end = INT64_MAX;
  ARRAY_EACH (trace, timeline->traces) {
    if (trace->clock.count || !trace->extent.known) continue;
    last_start = MAX(last_start, trace->extent.start);
    first_end = MIN(first_end, trace->extent.end);
  }
  return last_start <= first_end;
}

static struct extent starts_of(const struct timeline *timeline, bool with_wall_time) {
  struct extent starts = {0};
  ARRAY_EACH (trace, timeline->traces)
    if (trace->extent.known && (trace->clock.count > 0) == with_wall_time)
      extent_cover(&starts, converted_start(trace), converted_start(trace));
  return starts;
}

static int64_t *find_delays(const struct timeline *timeline) {
  AUTO_FREE struct placement *placements = NEW(struct placement, timeline->traces.count);
  for (size_t i = 0; i < timeline->traces.count; i++)
    placements[i] = placement_of(&timeline->traces.items[i], timeline->provenances.items[i]);
  return run_delays(placements, timeline->traces.count);
}

void timeline_align(struct timeline *timeline, unsigned threads) {
  struct extent tied = starts_of(timeline, true), loose = starts_of(timeline, false);
  bool shared_clock = overlap_one_another(timeline);
  AUTO_FREE int64_t *delays = find_delays(timeline);
  timeline->wall_start = tied.known ? tied.start : UNKNOWN;
  ARRAY_EACH (trace, timeline->traces) {
    struct provenance *provenance = &timeline->provenances.items[trace - timeline->traces.items];
    bool has_wall_time = trace->clock.count > 0;
    bool guessed = !has_wall_time && trace->extent.known && timeline->traces.count > 1;
    NOTE(&timeline->notes, alignment_guessed, guessed,
         "%s has no wall time, so its place among the other inputs is a guess (%s)",
         trace_text(trace, trace->name),
         shared_clock && !tied.known ? "they are taken to share a clock" : "it is put at the start");
    int64_t delay = delays[trace - timeline->traces.items];
    int64_t loose_zero = shared_clock ? loose.start : time_clamp(trace->origin - delay);
    retime(trace, has_wall_time ? tied.start : loose_zero, threads);
    trace->origin = time_clamp(trace->origin - delay);
    provenance->shift = has_wall_time ? 0 : loose_zero;
    trace->clock.count = 0;
    if (has_wall_time && tied.known) clock_add_point(&trace->clock, 0, tied.start);
  }
}

void timeline_select(struct timeline *timeline, const struct selection *selection) {
  assert(!timeline->wholes.count);
  if (selection_is_everything(selection)) return;
  ARRAY_APPEND(timeline->wholes, timeline->traces.items, timeline->traces.count);
  ARRAY_EACH (trace, timeline->traces) *trace = trace_view(trace, selection, trace->origin);
  timeline->narrowed = true;
  timeline->selection = *selection;
}

struct extent timeline_extent(const struct timeline *timeline) {
  struct extent extent = {0};
  ARRAY_EACH (trace, timeline->traces)
    if (trace->extent.known) extent_cover(&extent, trace->extent.start, trace->extent.end);
  return extent;
}

// Two selections that leave the same rows get the same hash, however they were spelled.
static uint64_t hash_what_is_left(const struct trace *trace) {
  const size_t counts[] = {trace->samples.count, trace->counter_points.count, trace->allocations.count,
                           trace->aggregates.count, trace->measures.count};
  uint64_t hash = hash_pair((uint64_t)trace->extent.start, (uint64_t)trace->extent.end);
  for (size_t i = 0; i < COUNT_OF(counts); i++) hash = hash_pair(hash, counts[i]);
  if (trace->states.count) hash = hash_pair(hash, trace->states.count);
  for (size_t i = 0; i < trace->slices.count; i++)
    if (slice_is_shown(&trace->slices.items[i])) hash = hash_pair(hash, i);
  return hash;
}

struct provenance timeline_provenance(const struct timeline *timeline, const struct trace *trace) {
  struct provenance provenance = timeline->provenances.items[trace - timeline->traces.items];
  if (timeline->narrowed) provenance.cut = hash_pair(provenance.cut, hash_what_is_left(trace)) | 1;
  return provenance;
}

void timeline_free(struct timeline *timeline) {
  ARRAY_EACH (trace, timeline->traces) trace_free(trace);
  ARRAY_EACH (trace, timeline->wholes) trace_free(trace);
  ARRAY_FREE(timeline->traces);
  ARRAY_FREE(timeline->wholes);
  ARRAY_FREE(timeline->provenances);
  notes_free(&timeline->notes);
}
