// Joining the ranks' collectives.
//
// One ends a transfer's length after its last rank has arrived, and that rank spent least time in it. So each
// rank's time beyond the shortest is slack, whatever their clocks say.
#include "base/numbers.h"
#include "report/replay/replay.h"

#define STRAGGLER_SHARE 0.05 // of the run, by which it is later than the median rank

struct meeting {
  int64_t shortest, longest;
  uint32_t ranks, node;
};

typedef ARRAY(struct meeting) meeting_list;

static int64_t duration_of(const struct replayed *input, const struct exchange *exchange) {
  return input->trace->slices.items[exchange->facts.slice].duration;
}

static void gather_meetings(const struct replay *replay, struct keys *ids, meeting_list *meetings) {
  ARRAY_EACH (input, replay->inputs)
    ARRAY_EACH (exchange, input->exchanges) {
      if (!exchange->id) continue;
      uint32_t row = keys_add(ids, exchange->id, 0);
      if (row == meetings->count) ARRAY_PUSH(*meetings, (struct meeting){INT64_MAX, .node = NONE});
      struct meeting *meeting = &meetings->items[row];
      meeting->shortest = MIN(meeting->shortest, duration_of(input, exchange));
      meeting->longest = MAX(meeting->longest, duration_of(input, exchange));
      meeting->ranks++;
    }
}

// Returns how much later than the earliest rank this one came.
static int64_t join(struct replay *replay, struct replayed *input, size_t index, struct meeting *meeting) {
  const struct exchange *exchange = &input->exchanges.items[index];
  struct transfer *transfer = &input->transfers.items[index];
  struct replay_graph *graph = &replay->graph;
  int64_t duration = duration_of(input, exchange);
  int64_t expected = exchange->facts.group_size ? exchange->facts.group_size : input->trace->rank.world_size;
  replay->lone_collectives +=
      meeting && meeting->ranks < (exchange->facts.group_size ? expected : MIN(expected, 2));
  transfer->length = meeting ? meeting->shortest : duration;
  transfer->arrival = NONE;
  if (transfer->start == transfer->end) return 0; // on a thread that is not followed
  ARRAY_PUSH(graph->edges, (struct edge){transfer->start, transfer->end, duration - transfer->length});
  if (!meeting || meeting->ranks == 1) return 0;
  if (meeting->node == NONE) meeting->node = graph->node_count++;
  transfer->arrival = graph->node_count++;
  ARRAY_PUSH(graph->edges, (struct edge){transfer->start, transfer->arrival});
  ARRAY_PUSH(graph->edges, (struct edge){transfer->arrival, meeting->node, duration - transfer->length});
  ARRAY_PUSH(graph->edges, (struct edge){meeting->node, transfer->end});
  return meeting->longest - duration;
}

void replay_join_ranks(struct replay *replay) {
  AUTO(keys_free) struct keys ids = {0};
  AUTO_FREE meeting_list meetings = {0};
  AUTO_FREE sort_array lateness = {0};
  gather_meetings(replay, &ids, &meetings);
  ARRAY_EACH (input, replay->inputs) {
    int64_t late = 0;
    for (size_t i = 0; i < input->exchanges.count; i++) {
      uint64_t id = input->exchanges.items[i].id;
      late =
          saturating_add(late, join(replay, input, i, id ? &meetings.items[keys_find(&ids, id, 0)] : NULL));
    }
    if (input->exchanges.count)
      ARRAY_PUSH(lateness, (struct sort_item){late, .row = (uint32_t)(input - replay->inputs.items)});
  }
  sort_items(lateness.items, lateness.count);
  ARRAY_EACH (rank, lateness) {
    struct replayed *input = &replay->inputs.items[rank->row];
    int64_t behind = rank->key - lateness.items[(lateness.count - 1) / 2].key;
    input->is_straggler =
        behind > 0 && (double)behind >= STRAGGLER_SHARE * (double)extent_length(input->trace->extent);
  }
}
