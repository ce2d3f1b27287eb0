// What a replay measures: the time from the end of one step to the end of the next, or else the whole run.
#include "report/device/gap_walk.h"
#include "report/replay/replay.h"

#define SLOW_STEP 1.5    // times the median. Such steps at the start are warm-up
enum { STUB_PART = 10 }; // a profiler that stops begins one more step, of under this part of the others

static void add_work_ends(struct replayed *input, bool by_step) {
  const struct work *work = input->trace->work.items;
  ARRAY_EACH (queue, input->queues)
    for (uint32_t row = queue->first, last = row + queue->count - 1; row <= last; row++)
      if (by_step ? work[row].step != NONE && (row == last || work[row + 1].step != work[row].step)
                  : row == last)
        ARRAY_PUSH(input->milestones, (struct milestone){by_step ? work[row].step : 1, end_node(input, row),
                                                         slice_end(work_slice(input->trace, row))});
}

static void add_point(struct replayed *input, uint32_t step, uint32_t point) {
  ARRAY_PUSH(input->milestones,
             (struct milestone){step, point_node(input, point), input->points.items[point].time});
}

static void add_host_step_ends(struct replayed *input) {
  const struct trace *trace = input->trace;
  for (uint32_t i = 0; i < trace->steps.count; i++) {
    const struct step *step = &trace->steps.items[i];
    if (i && i + 1 == trace->steps.count && step->duration < step[-1].duration / STUB_PART) break;
    add_point(input, i, lane_point_at(input, input->lanes.items, step->start + step->duration));
  }
}

// The work with which the run really begins, if until then the devices were busy with what was launched
// before the recording. Otherwise NONE.
static uint32_t find_end_of_backlog(const struct trace *trace) {
  uint32_t first = NONE;
  for (uint32_t row = 0; row < trace->work.count; row++)
    if (work_may_follow_backlog(trace, &trace->work.items[row]) &&
        (first == NONE || work_slice(trace, row)->start < work_slice(trace, first)->start))
      first = row;
  if (first == NONE) return NONE;
  int64_t start = work_slice(trace, first)->start, quiet_from = trace->origin + (start - trace->origin) / 5;
  for (uint32_t row = 0; row < trace->work.count; row++)
    if (work_slice(trace, row)->start < start && slice_end(work_slice(trace, row)) > quiet_from) return NONE;
  return first;
}

static void measure_whole_run(struct replayed *input) {
  int64_t start = INT64_MAX;
  input->milestones.count = 0;
  add_work_ends(input, false);
  ARRAY_EACH (queue, input->queues) start = MIN(start, work_slice(input->trace, queue->first)->start);
  ARRAY_EACH (lane, input->lanes) {
    if (!lane->count) continue;
    start = MIN(start, input->points.items[lane->first].time);
    add_point(input, 1, lane->first + lane->count - 1);
  }
  ARRAY_PUSH(input->milestones, (struct milestone){0, NONE, start});
  uint32_t first = find_end_of_backlog(input->trace);
  if (first != NONE) {
    input->backlog = work_slice(input->trace, first)->start - start;
    ARRAY_PUSH(input->milestones, (struct milestone){0, start_node(input, first), start + input->backlog});
  }
  input->periods = 1;
  input->is_whole_run = true;
}

// `ends` has the steps that have milestones.
static size_t count_warm_up(const sort_array *ends) {
  AUTO_FREE sort_array periods = {0};
  for (size_t i = 1; i < ends->count; i++)
    ARRAY_PUSH(periods, (struct sort_item){ends->items[i].key - ends->items[i - 1].key});
  sort_items(periods.items, periods.count);
  int64_t median = periods.items[(periods.count - 1) / 2].key;
  double longest = SLOW_STEP * (double)median;
  size_t skipped = 0;
  while (skipped + 2 < ends->count &&
         (double)(ends->items[skipped + 1].key - ends->items[skipped].key) > longest)
    skipped++;
  return skipped;
}

// Only the first and the last of the measured steps matter to a mean.
void replay_find_milestones(struct replayed *input) {
  if (input->trace->work.count)
    add_work_ends(input, true);
  else
    add_host_step_ends(input);
  AUTO_FREE struct extent *extents = NEW(struct extent, input->trace->steps.count);
  ARRAY_EACH (milestone, input->milestones)
    extent_cover(&extents[milestone->step], milestone->time, milestone->time);
  AUTO_FREE sort_array ends = {0};
  for (uint32_t step = 0; step < input->trace->steps.count; step++)
    if (extents[step].known) ARRAY_PUSH(ends, (struct sort_item){extents[step].end, .row = step});
  size_t skipped = ends.count < 2 ? 0 : count_warm_up(&ends), kept = 0;
  if (ends.count < 2 || ARRAY_LAST(ends).key <= ends.items[skipped].key) {
    measure_whole_run(input);
    return;
  }
  input->periods = (uint32_t)(ends.count - 1 - skipped);
  ARRAY_EACH (milestone, input->milestones)
    if (milestone->step == ends.items[skipped].row || milestone->step == ARRAY_LAST(ends).row)
      input->milestones.items[kept++] =
          (struct milestone){milestone->step != ends.items[skipped].row, milestone->node, milestone->time};
  input->milestones.count = kept;
}
