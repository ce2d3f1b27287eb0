#include "report/replay/stream_waits.h"

#include "base/search.h"
#include "base/units.h"
#include "read/names/frameworks.h"

#define ROUNDING (2 * MICROSECOND) // by which work may seem to begin before what it waited for has ended
enum { SEARCH_LIMIT = 4096 };

struct finder {
  struct replay *replay;
  const struct replayed *input;
  sort_array waits;
  sort_array by_launch; // rows
};

static bool could_wait(const struct replayed *input, uint32_t row, uint32_t other) {
  return other != NONE &&
         slice_end(work_slice(input->trace, other)) - ROUNDING <= work_slice(input->trace, row)->start &&
         work_slice(input->trace, other)->start <= work_slice(input->trace, row)->start &&
         work_slice(input->trace, other)->track != work_slice(input->trace, row)->track;
}

// Returns whether the trace states waits between streams, as it then does all.
static bool add_stated(struct finder *finder) {
  const struct replayed *input = finder->input;
  const struct trace *trace = input->trace;
  bool has_waits = false;
  ARRAY_EACH (flow, trace->flows) {
    if (flow->kind == FLOW_LAUNCH || !trace_is_work(trace, &trace->slices.items[flow->to]) ||
        !trace_is_work(trace, &trace->slices.items[flow->from]))
      continue;
    has_waits |= flow->kind == FLOW_WAIT;
    if (could_wait(input, input->row_of[flow->to], input->row_of[flow->from]))
      ARRAY_PUSH(finder->waits,
                 (struct sort_item){input->row_of[flow->to], .row = input->row_of[flow->from]});
  }
  return has_waits;
}

// An event marks the last work that its stream had been given. Of the streams that it could have been on,
// this takes the one that ended last.
static void add_latest_before(struct finder *finder, uint32_t row, int64_t time, enum guess guess) {
  const struct replayed *input = finder->input;
  uint32_t group = input->trace->tracks.items[work_slice(input->trace, row)->track].group, best = NONE;
  for (size_t i = 0; i < MIN(input->queues.count, QUEUE_LIMIT); i++) {
    uint32_t other =
        input->queues.items[i].group == group ? queue_last_asked(input, &input->queues.items[i], time) : NONE;
    if (!could_wait(input, row, other) ||
        (guess == GUESS_COLLECTIVE && work_slice(input->trace, other)->class == CLASS_COMMUNICATION))
      continue;
    if (best == NONE ||
        slice_end(work_slice(input->trace, other)) > slice_end(work_slice(input->trace, best)))
      best = other;
  }
  if (best == NONE) return;
  ARRAY_PUSH(finder->waits, (struct sort_item){row, .row = best});
  finder->replay->guesses[guess]++;
}

static size_t count_launched(const struct finder *finder, int64_t time) {
  return COUNT_LEADING(i, finder->by_launch.count, finder->by_launch.items[i].key < time);
}

// A call does not say which stream it makes wait. That is mostly the one of the next launch. Where two calls
// come before one launch, the first is taken to be for the next launch on another stream.
static void add_awaits(struct finder *finder) {
  const struct replayed *input = finder->input;
  const struct sort_item *launches = finder->by_launch.items;
  size_t last_place = SIZE_MAX;
  int64_t last_time = 0;
  ARRAY_EACH (id, input->trace->order) {
    const struct slice *call = &input->trace->slices.items[*id];
    if (call->purpose != PURPOSE_AWAIT_EVENT) continue;
    size_t place = count_launched(finder, call->start),
           end = MIN(place + SEARCH_LIMIT / 64, finder->by_launch.count);
    if (place == end) continue;
    add_latest_before(finder, launches[place].row, call->start, GUESS_EVENT);
    size_t other = place == last_place ? place : end;
    while (other < end && work_slice(input->trace, launches[other].row)->track ==
                              work_slice(input->trace, launches[place].row)->track)
      other++;
    if (other < end) add_latest_before(finder, launches[other].row, last_time, GUESS_EVENT);
    last_place = place;
    last_time = call->start;
  }
}

// The results of a step's collectives are needed by its optimizer, or at the latest by the next step.
static void add_consumer(struct finder *finder, uint32_t row) {
  const struct replayed *input = finder->input;
  const struct trace *trace = input->trace;
  size_t first = count_launched(finder, input->asked.items[row]);
  string_id plain_scope = 0;
  for (size_t i = first; i < MIN(first + SEARCH_LIMIT, finder->by_launch.count); i++) {
    uint32_t later = finder->by_launch.items[i].row;
    const struct work *work = &trace->work.items[later];
    if (work_slice(input->trace, later)->class != CLASS_COMPUTE) continue;
    bool needs_it = work->step != trace->work.items[row].step ||
                    (work->facts.scope != plain_scope &&
                     phase_of_name(trace_span(trace, work->facts.scope)) == PHASE_OPTIMIZER);
    plain_scope = work->facts.scope;
    if (!needs_it) continue;
    if (could_wait(input, later, row)) {
      ARRAY_PUSH(finder->waits, (struct sort_item){later, .row = row});
      finder->replay->guesses[GUESS_COLLECTIVE]++;
    }
    return;
  }
}

static void add_collectives(struct finder *finder) {
  const struct replayed *input = finder->input;
  const struct work *work = input->trace->work.items;
  ARRAY_EACH (exchange, input->exchanges) {
    uint32_t row = exchange->work;
    if (row == NONE || work[row].launch == NONE || !exchange->id) continue;
    add_latest_before(finder, row, work[row].launch_start, GUESS_COLLECTIVE);
    bool is_last = row + 1 == input->trace->work.count || work[row + 1].step != work[row].step ||
                   work_slice(input->trace, row + 1)->track != work_slice(input->trace, row)->track;
    if (is_last && work[row].step != NONE) add_consumer(finder, row);
  }
}

sort_array find_stream_waits(struct replay *replay, const struct replayed *input) {
  struct finder finder = {replay, input};
  if (input->queues.count > 1 && !add_stated(&finder) && input->lanes.count) {
    for (uint32_t row = 0; row < input->asked.count; row++)
      if (input->trace->work.items[row].launch != NONE)
        ARRAY_PUSH(finder.by_launch, (struct sort_item){input->asked.items[row], .row = row});
    sort_items(finder.by_launch.items, finder.by_launch.count);
    add_awaits(&finder);
    add_collectives(&finder);
  }
  sort_items(finder.waits.items, finder.waits.count);
  ARRAY_FREE(finder.by_launch);
  return finder.waits;
}
