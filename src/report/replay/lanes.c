// Which of the host's threads a replay follows.
#include "report/replay/replay.h"

struct thread_use {
  bool marks_steps, runs_backward, runs_operators, launches, communicates;
};

static struct thread_use *survey_threads(struct replayed *input) {
  const struct trace *trace = input->trace;
  struct thread_use *uses = NEW(struct thread_use, trace->tracks.count);
  ARRAY_EACH (slice, trace->slices) {
    struct thread_use *use = &uses[slice->track];
    use->marks_steps |= slice->class == CLASS_STEP || slice->purpose == PURPOSE_SERVE_BATCH;
    use->runs_backward |= slice->purpose == PURPOSE_BACKWARD;
    use->runs_operators |= slice->class == CLASS_OPERATOR;
    input->loads_data |= slice->purpose == PURPOSE_LOAD_DATA;
    if (slice->class == CLASS_SYNC) ARRAY_PUSH(input->syncs, (uint32_t)(slice - trace->slices.items));
  }
  ARRAY_EACH (work, trace->work)
    if (work->launch != NONE) uses[trace->slices.items[work->launch].track].launches = true;
  ARRAY_EACH (exchange, input->exchanges)
    if (exchange->work == NONE) uses[trace->slices.items[exchange->facts.slice].track].communicates = true;
  return uses;
}

// How likely it is to be the one that drives its process.
static uint64_t standing_of(const struct trace *trace, const struct thread_use *uses, uint32_t id) {
  const struct track *track = &trace->tracks.items[id];
  const struct thread_use *use = &uses[id];
  if (trace->groups.items[track->group].side != SIDE_HOST || track->derived || !track->count) return 0;
  bool drives = use->launches || use->runs_operators;
  return (uint64_t)(use->marks_steps << 2 | (drives && !use->runs_backward) << 1 | drives) << 32 |
         track->count;
}

static void add_lane(struct replayed *input, uint32_t track, uint32_t main) {
  input->lane_of[track] = (uint32_t)input->lanes.count;
  ARRAY_PUSH(input->lanes, (struct host_lane){.main = MIN(main, input->lane_of[track])});
}

void replay_find_lanes(struct replayed *input) {
  const struct trace *trace = input->trace;
  AUTO_FREE struct thread_use *uses = survey_threads(input);
  AUTO_FREE uint32_t *mains = indexes_new(trace->groups.count); // tracks
  uint32_t first = NONE;
  bool has_launches = false;
  input->lane_of = indexes_new(trace->tracks.count);
  for (uint32_t id = 0; id < trace->tracks.count; id++) {
    uint32_t *main = &mains[trace->tracks.items[id].group];
    uint64_t standing = standing_of(trace, uses, id);
    if (standing > (*main == NONE ? 0 : standing_of(trace, uses, *main))) *main = id;
    if (standing > (first == NONE ? 0 : standing_of(trace, uses, first))) first = id;
    has_launches |= uses[id].launches;
  }
  if (first == NONE || (trace->work.count && !has_launches)) return;
  add_lane(input, first, NONE);
  input->runs_operators = uses[first].runs_operators;
  for (uint32_t id = 0; id < trace->tracks.count; id++) {
    uint32_t main = mains[trace->tracks.items[id].group];
    if (main == NONE || !(uses[id].launches || uses[id].communicates || uses[id].runs_backward)) continue;
    if (input->lane_of[main] == NONE) add_lane(input, main, NONE);
    if (uses[id].runs_backward)
      input->lane_of[id] = input->lane_of[main];
    else if (id != main)
      add_lane(input, id, input->lane_of[main]);
  }
}
