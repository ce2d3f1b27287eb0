// What each piece of work waited for: its launch, its queue, and work on other queues.
#include "base/numbers.h"
#include "base/search.h"
#include "base/units.h"
#include "report/replay/stream_waits.h"

// A delay past this, which ends just as other work does, is a wait for that work.
#define ODD_DELAY (10 * MICROSECOND)
#define LONGEST_USUAL_DELAY (50 * MICROSECOND)
enum { SAMPLE_LIMIT = 2000, CANDIDATE_LIMIT = 8 };

// Medians, of the cases in which nothing else was in the way.
struct usual_delays {
  int64_t launch; // from the start of the call
  int64_t queue;  // from the end of the work before
  int64_t other;  // from the end of work on another queue
};

static int64_t median_delay(sort_array *samples, int64_t otherwise) {
  sort_items(samples->items, samples->count);
  int64_t median = samples->count ? samples->items[samples->count / 2].key : otherwise;
  ARRAY_FREE(*samples);
  return MIN(median, LONGEST_USUAL_DELAY);
}

static struct usual_delays find_usual_delays(const struct replayed *input, const sort_array *waits) {
  sort_array launch = {0}, queue = {0}, other = {0};
  size_t count = input->trace->work.count;
  for (uint32_t row = 1; row < count; row += (uint32_t)(count / SAMPLE_LIMIT) | 1) {
    const struct work *work = &input->trace->work.items[row];
    const struct slice *slice = work_slice(input->trace, row), *before = work_slice(input->trace, row - 1);
    if (slice->class != CLASS_COMPUTE || before->track != slice->track) continue;
    if (work->launch == NONE || work->launch_start + LONGEST_USUAL_DELAY < slice_end(before))
      ARRAY_PUSH(queue, (struct sort_item){MAX(slice->start - slice_end(before), 0)});
    else if (slice_end(before) < work->launch_start)
      ARRAY_PUSH(launch, (struct sort_item){slice->start - work->launch_start});
  }
  for (size_t i = 0; i < waits->count; i += waits->count / SAMPLE_LIMIT + 1) {
    int64_t delay = work_slice(input->trace, (uint32_t)waits->items[i].key)->start -
                    slice_end(work_slice(input->trace, waits->items[i].row));
    if (delay < ODD_DELAY) ARRAY_PUSH(other, (struct sort_item){MAX(delay, 0)});
  }
  return (struct usual_delays){median_delay(&launch, 10 * MICROSECOND), median_delay(&queue, MICROSECOND),
                               median_delay(&other, 2 * MICROSECOND)};
}

// Graphs and default streams wait with no call, and some profilers record none. NONE if nothing fits.
static uint32_t awaited_by_timing(const struct replayed *input, uint32_t row, const cause_list *causes) {
  const struct slice *slice = work_slice(input->trace, row);
  int64_t ready = causes->count ? INT64_MIN : input->trace->extent.start;
  ARRAY_EACH (cause, *causes) ready = MAX(ready, cause->time + cause->usual_delay);
  int64_t delay = slice->start - ready;
  if (delay <= ODD_DELAY || input->queues.count < 2) return NONE;
  size_t ended = COUNT_LEADING(i, input->by_end.count, input->by_end.items[i].key <= slice->start);
  for (size_t back = 1; back <= MIN(ended, CANDIDATE_LIMIT); back++) {
    struct sort_item other = input->by_end.items[ended - back];
    if (other.key <= ready || slice->start - other.key > MAX(delay / 10, MIN(delay / 2, 2 * ODD_DELAY)))
      break;
    const struct slice *candidate = work_slice(input->trace, other.row);
    if (candidate->track != slice->track && candidate->start < slice->start &&
        input->asked.items[other.row] <= input->asked.items[row])
      return other.row;
  }
  return NONE;
}

static struct cause end_of(const struct replayed *input, uint32_t row, int64_t usual_delay) {
  return (struct cause){end_node(input, row), slice_end(work_slice(input->trace, row)), usual_delay};
}

// The end of a collective is set when the ranks are joined.
static void note_transfers(struct replayed *input) {
  for (size_t i = 0; i < input->exchanges.count; i++) {
    uint32_t row = input->exchanges.items[i].work;
    if (row != NONE)
      input->transfers.items[i] = (struct transfer){start_node(input, row), end_node(input, row)};
  }
}

struct linker {
  struct replay *replay;
  struct replayed *input;
  sort_array waits;
  size_t next_wait;
  struct usual_delays usual;
  cause_list causes;
};

// Returns the part of its delay that nothing explains.
static int64_t link_work(struct linker *linker, uint32_t row, bool is_first) {
  const struct replayed *input = linker->input;
  const struct work *work = &input->trace->work.items[row];
  cause_list *causes = &linker->causes;
  if (!is_first) ARRAY_PUSH(*causes, end_of(input, row - 1, linker->usual.queue));
  if (work->launch != NONE && input->lane_of[input->trace->slices.items[work->launch].track] != NONE)
    ARRAY_PUSH(*causes, (struct cause){point_node(input, input->row_of[work->launch]), work->launch_start,
                                       linker->usual.launch});
  for (; linker->next_wait < linker->waits.count && linker->waits.items[linker->next_wait].key == row;
       linker->next_wait++)
    ARRAY_PUSH(*causes, end_of(input, linker->waits.items[linker->next_wait].row, linker->usual.other));
  uint32_t other = awaited_by_timing(input, row, causes);
  if (other != NONE) ARRAY_PUSH(*causes, end_of(input, other, linker->usual.other));
  linker->replay->guesses[GUESS_TIMING] += other != NONE;
  struct replay_graph *graph = &linker->replay->graph;
  if (work_slice(input->trace, row)->class != CLASS_COMMUNICATION)
    ARRAY_PUSH(graph->edges, (struct edge){start_node(input, row), end_node(input, row)});
  int64_t excess =
      graph_add_causes(graph, start_node(input, row), work_slice(input->trace, row)->start, causes);
  bool was_launching = work->launch != NONE && work_slice(input->trace, row)->start <=
                                                   work->launch_start + work->launch_duration + ODD_DELAY;
  return is_first || was_launching || excess <= ODD_DELAY ? 0 : excess;
}

// Only the queue that computes most is judged, since the others have little to wait for.
void replay_add_devices(struct replay *replay, struct replayed *input) {
  struct linker linker = {replay, input, find_stream_waits(replay, input)};
  linker.usual = find_usual_delays(input, &linker.waits);
  int64_t busiest = 0;
  double unexplained = 0;
  ARRAY_EACH (queue, input->queues) {
    int64_t delays = 0, busy = 0;
    for (uint32_t row = queue->first; row < queue->first + queue->count; row++) {
      delays = saturating_add(delays, link_work(&linker, row, row == queue->first));
      if (work_slice(input->trace, row)->class == CLASS_COMPUTE)
        busy = saturating_add(busy, work_slice(input->trace, row)->duration);
    }
    int64_t span = slice_end(work_slice(input->trace, queue->first + queue->count - 1)) -
                   work_slice(input->trace, queue->first)->start;
    if (busy > busiest) unexplained = (double)delays / (double)MAX(span, 1);
    busiest = MAX(busiest, busy);
  }
  replay->unexplained = MAX(replay->unexplained, MIN(unexplained, 1));
  note_transfers(input);
  ARRAY_FREE(linker.waits);
  ARRAY_FREE(linker.causes);
}
