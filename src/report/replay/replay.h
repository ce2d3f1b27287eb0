// The graph of one or more traces, and what its nodes stand for.
#pragma once

#include "base/sort.h"
#include "report/costs/exchanges.h"
#include "report/device/activity.h"
#include "report/replay/graph.h"

// A moment on the host. The time since the point before is the host's own, unless a wait ends here.
struct point {
  int64_t time;
  uint32_t previous; // or NONE where it follows no time of its own
};

// Threads that take turns, as a forward and a backward pass do, are one lane. A process's other threads
// follow its main lane whenever they wake.
struct host_lane {
  uint32_t first, count; // its points, in order of time
  uint32_t main;         // a lane
};

// A stream or a core.
struct queue {
  uint32_t first, count; // rows of work
  uint32_t group;
};

// The end of a step is the latest of its milestones.
struct milestone {
  uint32_t step; // once all are found: 0 where the measure begins, and 1 where it ends
  uint32_t node; // or NONE for a time that never moves
  int64_t time;
};

// The nodes of an exchange.
struct transfer {
  uint32_t start, end, arrival; // the last leads to the other ranks; NONE without them
  int64_t length;               // less its wait for them
};

struct replayed {
  const struct trace *trace;
  uint32_t first_work, first_point; // nodes
  uint32_t *row_of;                 // by slice: its row of work, or a launch's point
  i64_array asked;                  // by row of work: when it was launched. In order within a queue
  ARRAY(struct queue) queues;
  sort_array by_end; // rows of work

  ARRAY(struct host_lane) lanes; // the first is the main lane of the process that steps
  uint32_t *lane_of;             // by track, or NONE
  ARRAY(struct point) points;
  u32_array syncs; // the slices of class sync, on any track
  bool loads_data, runs_operators;

  exchange_list exchanges;
  ARRAY(struct transfer) transfers; // by exchange
  bool is_straggler;

  ARRAY(struct milestone) milestones;
  uint32_t periods;  // between the steps that are measured
  bool is_whole_run; // since it has no steps
  int64_t backlog;   // what is left out of the start of such a run
};

enum guess {
  GUESS_SYNC,
  GUESS_SILENCE,
  GUESS_FULL_QUEUE,
  GUESS_EVENT,
  GUESS_TIMING,
  GUESS_COLLECTIVE,
  GUESS_COUNT
};

struct replay {
  struct replay_graph graph;
  ARRAY(struct replayed) inputs;
  int64_t guesses[GUESS_COUNT];
  double unexplained;       // the greatest share of a queue's span that is delays with no known cause
  int64_t lone_collectives; // that lack some of their ranks
};

// Traces with nothing to replay are left out. They must not have been narrowed.
struct replay replay_build(const struct trace *traces, size_t count);
void replay_free(struct replay *replay);
// What it had to infer or assume.
void replay_add_notes(const struct replay *replay, note_list *notes);

// Past this share of delays that no change can move, predictions are in doubt.
#define UNEXPLAINED_LIMIT 0.25

// Its parts
void replay_index_work(struct replayed *input);
void replay_add_host(struct replay *replay, struct replayed *input);
void replay_add_devices(struct replay *replay, struct replayed *input);
void replay_join_ranks(struct replay *replay);
void replay_find_milestones(struct replayed *input);

// Fills `lane_of`, and lists the lanes.
void replay_find_lanes(struct replayed *input);
// The last point of a lane at or before a time, or else its first.
uint32_t lane_point_at(const struct replayed *input, const struct host_lane *lane, int64_t time);
// The last row of a queue that was launched before a time, or NONE.
uint32_t queue_last_asked(const struct replayed *input, const struct queue *queue, int64_t time);
// The last row of any queue that ended by a time, or NONE.
uint32_t work_last_ended(const struct replayed *input, int64_t time);

// Past this many, searches over all queues are left out.
enum { QUEUE_LIMIT = 128 };

static inline uint32_t start_node(const struct replayed *input, uint32_t row) {
  return input->first_work + 2 * row;
}
static inline uint32_t end_node(const struct replayed *input, uint32_t row) {
  return start_node(input, row) + 1;
}
static inline uint32_t point_node(const struct replayed *input, uint32_t point) {
  return input->first_point + point;
}
