#include "read/perf/tracks.h"

static string_id name_or_number(struct trace *trace, string_id name, uint32_t tid) {
  if (name) return name;
  return tid ? strings_format(&trace->strings, ":%d", (int32_t)tid)
             : strings_add_text(&trace->strings, "swapper");
}

static uint32_t group_of(struct perf_tracks *tracks, const struct thread_identity *thread, uint64_t moment) {
  uint32_t key = keys_add(&tracks->group_keys, thread->pid, thread->space);
  if (key < tracks->groups.count) return tracks->groups.items[key];
  // A process goes by the last name of its main thread.
  struct validity life = ALWAYS_VALID;
  perf_history_space(tracks->history, thread->pid, moment, &life);
  string_id name = perf_history_name(tracks->history, thread->pid, life.until, &life);
  int32_t pid = (int32_t)thread->pid;
  struct group group = {name_or_number(tracks->trace, name, thread->pid), SIDE_HOST, pid, pid};
  ARRAY_PUSH(tracks->groups, trace_add_group(tracks->trace, group));
  return ARRAY_LAST(tracks->groups);
}

uint32_t perf_track_of(struct perf_tracks *tracks, const struct thread_identity *thread, uint64_t moment) {
  struct trace *trace = tracks->trace;
  if (!tracks->tracks.count || memcmp(thread, &tracks->last_thread, sizeof *thread) != 0) {
    uint32_t group = group_of(tracks, thread, moment);
    tracks->last_thread = *thread;
    tracks->last_comm = name_or_number(trace, thread->name, thread->tid);
    tracks->last_track_key = keys_add(&tracks->track_keys, group, thread->tid);
    if (tracks->last_track_key == tracks->tracks.count) {
      int32_t tid = (int32_t)thread->tid;
      ARRAY_PUSH(tracks->tracks, trace_add_track(trace, (struct track){group, .tid = tid, .order = tid}));
      ARRAY_PUSH(tracks->named_at, 0);
    }
  }
  uint32_t track = tracks->tracks.items[tracks->last_track_key];
  if (moment >= tracks->named_at.items[tracks->last_track_key]) {
    tracks->named_at.items[tracks->last_track_key] = moment;
    trace->tracks.items[track].name = tracks->last_comm;
  }
  return track;
}

void perf_tracks_free(struct perf_tracks *tracks) {
  keys_free(&tracks->group_keys);
  keys_free(&tracks->track_keys);
  ARRAY_FREE(tracks->groups);
  ARRAY_FREE(tracks->tracks);
  ARRAY_FREE(tracks->named_at);
}
