#include "read/trace_json/cut.h"

#include "base/numbers.h"
#include "base/units.h"

static bool overlap(struct extent a, struct extent b) {
  return a.known && b.known && a.start <= b.end && b.start <= a.end;
}

static void widen(struct extent *extent, struct extent other) {
  if (other.known) extent_cover(extent, other.start, other.end);
}

// A slice with no time may move the trace's start, and the blocks that are live in a window come from
// anywhere before it.
static void add_to_outline(const struct cut_candidate *candidate, struct extent times,
                           struct block_outline *outline) {
  bool on_device = candidate->category >= CATEGORY_KERNEL;
  bool is_work = on_device && candidate->category < CATEGORY_DEVICE_SYNC;
  outline->is_irregular |= !times.start || candidate->allocates;
  outline->has_backward |= span_starts_with(candidate->name, "autograd::");
  outline->unlinked_work += is_work && !candidate->id;
  outline->linked_work += is_work && candidate->id;
  if (candidate->category >= CATEGORY_OPERATOR) widen(on_device ? &outline->device : &outline->host, times);
  if (!candidate->id) return;
  struct linked_slices *linked = on_device ? &outline->work : &outline->launches;
  widen(&linked->times, times);
  extent_cover(&linked->ids, candidate->id, candidate->id);
}

// Other producers' slices are explained by their tracks, and without markers any annotation may be a step.
bool cut_keeps(const struct cut *cut, const struct cut_candidate *candidate, struct block_outline *outline) {
  struct extent times = {candidate->slice->start, slice_end(candidate->slice), true};
  if (cut->is_outlining) add_to_outline(candidate, times, outline);
  if (cut->is_outlining && outline->is_irregular) return false;
  if (candidate->marks_step || candidate->category < CATEGORY_OPERATOR ||
      candidate->slice->flags & SLICE_UNFINISHED)
    return true;
  if (cut->is_outlining) return false;
  if (candidate->id) return candidate->id >= cut->ids.start && candidate->id <= cut->ids.end;
  return overlap(times, cut->times) || (!cut->has_steps && candidate->category == CATEGORY_ANNOTATION);
}

static struct block_outline sum_blocks(const struct cut *cut) {
  struct block_outline all = {0};
  ARRAY_EACH (block, cut->blocks) {
    widen(&all.host, block->host);
    widen(&all.device, block->device);
    all.linked_work += block->linked_work;
    all.unlinked_work += block->unlinked_work;
    all.has_backward |= block->has_backward;
    all.is_irregular |= block->is_irregular;
  }
  return all;
}

// Work far from the host's slices is repaired by looking at all of them.
static bool can_cut(const struct block_outline *all) {
  bool is_enclosed = !all->device.known || (all->device.start >= all->host.start - SECOND &&
                                            all->device.end <= all->host.end + SECOND);
  return all->host.known && is_enclosed && !all->is_irregular && all->unlinked_work <= all->linked_work / 10;
}

static struct extent times_of_step(const struct trace *outline, const struct step_mark *mark) {
  const struct slice *marker = &outline->slices.items[mark->slice];
  return (struct extent){marker->start, slice_end(marker), true};
}

static struct extent selected_times(const struct trace *outline, const struct selection *selection) {
  struct extent times = {0};
  ARRAY_EACH (mark, outline->pending.steps)
    if (mark->number == selection->step) widen(&times, times_of_step(outline, mark));
  if (selection->step != UNKNOWN) return times;
  int64_t origin = outline->extent.start;
  return (struct extent){selection->from == UNKNOWN ? origin : saturating_add(origin, selection->from),
                         selection->until == UNKNOWN ? INT64_MAX : saturating_add(origin, selection->until),
                         true};
}

static struct extent ids_during(const struct cut *cut, struct extent times, bool of_work) {
  struct extent ids = {0};
  ARRAY_EACH (block, cut->blocks) {
    const struct linked_slices *linked = of_work ? &block->work : &block->launches;
    if (overlap(linked->times, times)) widen(&ids, linked->ids);
  }
  return ids;
}

static struct extent times_of_ids(const struct cut *cut, struct extent ids, bool of_work) {
  struct extent times = {0};
  ARRAY_EACH (block, cut->blocks) {
    const struct linked_slices *linked = of_work ? &block->work : &block->launches;
    if (overlap(linked->ids, ids)) widen(&times, linked->times);
  }
  return times;
}

// A backward operator takes its module from its forward one, which is in the same step.
static void widen_to_steps(struct cut *cut, const struct trace *outline, bool has_backward) {
  struct extent times = cut->times;
  bool begins_in_step = false;
  ARRAY_EACH (mark, outline->pending.steps) {
    struct extent step = times_of_step(outline, mark);
    if (overlap(step, times)) widen(&cut->times, step);
    begins_in_step |= step.start <= times.start;
  }
  if (has_backward && !begins_in_step) cut->times.start = INT64_MIN;
}

bool cut_choose(struct cut *cut, const struct trace *outline, const struct selection *selection) {
  struct block_outline all = sum_blocks(cut);
  cut->is_outlining = false;
  cut->has_steps = outline->pending.steps.count;
  cut->times = selected_times(outline, selection);
  // Unmarked steps are found in the whole. A step that no marker has needs nothing.
  if (!can_cut(&all) || (!cut->times.known && !cut->has_steps)) return false;
  if (!cut->times.known) return true;
  if (selection->step == UNKNOWN)
    widen(&cut->times, times_of_ids(cut, ids_during(cut, cut->times, true), false));
  else
    widen(&cut->times, times_of_ids(cut, ids_during(cut, cut->times, false), true));
  widen_to_steps(cut, outline, all.has_backward);
  cut->ids = ids_during(cut, cut->times, false);
  widen(&cut->ids, ids_during(cut, cut->times, true));
  return true;
}
