// Times that cannot be true. Profilers write them when a device's record is lost or read half-written.
//
// Nothing here depends on what the caller needs, so that every report counts from the same start.
#include "base/sort.h"
#include "base/threads.h"
#include "base/units.h"
#include "model/finish/finish.h"

#define HOUR (3600 * SECOND)
// Neighbours on a stream do overlap by microseconds, through rounding and early launches.
#define USUAL_OVERLAP (100 * MICROSECOND)

struct survey {
  struct extent host, device; // without what starts at zero, which is how a missing time reads
  bool has_launches, has_zero;
};

static bool is_timed(const struct slice *slice) {
  return slice->duration || slice->class != CLASS_BOOKKEEPING;
}

static bool is_on_device(const struct trace *trace, const struct slice *slice) {
  return trace_group_of(trace, slice->track)->side == SIDE_DEVICE;
}

struct surveys {
  const struct trace *trace;
  struct survey *by_range;
};

static void survey_range(void *context, struct row_range range) {
  const struct surveys *surveys = context;
  struct survey survey = {0};
  for (uint32_t id = range.first; id < range.end; id++) {
    const struct slice *slice = &surveys->trace->slices.items[id];
    if (!is_timed(slice)) continue;
    survey.has_zero |= !slice->start;
    survey.has_launches |= slice->class == CLASS_LAUNCH;
    if (slice->start)
      extent_cover(is_on_device(surveys->trace, slice) ? &survey.device : &survey.host, slice->start,
                   slice_end(slice));
  }
  surveys->by_range[range.number] = survey;
}

static struct survey survey_slices(const struct trace *trace, unsigned threads) {
  size_t count = count_ranges(trace->slices.count);
  AUTO_FREE struct survey *parts = NEW(struct survey, count);
  threads_for_ranges(threads, trace->slices.count, survey_range, &(struct surveys){trace, parts});
  struct survey survey = {0};
  for (const struct survey *part = parts; part < parts + count; part++) {
    survey.has_zero |= part->has_zero;
    survey.has_launches |= part->has_launches;
    if (part->host.known) extent_cover(&survey.host, part->host.start, part->host.end);
    if (part->device.known) extent_cover(&survey.device, part->device.start, part->device.end);
  }
  return survey;
}

// How far from all else a slice can lie. Where calls are recorded, work is never long without one.
static int64_t reach(const struct survey *survey, struct extent body, const struct slice *slice) {
  bool follows_call = survey->has_launches && !(slice->flags & SLICE_SPONTANEOUS);
  return MAX(follows_call ? 60 * SECOND : HOUR, extent_length(body));
}

// When the recording really ran: the extent of the host's slices, widened by any device slices close to it.
static struct extent find_body(const struct trace *trace, const struct survey *survey) {
  AUTO_FREE sort_array by_start = {0};
  for (uint32_t id = 0; id < trace->slices.count; id++)
    if (trace->slices.items[id].start && is_on_device(trace, &trace->slices.items[id]))
      ARRAY_PUSH(by_start, (struct sort_item){trace->slices.items[id].start, .row = id});
  sort_items(by_start.items, by_start.count);
  struct extent body = survey->host;
  if (!body.known)
    extent_cover(&body, by_start.items[by_start.count / 2].key, by_start.items[by_start.count / 2].key);
  for (size_t i = 0; i < 2 * by_start.count; i++) {
    size_t place = i < by_start.count ? i : 2 * by_start.count - 1 - i; // forwards, and then back
    const struct slice *slice = &trace->slices.items[by_start.items[place].row];
    int64_t end = slice->duration > MAX(HOUR, extent_length(body)) ? slice->start : slice_end(slice);
    if (MAX(slice->start - body.end, body.start - end) <= reach(survey, body, slice))
      extent_cover(&body, slice->start, end);
  }
  return body;
}

static bool is_stray(const struct trace *trace, const struct slice *slice, struct extent body) {
  if (!is_timed(slice)) return false;
  bool on_device = is_on_device(trace, slice);
  if (!slice->start) return body.start > MAX(on_device ? SECOND : HOUR, extent_length(body));
  return on_device &&
         (slice->start < body.start || slice_end(slice) - body.end > HOUR || slice->start > body.end);
}

// A device whose slices all lie far from the host's is on another clock. Its times are kept, but its work is
// not linked to the host's calls, since their order is unknown.
static void unlink_groups(struct trace *trace, const bool *apart) {
  struct pending *pending = &trace->pending;
  size_t links = 0, points = 0;
  ARRAY_EACH (link, pending->links)
    if (link->kind != FLOW_LAUNCH ||
        !apart[trace->tracks.items[trace->slices.items[link->slice].track].group])
      pending->links.items[links++] = *link;
  ARRAY_EACH (point, pending->flow_points)
    if (!apart[trace->tracks.items[point->track].group]) pending->flow_points.items[points++] = *point;
  pending->links.count = links;
  pending->flow_points.count = points;
}

// By group. The caller frees it.
static bool *find_groups_apart(struct trace *trace, struct extent body) {
  AUTO_FREE int64_t *balance = NEW(int64_t, trace->groups.count);
  ARRAY_EACH (slice, trace->slices)
    if (slice->start && is_on_device(trace, slice))
      balance[trace->tracks.items[slice->track].group] += is_stray(trace, slice, body) ? 1 : -1;
  bool *apart = NEW(bool, trace->groups.count);
  for (size_t i = 0; i < trace->groups.count; i++) {
    apart[i] = balance[i] > 1;
    NOTE(&trace->notes, device_clock_apart, apart[i],
         "the times of %s are far from the host's, so its work has no launches or steps",
         trace_text(trace, trace->groups.items[i].name));
  }
  return apart;
}

static void measure_extent(struct trace *trace, struct extent removed) {
  struct extent left = {0};
  ARRAY_EACH (slice, trace->slices)
    if (is_timed(slice)) extent_cover(&left, slice->start, slice_end(slice));
  if (removed.start <= trace->extent.start) trace->extent.start = left.start;
  if (removed.end >= trace->extent.end) trace->extent.end = left.end;
}

void repair_stray_slices(struct trace *trace, unsigned threads) {
  if (extent_length(trace->extent) <= SECOND) return;
  struct survey survey = survey_slices(trace, threads);
  bool enclosed =
      !survey.device.known || (survey.host.known && survey.device.start >= survey.host.start - SECOND &&
                               survey.device.end <= survey.host.end + SECOND);
  if ((enclosed && !survey.has_zero) || (!survey.host.known && !survey.device.known)) return;
  struct extent body = find_body(trace, &survey), removed = {0};
  AUTO_FREE bool *apart = find_groups_apart(trace, body);
  unlink_groups(trace, apart);
  ARRAY_EACH (slice, trace->slices) {
    if (!is_stray(trace, slice, body) || (slice->start && apart[trace->tracks.items[slice->track].group]))
      continue;
    NOTE(&trace->notes, time_impossible, 1,
         "slices far outside the recording, such as '%s', were kept only as bookkeeping of no length",
         trace_text(trace, slice->name));
    extent_cover(&removed, slice->start, slice_end(slice));
    *slice = (struct slice){
        body.start, 0, slice->name, slice->track, .class = CLASS_BOOKKEEPING, slice->flags & SLICE_HAS_FACTS};
  }
  if (removed.known) measure_extent(trace, removed);
}

// Overruns

struct overrun {
  uint32_t slice;
  int64_t limit; // when the next kernel began
};
typedef ARRAY(struct overrun) overrun_list;

static bool is_kernel(const struct slice *slice) {
  return (slice->class == CLASS_COMPUTE || slice->class == CLASS_COMMUNICATION) &&
         !(slice->flags & (SLICE_ASYNC | SLICE_UNFINISHED));
}

// Returns the number of kernels.
static size_t find_overruns(const struct trace *trace, const struct track *track, overrun_list *overruns) {
  const struct slice *slices = trace->slices.items;
  size_t kernels = 0;
  for (uint32_t at = track->first, previous = NONE; at < track->first + track->count; at++) {
    uint32_t id = trace->order.items[at];
    if (!is_kernel(&slices[id])) continue;
    if (previous != NONE && slice_end(&slices[previous]) - slice_end(&slices[id]) > USUAL_OVERLAP &&
        slices[id].start > slices[previous].start)
      ARRAY_PUSH(*overruns, (struct overrun){previous, slices[id].start});
    previous = id;
    kernels++;
  }
  return kernels;
}

// Keeps only the overruns that are rare for their kernel. One that usually overlaps others does so by design,
// as a graph's branches can.
static void keep_exceptions(const struct trace *trace, const struct track *track, overrun_list *overruns) {
  AUTO(keys_free) struct keys names = {0};
  ARRAY_EACH (overrun, *overruns) keys_add(&names, trace->slices.items[overrun->slice].name, 0);
  AUTO_FREE size_t *runs = NEW(size_t, names.list.count), *overlong = NEW(size_t, names.list.count);
  ARRAY_EACH (overrun, *overruns) overlong[keys_find(&names, trace->slices.items[overrun->slice].name, 0)]++;
  for (uint32_t at = track->first; at < track->first + track->count; at++) {
    uint32_t name = keys_find(&names, trace->slices.items[trace->order.items[at]].name, 0);
    if (name != NONE) runs[name]++;
  }
  size_t kept = 0;
  ARRAY_EACH (overrun, *overruns) {
    uint32_t name = keys_find(&names, trace->slices.items[overrun->slice].name, 0);
    if (overlong[name] == 1 || 4 * overlong[name] <= runs[name]) overruns->items[kept++] = *overrun;
  }
  overruns->count = kept;
}

// Only a track whose kernels otherwise run one at a time is a stream.
static void repair_track(struct trace *trace, uint32_t index, struct extent *removed) {
  enum { RARE = 10, FEWEST_KERNELS = 4 };
  const struct track *track = &trace->tracks.items[index];
  AUTO_FREE overrun_list overruns = {0};
  size_t kernels = find_overruns(trace, track, &overruns);
  if (kernels < FEWEST_KERNELS || overruns.count > 1 + kernels / RARE) overruns.count = 0;
  if (overruns.count) keep_exceptions(trace, track, &overruns);
  ARRAY_EACH (overrun, overruns) {
    struct slice *slice = &trace->slices.items[overrun->slice];
    NOTE(&trace->notes, duration_overrun, 1,
         "kernels that outlast later ones of their stream, such as '%s' with %s, were ended at the next "
         "one's start",
         trace_text(trace, slice->name), format_duration(slice->duration).text);
    extent_cover(removed, slice_end(slice), slice_end(slice));
    slice->duration = overrun->limit - slice->start;
  }
  if (overruns.count) nest_track(trace, index);
}

// Where work holds other work by design, only one level of it counts.
static void count_one_level(struct trace *trace, const struct track *track) {
  for (uint32_t at = track->first; at < track->first + track->count; at++) {
    struct slice *slice = &trace->slices.items[trace->order.items[at]];
    if (slice->parent == NONE) continue;
    struct slice *parent = &trace->slices.items[slice->parent];
    if (track->times_operators) slice->class = CLASS_OPERATOR;
    if (parent->purpose == PURPOSE_CONTROL_FLOW && slice->duration) parent->class = CLASS_OPERATOR;
  }
}

void repair_nested_work(struct trace *trace) {
  struct extent removed = {0};
  for (uint32_t index = 0; index < trace->tracks.count; index++) {
    const struct track *track = &trace->tracks.items[index];
    if (trace->groups.items[track->group].side != SIDE_DEVICE || track->derived || track->unit) continue;
    count_one_level(trace, track);
    repair_track(trace, index, &removed);
  }
  if (removed.known) measure_extent(trace, removed);
}
