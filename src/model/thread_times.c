#include "model/thread_times.h"

#include "base/numbers.h"

struct activity {
  int64_t between_waits, since_last_wait;
  bool has_waited;
};

static void add_activity(struct activity *activity, const struct thread_times *times,
                         const struct state_interval *interval) {
  if (interval->state == STATE_RUNNING && activity->has_waited)
    activity->since_last_wait = saturating_add(activity->since_last_wait, interval->duration);
  int64_t waited = saturating_add(times->in_state[STATE_SLEEPING], times->in_state[STATE_BLOCKED]);
  if (state_is_wait(interval->state) && interval->duration >= waited / times->waits / 10)
    *activity =
        (struct activity){saturating_add(activity->between_waits, activity->since_last_wait), 0, true};
}

// Where nothing ran, all threads count alike.
static void find_shares(const struct trace *trace, struct thread_times *times) {
  AUTO_FREE struct activity *activities = NEW(struct activity, trace->tracks.count);
  ARRAY_EACH (interval, trace->states)
    add_activity(&activities[interval->track], &times[interval->track], interval);
  double running = 0, activity = 0;
  for (size_t i = 0; i < trace->tracks.count; i++) {
    if (!times[i].lifetime) continue;
    running += times[i].running_share = (double)times[i].in_state[STATE_RUNNING] + 1;
    activity += times[i].activity_share =
        (double)activities[i].between_waits * 0.99 + times[i].running_share / 100;
  }
  for (size_t i = 0; running > 0 && i < trace->tracks.count; i++) {
    times[i].running_share /= running;
    times[i].activity_share /= activity;
  }
}

struct thread_times *thread_times_of(const struct trace *trace) {
  struct thread_times *times = NEW(struct thread_times, trace->tracks.count);
  ARRAY_EACH (interval, trace->states) {
    struct thread_times *own = &times[interval->track];
    own->in_state[interval->state] = saturating_add(own->in_state[interval->state], interval->duration);
    own->lifetime = saturating_add(own->lifetime, interval->duration);
    own->waits += state_is_wait(interval->state);
  }
  find_shares(trace, times);
  return times;
}
