#include "report/replay/replay.h"

#include "base/search.h"
#include "base/units.h"

void replay_index_work(struct replayed *input) {
  const struct trace *trace = input->trace;
  ARRAY_PREFAULT(input->asked, trace->work.count);
  ARRAY_PREFAULT(input->by_end, trace->work.count);
  for (uint32_t row = 0; row < trace->work.count; row++) {
    const struct work *work = &trace->work.items[row];
    const struct slice *slice = work_slice(input->trace, row);
    bool is_first = !row || work_slice(input->trace, row - 1)->track != slice->track;
    if (is_first) ARRAY_PUSH(input->queues, (struct queue){row, 0, trace->tracks.items[slice->track].group});
    ARRAY_LAST(input->queues).count++;
    int64_t before = is_first ? INT64_MIN : ARRAY_LAST(input->asked);
    ARRAY_PUSH(input->asked, work->launch == NONE ? before : MAX(before, work->launch_start));
    ARRAY_PUSH(input->by_end, (struct sort_item){slice_end(slice), .row = row});
    input->row_of[work->facts.slice] = row;
  }
  sort_items(input->by_end.items, input->by_end.count);
}

uint32_t queue_last_asked(const struct replayed *input, const struct queue *queue, int64_t time) {
  size_t count = COUNT_LEADING(i, queue->count, input->asked.items[queue->first + i] < time);
  return count ? queue->first + (uint32_t)count - 1 : NONE;
}

uint32_t work_last_ended(const struct replayed *input, int64_t time) {
  size_t count = COUNT_LEADING(i, input->by_end.count, input->by_end.items[i].key <= time);
  return count ? input->by_end.items[count - 1].row : NONE;
}

uint32_t lane_point_at(const struct replayed *input, const struct host_lane *lane, int64_t time) {
  size_t count = COUNT_LEADING(i, lane->count, input->points.items[lane->first + i].time <= time);
  return lane->first + (uint32_t)MAX(count, 1) - 1;
}

static void replayed_free(struct replayed *input) {
  free(input->row_of);
  free(input->lane_of);
  ARRAY_FREE(input->asked);
  ARRAY_FREE(input->queues);
  ARRAY_FREE(input->by_end);
  ARRAY_FREE(input->lanes);
  ARRAY_FREE(input->points);
  ARRAY_FREE(input->syncs);
  ARRAY_FREE(input->exchanges);
  ARRAY_FREE(input->transfers);
  ARRAY_FREE(input->milestones);
}

static void add_input(struct replay *replay, const struct trace *trace) {
  struct replayed input = {trace, replay->graph.node_count, .row_of = indexes_new(trace->slices.count),
                           .exchanges = find_exchanges(trace)};
  ARRAY_EXTEND(input.transfers, input.exchanges.count, 0);
  replay_index_work(&input);
  replay_find_lanes(&input);
  if (!trace->work.count && !input.lanes.count) {
    replayed_free(&input);
    return;
  }
  input.first_point = start_node(&input, (uint32_t)trace->work.count);
  replay_add_host(replay, &input);
  replay->graph.node_count = point_node(&input, (uint32_t)input.points.count);
  replay_add_devices(replay, &input);
  replay_find_milestones(&input);
  ARRAY_PUSH(replay->inputs, input);
}

struct replay replay_build(const struct trace *traces, size_t count) {
  struct replay replay = {0};
  for (size_t i = 0; i < count; i++) add_input(&replay, &traces[i]);
  replay_join_ranks(&replay);
  graph_seal(&replay.graph);
  return replay;
}

void replay_free(struct replay *replay) {
  ARRAY_EACH (input, replay->inputs) replayed_free(input);
  ARRAY_FREE(replay->inputs);
  ARRAY_FREE(replay->graph.edges);
}

void replay_add_notes(const struct replay *replay, note_list *notes) {
  const int64_t *guesses = replay->guesses;
  NOTE(notes, inferred_syncs, guesses[GUESS_SYNC],
       "calls that wait were taken to wait for the work launched before them");
  NOTE(notes, inferred_silences, guesses[GUESS_SILENCE],
       "a thread that did nothing until a collective or the device's work ended was taken to wait for that");
  NOTE(notes, inferred_full_queues, guesses[GUESS_FULL_QUEUE],
       "slow launches behind a long queue were taken to wait for room in it");
  NOTE(notes, inferred_events, guesses[GUESS_EVENT],
       "waits between streams were matched by the order of the calls");
  NOTE(notes, inferred_by_timing, guesses[GUESS_TIMING],
       "work that began late, just as other work ended, was taken to wait for that");
  NOTE(notes, inferred_collectives, guesses[GUESS_COLLECTIVE],
       "collectives were taken to follow the compute launched before them, and to end before the optimizer "
       "or the next step");
  ARRAY_EACH (input, replay->inputs)
    NOTE(notes, inferred_backlog, input->backlog > 0,
         "the first %s are left out, as the device seems to have been busy with work from before the "
         "recording",
         format_duration(input->backlog).text);
  NOTE(notes, replay_unexplained, replay->unexplained > UNEXPLAINED_LIMIT,
       "for %s of the time work was delayed by nothing that the trace shows. Those delays stay as they are, "
       "so gains may be far off",
       format_share(replay->unexplained).text);
  NOTE(notes, replay_lacks_ranks, replay->lone_collectives,
       "collectives lack some of their ranks, so any wait for those counts as transfer. Give all the ranks");
}
