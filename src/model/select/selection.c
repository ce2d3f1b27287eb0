#include "model/select/selection.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "model/schema/rows.h"
#include "model/select/glob.h"
#include "model/select/memory.h"
#include "model/select/work.h"
#include <assert.h>

// Only for a table that the view has made its own.
#define KEEP_IF(array, row, condition)                                                                       \
  do {                                                                                                       \
    assert((array).count <= (array).capacity);                                                               \
    size_t kept_ = 0;                                                                                        \
    ARRAY_EACH (row, array)                                                                                  \
      if (condition) (array).items[kept_++] = *(row);                                                        \
    (array).count = kept_;                                                                                   \
  } while (0)

// `until` is not inside.
struct window {
  int64_t from, until;
};

struct selector {
  struct trace *trace;
  const struct selection *selection;
  struct globs tracks, names;
  struct window asked;      // by --from and --until
  struct window windows[2]; // by side, narrowed to the step
  uint32_t step;
};

unsigned selection_needs(const struct selection *selection) {
  return (selection->step != UNKNOWN ? NEED_WORK : 0) |
         (selection->names.count ? NEED_WORK | NEED_STACKS : 0);
}

static bool holds(struct window window, int64_t time) { return time >= window.from && time < window.until; }

static bool touches(struct window window, int64_t start, int64_t duration) {
  return window.from < window.until && start < window.until && start + MAX(duration, 1) > window.from;
}

static struct window narrowed(struct window window, int64_t from, int64_t until) {
  return (struct window){MAX(window.from, from), MIN(window.until, until)};
}

static void note_missing_step(struct trace *trace, int64_t number) {
  struct extent numbers = {0};
  ARRAY_EACH (step, trace->steps) extent_cover(&numbers, step->number, step->number);
  if (numbers.known)
    NOTE(&trace->notes, step_missing, 1,
         "there is no step %" PRId64 "; the steps run from %" PRId64 " to %" PRId64, number, numbers.start,
         numbers.end);
  else
    NOTE(&trace->notes, step_missing, 1, "it has no steps; --step-name says which slices to take as steps");
}

// Other steps' work is about to be hidden and clipped, so how long it held this step's back is kept.
static void keep_holds(struct trace *trace, uint32_t step) {
  const struct slice *slices = trace->slices.items;
  AUTO_FREE bool *of_other_step = NEW(bool, trace->slices.count);
  trace_take_copy(trace, TABLE_HELD);
  while (trace->held.count < trace->slices.count) ARRAY_PUSH(trace->held, UNKNOWN);
  int64_t *held = trace->held.items;
  uint32_t previous = NONE;
  ARRAY_EACH (work, trace->work) {
    uint32_t id = work->facts.slice;
    of_other_step[id] = work->step != step;
    if (previous != NONE && of_other_step[previous] && slices[previous].track == slices[id].track)
      held[id] = slice_end(&slices[previous]);
    previous = id;
  }
  ARRAY_EACH (flow, trace->flows)
    if (of_other_step[flow->from]) held[flow->to] = MAX(held[flow->to], slice_end(&slices[flow->from]));
}

// On the host a step lasts as long as its marker, and on devices from its first work to its last.
static void narrow_to_step(struct selector *selector) {
  struct trace *trace = selector->trace;
  struct extent on_host = {0}, on_device = {0};
  for (uint32_t i = 0; i < trace->steps.count; i++) {
    const struct step *step = &trace->steps.items[i];
    if (step->number != selector->selection->step) continue;
    selector->step = i;
    extent_cover(&on_host, step->start, step->start + MAX(step->duration, 1));
  }
  ARRAY_EACH (work, trace->work) {
    const struct slice *slice = &trace->slices.items[work->facts.slice];
    if (on_host.known && work->step == selector->step)
      extent_cover(&on_device, slice->start, slice->start + MAX(slice->duration, 1));
  }
  if (!on_host.known) note_missing_step(trace, selector->selection->step);
  if (on_host.known) keep_holds(trace, selector->step);
  trace->step_on_host = on_host;
  if (!on_device.known) on_device = on_host;
  selector->windows[SIDE_HOST] = narrowed(selector->asked, on_host.start, on_host.end);
  selector->windows[SIDE_DEVICE] = narrowed(selector->asked, on_device.start, on_device.end);
}

static bool selects_place(struct selector *selector, const struct group *group, string_id name) {
  if (selector->selection->hides_side[group->side]) return false;
  if (!selector->tracks.count || globs_match(&selector->tracks, name) ||
      globs_match(&selector->tracks, group->name))
    return true;
  AUTO_FREE char *path =
      memory_format("%s/%s", trace_text(selector->trace, group->name), trace_text(selector->trace, name));
  return globs_match_text(&selector->tracks, path);
}

static bool selects_name(struct selector *selector, uint32_t track, string_id name) {
  return !selector->trace->tracks.items[track].hidden &&
         (!selector->names.count || globs_match(&selector->names, name));
}

static void clip(struct window window, int64_t *start, int64_t *duration) {
  if (window.from >= window.until) return;
  int64_t end = MIN(MAX(*start + *duration, window.from), window.until);
  *start = MIN(MAX(*start, window.from), window.until);
  *duration = end - *start;
}

// Hides what is not selected whatever the time.
static void filter_slices(struct selector *selector) {
  struct trace *trace = selector->trace;
  AUTO_FREE bool *launched = selector->names.count ? find_launched_by(trace, &selector->names) : NULL;
  for (size_t i = 0; i < trace->slices.count; i++) {
    struct slice *slice = &trace->slices.items[i];
    bool named = selects_name(selector, slice->track, slice->name) ||
                 (launched && launched[i] && !trace->tracks.items[slice->track].hidden);
    if (!named || slice->duration < selector->selection->min_duration) slice->flags |= SLICE_HIDDEN;
  }
  ARRAY_EACH (work, trace->work)
    if (selector->selection->step != UNKNOWN && work->step != selector->step)
      trace->slices.items[work->facts.slice].flags |= SLICE_HIDDEN;
}

static void find_margins(struct trace *trace, struct window window) {
  trace->window = (struct extent){window.from, window.until, true};
  trace_free_rows(trace, TABLE_MARGINS);
  ARRAY_EACH (work, trace->work) {
    const struct slice *slice = &trace->slices.items[work->facts.slice];
    if (window.from < window.until && slice_is_shown(slice) &&
        !touches(window, slice->start, slice->duration))
      add_to_margin(trace, work);
  }
}

static void select_slices(struct selector *selector) {
  struct trace *trace = selector->trace;
  trace_take_copy(trace, TABLE_SLICES);
  filter_slices(selector);
  find_margins(trace, selector->windows[SIDE_DEVICE]);
  ARRAY_EACH (slice, trace->slices) {
    struct window window = selector->windows[trace_group_of(trace, slice->track)->side];
    if (!touches(window, slice->start, slice->duration)) slice->flags |= SLICE_HIDDEN;
    clip(window, &slice->start, &slice->duration);
  }
}

// A row that has a time and a track is judged by the window of that track's side.
static bool selects_row(const struct selector *selector, const struct schema_table *table, const void *row) {
  enum side side = SIDE_HOST;
  int64_t start = UNKNOWN, length = 0;
  EACH_COLUMN (column, table) {
    if (column->optional || column->guard.size) continue;
    int64_t value = column_get(column, row);
    if (column->type == TYPE_ROW && !trace_row_is_shown(selector->trace, column->target, (size_t)value))
      return false;
    if (column->type == TYPE_ROW && column->target == TABLE_TRACKS)
      side = trace_group_of(selector->trace, (uint32_t)value)->side;
    if (column->type == TYPE_TIME) start = value;
    if (column->type == TYPE_LENGTH) length = value;
  }
  return start == UNKNOWN || touches(selector->windows[side], start, length);
}

static void select_rows(struct selector *selector, enum table_id id) {
  const struct schema_table *table = schema_table(id);
  struct row_array shared = *trace_rows(selector->trace, id);
  assert(!shared.capacity);
  *trace_rows(selector->trace, id) = (struct row_array){0};
  for (size_t i = 0; i < shared.count; i++) {
    const char *row = shared.items + i * table->row_size;
    if (selects_row(selector, table, row)) trace_append_rows(selector->trace, id, row, 1);
  }
}

static void select_steps(struct selector *selector) {
  struct trace *trace = selector->trace;
  trace_take_copy(trace, TABLE_STEPS);
  ARRAY_EACH (step, trace->steps)
    step->hidden = !touches(selector->asked, step->start, step->duration) ||
                   (selector->selection->step != UNKNOWN && step->number != selector->selection->step);
  ARRAY_EACH (work, trace->work)
    if (work->step != NONE) trace->steps.items[work->step].hidden = false;
}

static bool selects_by_time(const struct selection *selection) {
  return selection->from != UNKNOWN || selection->until != UNKNOWN || selection->step != UNKNOWN ||
         selection->min_duration;
}

static void select_aggregates(struct selector *selector, size_t count_before) {
  struct trace *trace = selector->trace;
  bool by_time = selects_by_time(selector->selection);
  NOTE(&trace->notes, aggregates_unselectable, by_time ? (int64_t)count_before : 0,
       "events that the input gives only as sums have no times, so a selection by time leaves them out");
  KEEP_IF(trace->aggregates, aggregate,
          !by_time && selects_name(selector, aggregate->track, aggregate->name));
}

// The list as a whole, or any of its items.
static bool names_item(struct selector *selector, string_id list) {
  if (!list) return false;
  bool found = globs_match(&selector->names, list);
  AUTO_FREE char *items = memory_copy_text(trace_text(selector->trace, list));
  for (char *item = items, *end; item && !found; item = end ? end + 2 : NULL) {
    end = strstr(item, ", ");
    if (end) *end = 0;
    found = globs_match_text(&selector->names, item);
  }
  return found;
}

// A dispatch's device stands for its group, and its pipeline's name for its track.
static bool selects_measure(struct selector *selector, const struct measure *measure) {
  const struct dispatch *dispatch = &selector->trace->dispatches.items[measure->dispatch];
  return selects_place(selector, &(struct group){dispatch->device, SIDE_DEVICE}, dispatch->name) &&
         (!selector->names.count || names_item(selector, measure->operators) ||
          names_item(selector, measure->labels));
}

static void select_measures(struct selector *selector) {
  struct trace *trace = selector->trace;
  trace_take_copy(trace, TABLE_MEASURES);
  KEEP_IF(trace->measures, measure, selects_measure(selector, measure));
  if (!selects_by_time(selector->selection)) return;
  NOTE(&trace->notes, measures_unselectable, (int64_t)trace->measures.count,
       "cycles have no times, so a selection by time or step leaves them out");
  trace->measures.count = 0;
}

static void select_samples_by_name(struct selector *selector) {
  const struct stacks *stacks = &selector->trace->stacks;
  AUTO_FREE bool *named = NEW(bool, stacks->list.count); // any frame of the stack matches
  for (uint32_t stack = 0; stack < stacks->list.count; stack++) {
    uint32_t caller = stacks->list.items[stack].caller;
    named[stack] = (caller != NONE && named[caller]) ||
                   globs_match(&selector->names, stacks_top(stacks, stack)->function);
  }
  KEEP_IF(selector->trace->samples, sample, sample->stack != NONE && named[sample->stack]);
  KEEP_IF(selector->trace->states, interval, interval->stack != NONE && named[interval->stack]);
  selector->trace->has_only_named_waits = true;
}

static int64_t count_untimed_samples(const struct trace *trace) {
  int64_t count = 0;
  ARRAY_EACH (sample, trace->samples) count = saturating_add(count, sample->count);
  return count;
}

static void select_samples(struct selector *selector, int64_t untimed_before) {
  struct trace *trace = selector->trace;
  const struct selection *selection = selector->selection;
  bool by_time = selection->from != UNKNOWN || selection->until != UNKNOWN || selection->step != UNKNOWN;
  NOTE(&trace->notes, samples_unselectable, by_time ? untimed_before : 0,
       "its samples have no times, so a selection by time leaves them out");
  if (by_time && untimed_before) KEEP_IF(trace->samples, sample, sample_has_time(sample));
  if (selector->names.count) select_samples_by_name(selector);
  ARRAY_EACH (interval, trace->states)
    clip(selector->windows[SIDE_HOST], &interval->start, &interval->duration);
}

// A counter's last point before the window gives its value at the edge.
static void select_series(struct selector *selector, struct window window) {
  struct trace *trace = selector->trace;
  trace_take_copy(trace, TABLE_COUNTER_POINTS);
  AUTO_FREE struct counter_point **last = NEW(struct counter_point *, trace->counters.count);
  AUTO_FREE bool *shown = NEW(bool, trace->counters.count);
  ARRAY_EACH (point, trace->counter_points)
    if (point->time <= window.from && (!last[point->counter] || point->time >= last[point->counter]->time))
      last[point->counter] = point;
  for (size_t i = 0; i < trace->counters.count; i++) {
    const struct counter *counter = &trace->counters.items[i];
    if (last[i] && window.from <= trace->extent.end) last[i]->time = window.from;
    shown[i] = selects_place(selector, &trace->groups.items[counter->group], counter->name) &&
               (!selector->names.count || globs_match(&selector->names, counter->name));
  }
  KEEP_IF(trace->counter_points, point, shown[point->counter] && holds(window, point->time));
}

static bool shows_anything(const struct trace *trace) {
  ARRAY_EACH (slice, trace->slices)
    if (slice_is_shown(slice)) return true;
  ARRAY_EACH (margin, trace->margins)
    if (margin_surrounds_window(margin)) return true;
  return trace->samples.count || trace->states.count || trace->aggregates.count ||
         trace->counter_points.count || trace->allocations.count || trace->measures.count;
}

bool selection_is_everything(const struct selection *selection) {
  return selection->from == UNKNOWN && selection->until == UNKNOWN && selection->step == UNKNOWN &&
         !selection->min_duration && !selection->tracks.count && !selection->names.count &&
         !selection->hides_side[SIDE_HOST] && !selection->hides_side[SIDE_DEVICE];
}

static struct globs globs_for(const text_list *patterns, const struct trace *trace) {
  return (struct globs){(const char *const *)patterns->items, patterns->count, &trace->strings};
}

static void select_tables(struct selector *selector, struct window either_side) {
  struct trace *trace = selector->trace;
  size_t aggregates = trace->aggregates.count;
  int64_t untimed_samples = count_untimed_samples(trace);
  trace_take_copy(trace, TABLE_TRACKS);
  ARRAY_EACH (track, trace->tracks)
    track->hidden = !selects_place(selector, &trace->groups.items[track->group], track->name);
  select_slices(selector);
  EACH_TABLE (id)
    if (schema_table(id)->is_selected) select_rows(selector, id);
  select_steps(selector);
  select_aggregates(selector, aggregates);
  select_measures(selector);
  select_samples(selector, untimed_samples);
  select_series(selector, either_side);
  trace_take_copy(trace, TABLE_ALLOCATIONS);
  select_allocations(trace, selector->windows[SIDE_HOST].from, selector->windows[SIDE_HOST].until,
                     &selector->tracks, &selector->names);
}

static void narrow(struct trace *view, const struct selection *selection, int64_t origin) {
  struct window asked = {
      selection->from == UNKNOWN ? INT64_MIN : time_clamp(saturating_add(origin, selection->from)),
      selection->until == UNKNOWN ? INT64_MAX : time_clamp(saturating_add(origin, selection->until))};
  struct selector selector = {view,
                              selection,
                              globs_for(&selection->tracks, view),
                              globs_for(&selection->names, view),
                              asked,
                              {asked, asked},
                              NONE};
  if (selection->step != UNKNOWN) narrow_to_step(&selector);
  struct window either_side = {MIN(selector.windows[0].from, selector.windows[1].from),
                               MAX(selector.windows[0].until, selector.windows[1].until)};
  select_tables(&selector, either_side);
  struct window left = narrowed(either_side, view->extent.start, view->extent.end);
  view->extent = left.from <= left.until ? (struct extent){left.from, left.until, view->extent.known}
                                         : (struct extent){0};
  NOTE(&view->notes, nothing_selected,
       !shows_anything(view) && (selection->step == UNKNOWN || selector.step != NONE),
       "the selection leaves nothing of it");
  globs_free(&selector.tracks);
  globs_free(&selector.names);
}

struct trace trace_view(const struct trace *whole, const struct selection *selection, int64_t origin) {
  struct trace view = *whole;
  view.is_view = true;
  EACH_TABLE (id) trace_rows(&view, id)->capacity = 0;
  view.notes = (note_list){0};
  notes_merge(&view.notes, &whole->notes);
  view.is_narrowed = !selection_is_everything(selection);
  if (view.is_narrowed) narrow(&view, selection, origin);
  return view;
}
