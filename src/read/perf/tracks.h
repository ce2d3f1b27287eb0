// The trace's groups and tracks, for the processes and threads that something happened in.
#pragma once

#include "model/trace.h"
#include "read/perf/history.h"

// Who a thread was at some moment.
struct thread_identity {
  uint32_t pid, tid, space;
  string_id name;
};

// Set the first two members.
struct perf_tracks {
  struct trace *trace;
  const struct perf_history *history;
  struct keys group_keys, track_keys; // by pid and space, and by group and tid
  u32_array groups, tracks;
  u64_array named_at; // by track key
  // Of the thread that was last asked about
  struct thread_identity last_thread;
  uint32_t last_track_key;
  string_id last_comm;
};

static inline struct thread_identity perf_thread_at(const struct perf_history *history, uint32_t pid,
                                                    uint32_t tid, uint64_t moment,
                                                    struct validity *validity) {
  *validity = ALWAYS_VALID;
  return (struct thread_identity){pid, tid, perf_history_space(history, pid, moment, validity),
                                  perf_history_name(history, tid, moment, validity)};
}

// Makes it the first time. A track goes by the latest name that it was asked for under.
uint32_t perf_track_of(struct perf_tracks *tracks, const struct thread_identity *thread, uint64_t moment);
void perf_tracks_free(struct perf_tracks *tracks);
