// Finding the steps.
#include "base/numbers.h"
#include "base/sort.h"
#include "model/finish/finish.h"
#include "model/select/glob.h"

enum { BATCH_NESTING_LIMIT = 100 };

static bool is_on(const struct trace *trace, const struct slice *slice, enum side side) {
  return trace_group_of(trace, slice->track)->side == side;
}

// A slice directly inside another of its name is the same step or run.
static bool repeats_parent(const struct trace *trace, const struct slice *slice) {
  return slice->parent != NONE && trace->slices.items[slice->parent].name == slice->name;
}

// The host's slices, or the device's if the host has none with the name.
static void mark_by_name(struct trace *trace, const char *pattern) {
  AUTO(globs_free) struct globs globs = {&pattern, 1, &trace->strings};
  trace->pending.steps.count = 0;
  for (enum side side = SIDE_HOST; side <= SIDE_DEVICE && !trace->pending.steps.count; side++)
    for (uint32_t i = 0; i < trace->slices.count; i++) {
      const struct slice *slice = &trace->slices.items[i];
      if (globs_match(&globs, slice->name) && is_on(trace, slice, side) && !repeats_parent(trace, slice))
        ARRAY_PUSH(trace->pending.steps, (struct step_mark){i, UNKNOWN});
    }
  NOTE(&trace->notes, step_name_unmatched, !trace->pending.steps.count, "no slice matches --step-name '%s'",
       pattern);
}

// A server can mark one step with two ranges, one inside the other.
static void mark_batches(struct trace *trace) {
  for (uint32_t i = 0; i < trace->slices.count; i++) {
    const struct slice *slice = &trace->slices.items[i];
    if (slice->purpose != PURPOSE_SERVE_BATCH || !is_on(trace, slice, SIDE_HOST)) continue;
    uint32_t outer = slice->parent;
    for (int depth = 0; outer != NONE && trace->slices.items[outer].purpose != PURPOSE_SERVE_BATCH; depth++)
      outer = depth < BATCH_NESTING_LIMIT ? trace->slices.items[outer].parent : NONE;
    if (outer == NONE) ARRAY_PUSH(trace->pending.steps, (struct step_mark){i, UNKNOWN});
  }
}

static bool is_run(const struct trace *trace, const struct slice *slice, enum side side) {
  return slice->flags & SLICE_PROGRAM && is_on(trace, slice, side) && !repeats_parent(trace, slice);
}

struct run_sum {
  int64_t runs, time;
};

// Of programs run equally often, the one that took longest. 0 when none ran twice on one track.
static string_id most_repeated_program(const struct trace *trace, enum side side) {
  AUTO(keys_free) struct keys names = {0};
  AUTO_FREE ARRAY(struct run_sum) sums = {0};
  ARRAY_EACH (slice, trace->slices) {
    if (!is_run(trace, slice, side)) continue;
    uint32_t key = keys_add(&names, slice->name, slice->track);
    ARRAY_EXTEND(sums, (size_t)key + 1, 0);
    sums.items[key].runs++;
    sums.items[key].time = saturating_add(sums.items[key].time, slice->duration);
  }
  size_t best = 0;
  for (size_t i = 1; i < sums.count; i++)
    if (sums.items[i].runs != sums.items[best].runs ? sums.items[i].runs > sums.items[best].runs
                                                    : sums.items[i].time > sums.items[best].time)
      best = i;
  string_id name = sums.count && sums.items[best].runs > 1 ? (string_id)names.list.items[best].a : 0;
  return name;
}

// Takes the runs of the most repeated program as steps. The Nth run on each device belongs to step N.
static bool mark_by_program(struct trace *trace, enum side side) {
  string_id program = most_repeated_program(trace, side);
  for (size_t index = 0; program && index < trace->tracks.count; index++) {
    const struct track *track = &trace->tracks.items[index];
    int64_t number = 0;
    for (uint32_t position = track->first; position < track->first + track->count; position++) {
      const struct slice *slice = &trace->slices.items[trace->order.items[position]];
      if (slice->name == program && is_run(trace, slice, side))
        ARRAY_PUSH(trace->pending.steps, (struct step_mark){trace->order.items[position],
                                                            side == SIDE_DEVICE ? number++ : UNKNOWN});
    }
  }
  NOTE(&trace->notes, steps_guessed, program != 0,
       "nothing marks steps, so the runs of %s are taken as the steps; --step-name chooses others",
       trace_text(trace, program));
  return program;
}

// Marks with the same number make one step. Afterwards the marks are in order of time, and each holds its
// step's index where it held the number.
static void make_steps(struct trace *trace) {
  struct step_mark *marks = trace->pending.steps.items;
  size_t count = trace->pending.steps.count;
  AUTO_FREE struct sort_item *order = NEW(struct sort_item, count);
  AUTO_FREE struct step_mark *sorted = NEW(struct step_mark, count);
  bool numbered = false;
  for (uint32_t i = 0; i < count; i++) {
    order[i] = (struct sort_item){trace->slices.items[marks[i].slice].start, .row = i};
    numbered |= marks[i].number != UNKNOWN;
  }
  sort_items(order, count);
  AUTO(keys_free) struct keys numbers = {0};
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    struct step_mark mark = marks[order[i].row];
    if (numbered && mark.number == UNKNOWN) continue;
    const struct slice *slice = &trace->slices.items[mark.slice];
    int64_t number = numbered ? mark.number : (int64_t)i;
    uint32_t index = keys_add(&numbers, (uint64_t)number, 0);
    if (index == trace->steps.count) ARRAY_PUSH(trace->steps, (struct step){number, slice->start});
    struct step *step = &trace->steps.items[index];
    step->duration = MAX(step->duration, slice_end(slice) - step->start);
    sorted[kept++] = (struct step_mark){mark.slice, index};
  }
  if (kept) memcpy(marks, sorted, kept * sizeof *marks);
  trace->pending.steps.count = kept;
}

static void assign_by_run(struct trace *trace, const u32_array *runs) {
  AUTO(keys_free) struct keys marked = {0};
  ARRAY_EACH (mark, trace->pending.steps) keys_add(&marked, mark->slice, 0);
  for (size_t i = 0; i < trace->work.count; i++) {
    uint32_t mark = keys_find(&marked, runs->items[i], 0);
    if (mark != NONE) trace->work.items[i].step = (uint32_t)trace->pending.steps.items[mark].number;
  }
}

// Where the marks are the work itself, as for batches of tasks, steps may overlap in time.
static void assign_by_mark(struct trace *trace) {
  AUTO_FREE uint32_t *steps = indexes_new(trace->slices.count);
  ARRAY_EACH (mark, trace->pending.steps) steps[mark->slice] = (uint32_t)mark->number;
  ARRAY_EACH (work, trace->work) work->step = steps[work->facts.slice];
}

static void sort_steps(struct trace *trace) {
  size_t count = trace->steps.count;
  AUTO_FREE struct sort_item *order = NEW(struct sort_item, count);
  AUTO_FREE struct step *sorted = NEW(struct step, count);
  for (uint32_t i = 0; i < count; i++) order[i] = (struct sort_item){trace->steps.items[i].start, .row = i};
  sort_items(order, count);
  for (size_t i = 0; i < count; i++) sorted[i] = trace->steps.items[order[i].row];
  if (count) memcpy(trace->steps.items, sorted, count * sizeof *sorted);
}

void steps_settle_given(struct trace *trace) {
  sort_steps(trace);
  AUTO(keys_free) struct keys numbers = {0};
  size_t kept = 0;
  ARRAY_EACH (step, trace->steps) {
    int64_t end = time_clamp(saturating_add(step->start, step->duration));
    uint32_t place = keys_add(&numbers, (uint64_t)step->number, 0);
    if (place == kept) trace->steps.items[kept++] = (struct step){step->number, step->start};
    struct step *first = &trace->steps.items[place];
    first->duration = MAX(first->duration, end - first->start);
  }
  trace->steps.count = kept;
  ARRAY_EACH (mark, trace->pending.steps) mark->number = keys_find(&numbers, (uint64_t)mark->number, 0);
  if (!kept) trace->pending.steps.count = 0;
}

void finish_steps(struct trace *trace, const char *step_name, const u32_array *runs) {
  if (trace->steps.count && !step_name) {
    assign_by_mark(trace);
    return;
  }
  trace->steps.count = 0;
  if (step_name) mark_by_name(trace, step_name);
  if (!step_name && !trace->pending.steps.count) mark_batches(trace);
  bool marked = step_name || trace->pending.steps.count;
  bool device_runs = !marked && mark_by_program(trace, SIDE_DEVICE);
  bool host_runs = !marked && !device_runs && mark_by_program(trace, SIDE_HOST);
  make_steps(trace);
  if (device_runs)
    assign_by_run(trace, runs);
  else if (trace->steps.count && !step_name &&
           trace_is_work(trace, &trace->slices.items[trace->pending.steps.items[0].slice]))
    assign_by_mark(trace);
  else if (trace->steps.count)
    assign_steps_by_launch(trace, host_runs);
}
