// A run as a graph of moments, each of which waits for others.
//
// Nodes are the starts and ends of work, and points on the host's threads. A replay finds how far each moves.
// An edge's slack is how much later its source could have been without delaying its target, so the edge that
// really released a node has none, and a replay with no change moves nothing. No two clocks are ever
// compared.
#pragma once

#include "base/array.h"

struct edge {
  uint32_t from, to;
  int64_t slack;
};

struct replay_graph {
  uint32_t node_count;
  ARRAY(struct edge) edges; // once sealed: by target, each after those that lead to its source
};

// One thing that a node waited for.
struct cause {
  uint32_t node;
  int64_t time;
  int64_t usual_delay; // from such a cause to its effect
};

typedef ARRAY(struct cause) cause_list;

// The cause that came closest to its usual delay keeps the delay that was measured. The others get their
// usual one. Empties the list, and returns how much of the measured delay was more than usual.
int64_t graph_add_causes(struct replay_graph *graph, uint32_t node, int64_t time, cause_list *causes);
// Edges that close a cycle, as only wrong guesses can, are dropped.
void graph_seal(struct replay_graph *graph);
// `shifts` comes with each node's own change, and leaves with how far the node moves.
void graph_replay(const struct replay_graph *graph, int64_t *shifts);

// As a node's change: those that it leads to do not wait for it. It must lead only to nodes with other
// causes.
#define NOT_AWAITED (-(INT64_C(1) << 61))
