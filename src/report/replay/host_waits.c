#include "report/replay/host_waits.h"

#include "base/units.h"
#include "model/finish/finish.h"
#include "read/names/costs/kinds.h"
#include "read/names/frameworks.h"

#define CLOCK_ERROR (20 * MICROSECOND) // between the host and a device
#define SLOW_LAUNCH (100 * MICROSECOND)
#define SHORTEST_SILENCE (100 * MICROSECOND)
enum { LONG_QUEUE = 100, CLIMB_LIMIT = 1000, LANE_THREAD_LIMIT = 32 };

struct finder {
  struct replay *replay;
  const struct replayed *input;
  struct host_waits found;
  struct keys known; // by lane and start
  u32_array main_tracks;
  sort_array requests; // the operators that ask for collectives, by start
  size_t next_request;
};

static void add_wait(struct finder *finder, struct host_wait wait, uint32_t work, uint32_t exchange) {
  uint32_t index = keys_add(&finder->known, (uint64_t)wait.exchange << 32 | wait.lane, (uint64_t)wait.start);
  if (index == finder->found.waits.count) ARRAY_PUSH(finder->found.waits, wait);
  if (work != NONE || exchange != NONE)
    ARRAY_PUSH(finder->found.awaited, (struct awaited){index, work, exchange});
}

static void add_call(struct finder *finder, const struct slice *call, uint32_t work) {
  if (work != NONE)
    add_wait(finder,
             (struct host_wait){call->start, slice_end(call), finder->input->lane_of[call->track], NONE},
             work, NONE);
}

static bool add_stated(struct finder *finder, uint32_t id) {
  const struct trace *trace = finder->input->trace;
  bool is_stated = false;
  for (size_t i = trace_first_flow_to(trace, id); i < trace->flows.count && trace->flows.items[i].to == id;
       i++) {
    const struct flow *flow = &trace->flows.items[i];
    if (flow->kind != FLOW_WAIT || !trace_is_work(trace, &trace->slices.items[flow->from])) continue;
    add_call(finder, &trace->slices.items[id], finder->input->row_of[flow->from]);
    is_stated = true;
  }
  return is_stated;
}

// A wait for a stream or an event was for whatever ended last during it. If nothing did, it was for the
// latest launch, which has since become no wait at all.
static void add_sync(struct finder *finder, uint32_t id) {
  const struct replayed *input = finder->input;
  const struct slice *call = &input->trace->slices.items[id];
  bool is_stated = add_stated(finder, id),
       is_for_all = call_waits_for_device(trace_span(input->trace, call->name));
  int64_t deadline = slice_end(call) + MAX(CLOCK_ERROR, call->duration / 20);
  uint32_t last_ended = NONE, last_asked = NONE;
  for (size_t i = 0; i < MIN(input->queues.count, QUEUE_LIMIT); i++) {
    uint32_t row = queue_last_asked(input, &input->queues.items[i], call->start);
    if (row == NONE || slice_end(work_slice(input->trace, row)) > deadline) continue;
    if (is_for_all) add_call(finder, call, row);
    if (last_ended == NONE ||
        slice_end(work_slice(input->trace, row)) > slice_end(work_slice(input->trace, last_ended)))
      last_ended = row;
    if (last_asked == NONE || input->asked.items[row] > input->asked.items[last_asked]) last_asked = row;
  }
  if (is_stated || is_for_all) return;
  uint32_t earlier = work_last_ended(input, slice_end(call));
  if (last_ended == NONE || slice_end(work_slice(input->trace, last_ended)) <= call->start)
    last_ended = earlier != NONE && slice_end(work_slice(input->trace, earlier)) > call->start &&
                         input->asked.items[earlier] < call->start
                     ? earlier
                     : last_asked;
  add_call(finder, call, last_ended);
  finder->replay->guesses[GUESS_SYNC] += last_ended != NONE;
}

// A launch blocks until its copy to or from the host is done, or until its queue has room.
static void add_blocking_launch(struct finder *finder, const struct queue *queue, uint32_t row) {
  const struct replayed *input = finder->input;
  const struct slice *work = work_slice(input->trace, row),
                     *call = &input->trace->slices.items[input->trace->work.items[row].launch];
  if (input->lane_of[call->track] == NONE) return;
  if (work->class == CLASS_MEMORY && slice_end(work) <= slice_end(call) && work->start >= call->start &&
      copy_leaves_device(trace_span(input->trace, work->name)))
    add_call(finder, call, row);
  if (call->duration < SLOW_LAUNCH || row - queue->first < LONG_QUEUE ||
      work_slice(input->trace, row - LONG_QUEUE)->start < slice_end(call))
    return;
  uint32_t ended = work_last_ended(input, slice_end(call));
  if (ended == NONE || slice_end(work_slice(input->trace, ended)) <= call->start ||
      input->asked.items[ended] >= call->start)
    return;
  add_call(finder, call, ended);
  finder->replay->guesses[GUESS_FULL_QUEUE]++;
}

// Narrows the stretch around a time to that in which a thread began and ended nothing. False if it was
// computing.
static bool narrow_silence(const struct trace *trace, const struct track *track, int64_t time,
                           struct host_wait *silence) {
  uint32_t after = track_position_after(trace, track, time, track->first);
  if (after < track->first + track->count)
    silence->end = MIN(silence->end, trace->slices.items[trace->order.items[after]].start);
  uint32_t id = after > track->first ? trace->order.items[after - 1] : NONE;
  for (int depth = 0; id != NONE && slice_end(&trace->slices.items[id]) <= time; depth++) {
    if (depth == CLIMB_LIMIT) return false;
    silence->start = MAX(silence->start, slice_end(&trace->slices.items[id]));
    id = trace->slices.items[id].parent;
  }
  if (id == NONE) return true;
  const struct slice *around = &trace->slices.items[id];
  silence->start = MAX(silence->start, around->start);
  silence->end = MIN(silence->end, slice_end(around));
  if (around->class == CLASS_OPERATOR && !around->purpose)
    return span_contains(trace_span(trace, around->name), "wait");
  return around->purpose != PURPOSE_LOAD_DATA && around->class != CLASS_LAUNCH &&
         around->class != CLASS_COMMUNICATION;
}

// A wait that no call shows: the main lane does nothing, and goes on soon after something else has ended.
static bool add_silence(struct finder *finder, int64_t ended, int64_t wake_up, uint32_t work,
                        uint32_t exchange) {
  const struct trace *trace = finder->input->trace;
  struct host_wait silence = {INT64_MIN, INT64_MAX, 0, NONE};
  ARRAY_EACH (track, finder->main_tracks)
    if (!narrow_silence(trace, &trace->tracks.items[*track], ended, &silence)) return false;
  if (silence.start == INT64_MIN || silence.end == INT64_MAX) return false;
  int64_t length = silence.end - silence.start;
  if (length < SHORTEST_SILENCE || silence.end - ended > MAX(wake_up, length / 10)) return false;
  add_wait(finder, silence, work, exchange);
  finder->replay->guesses[GUESS_SILENCE]++;
  return true;
}

static void find_requests(struct finder *finder) {
  const struct trace *trace = finder->input->trace;
  for (uint32_t id = 0; id < trace->slices.count; id++) {
    const struct slice *slice = &trace->slices.items[id];
    if (slice->class == CLASS_OPERATOR && operator_asks_for_collective(trace_span(trace, slice->name)))
      ARRAY_PUSH(finder->requests, (struct sort_item){slice->start, .row = slice->name});
  }
  sort_items(finder->requests.items, finder->requests.count);
}

// Other threads carry out collectives in the order of the requests, which may have waited for a free one.
static int64_t time_of_request(struct finder *finder, const struct exchange *exchange, int64_t start) {
  while (finder->next_request < finder->requests.count &&
         finder->requests.items[finder->next_request].key <= start) {
    struct sort_item request = finder->requests.items[finder->next_request++];
    if (collective_kind_of(trace_span(finder->input->trace, request.row)) == exchange->kind)
      return request.key;
  }
  return start;
}

// A collective that no wait is seen for has at least ended with its step.
static void add_host_collective(struct finder *finder, uint32_t index) {
  const struct trace *trace = finder->input->trace;
  const struct slice *slice = &trace->slices.items[finder->input->exchanges.items[index].facts.slice];
  uint32_t lane = finder->input->lane_of[slice->track], step = trace_step_at(trace, slice->start);
  if (lane == NONE) return;
  add_wait(finder,
           (struct host_wait){slice->start, slice_end(slice), lane, index,
                              time_of_request(finder, &finder->input->exchanges.items[index], slice->start)},
           NONE, NONE);
  if (!lane || add_silence(finder, slice_end(slice), 2 * MILLISECOND, NONE, index) || step == NONE) return;
  int64_t step_end = trace->steps.items[step].start + trace->steps.items[step].duration;
  if (slice_end(slice) > step_end) return;
  add_wait(finder, (struct host_wait){step_end, step_end, 0, NONE}, NONE, index);
  finder->replay->guesses[GUESS_COLLECTIVE]++;
}

// Only where the main lane records no waits of its own, as JAX's does not.
static void add_drains(struct finder *finder) {
  const struct replayed *input = finder->input;
  int64_t next_asked = INT64_MAX; // of all the work that ends later
  for (size_t i = input->by_end.count; i-- > 0;) {
    struct sort_item ended = input->by_end.items[i];
    if (next_asked > ended.key) add_silence(finder, ended.key, 100 * MICROSECOND, ended.row, NONE);
    next_asked = MIN(next_asked, input->asked.items[ended.row]);
  }
}

struct host_waits find_host_waits(struct replay *replay, const struct replayed *input) {
  const struct trace *trace = input->trace;
  struct finder finder = {replay, input};
  for (uint32_t id = 0; id < trace->tracks.count && finder.main_tracks.count < LANE_THREAD_LIMIT; id++)
    if (input->lane_of[id] == 0) ARRAY_PUSH(finder.main_tracks, id);
  bool records_waits = input->runs_operators;
  ARRAY_EACH (id, input->syncs) {
    uint32_t lane = input->lane_of[trace->slices.items[*id].track];
    if (lane != NONE) add_sync(&finder, *id);
    records_waits |= lane == 0;
  }
  ARRAY_EACH (queue, input->queues)
    for (uint32_t row = queue->first; row < queue->first + queue->count; row++)
      if (trace->work.items[row].launch != NONE) add_blocking_launch(&finder, queue, row);
  if (input->exchanges.count && input->exchanges.items->work == NONE) find_requests(&finder);
  for (uint32_t i = 0; i < input->exchanges.count; i++)
    if (input->exchanges.items[i].work == NONE) add_host_collective(&finder, i);
  if (!records_waits) add_drains(&finder);
  keys_free(&finder.known);
  ARRAY_FREE(finder.main_tracks);
  ARRAY_FREE(finder.requests);
  return finder.found;
}

void host_waits_free(struct host_waits *found) {
  ARRAY_FREE(found->waits);
  ARRAY_FREE(found->awaited);
}
