// Threads' states, from context switches.
//
// A thread runs from a switch in to the next switch out. It then waits for a processor if it was pre-empted
// or has just been made, and otherwise sleeps. Nothing records a wake-up, so a sleep includes the wait for a
// processor that follows it.
#include "base/sort.h"
#include "base/units.h"
#include "read/perf/recording.h"

enum { STATE_UNKNOWN = STATE_COUNT, STATE_GONE };

struct thread {
  uint32_t pid, tid;
  unsigned state; // enum thread_state, or one of the above
  int64_t since;
  uint32_t stack, next_stack;
  bool was_there; // when the recording began
};

struct scheduler {
  struct perf_recording *recording;
  int64_t began, ended;
  struct keys tids;
  ARRAY(struct thread) threads;
  int64_t last_loss, unaccounted;
};

static void add_interval(struct scheduler *scheduler, const struct thread *thread, unsigned state,
                         int64_t end) {
  struct perf_recording *recording = scheduler->recording;
  int64_t start = MAX(thread->since, scheduler->began);
  end = MIN(end, scheduler->ended);
  if (end <= start) return;
  struct thread_identity identity =
      perf_thread_at(&recording->history, thread->pid, thread->tid, (uint64_t)end - 1, &ALWAYS_VALID);
  ARRAY_PUSH(recording->trace->states,
             (struct state_interval){start, end - start,
                                     perf_track_of(&recording->tracks, &identity, (uint64_t)end - 1),
                                     thread->stack, (enum thread_state)state});
  extent_cover(&recording->trace->extent, start, end);
}

// A thread may have run and stopped again among lost records.
static void add_known_interval(struct scheduler *scheduler, const struct thread *thread, int64_t end) {
  if (thread->state != STATE_RUNNING && thread->since < scheduler->last_loss)
    scheduler->unaccounted += end - thread->since;
  else
    add_interval(scheduler, thread, thread->state, end);
}

// Whether it was running follows from the event. If that disagrees with the one before, some were lost.
static void end_interval(struct scheduler *scheduler, struct thread *thread,
                         const struct thread_event *event) {
  bool was_running = event->kind != THREAD_SWITCHED_IN;
  if (thread->state == STATE_UNKNOWN && thread->was_there)
    add_interval(scheduler, thread, was_running ? STATE_RUNNING : STATE_SLEEPING, event->time);
  else if (thread->state < STATE_COUNT && (thread->state == STATE_RUNNING) == was_running)
    add_known_interval(scheduler, thread, event->time);
  else if (thread->state < STATE_COUNT)
    scheduler->unaccounted += event->time - thread->since;
}

static void apply(struct scheduler *scheduler, const struct thread_event *event) {
  static const unsigned states_after[] = {[THREAD_SWITCHED_IN] = STATE_RUNNING,
                                          [THREAD_SWITCHED_OUT] = STATE_SLEEPING,
                                          [THREAD_PREEMPTED] = STATE_RUNNABLE,
                                          [THREAD_BORN] = STATE_RUNNABLE,
                                          [THREAD_EXITED] = STATE_GONE};
  if (event->kind == THREAD_LOSS) {
    scheduler->last_loss = event->time;
    return;
  }
  uint32_t index = keys_add(&scheduler->tids, event->tid, 0);
  if (index == scheduler->threads.count)
    ARRAY_PUSH(scheduler->threads, (struct thread){event->pid, event->tid, STATE_UNKNOWN, 0, NONE, NONE});
  struct thread *thread = &scheduler->threads.items[index];
  if (event->kind == THREAD_LISTED) thread->was_there = true;
  if (event->kind == THREAD_STACK) thread->next_stack = event->stack;
  // Where whole processors are recorded, a thread still switches after its exit.
  if (event->kind >= THREAD_LISTED || (thread->state == STATE_GONE && event->kind != THREAD_BORN)) return;
  if (event->kind != THREAD_BORN) end_interval(scheduler, thread, event);
  bool stops = event->kind == THREAD_SWITCHED_OUT || event->kind == THREAD_PREEMPTED;
  *thread = (struct thread){
      event->pid, event->tid, states_after[event->kind], event->time, stops ? thread->next_stack : NONE,
      NONE};
}

// One that never switched slept throughout, unless it has samples. Only a capture says how long that was.
static void close_threads(struct scheduler *scheduler, bool knows_window) {
  const struct trace *trace = scheduler->recording->trace;
  AUTO(keys_free) struct keys sampled = {0};
  ARRAY_EACH (track, trace->tracks) keys_add(&sampled, (uint64_t)track->tid, 0);
  ARRAY_EACH (thread, scheduler->threads) {
    bool has_samples = keys_find(&sampled, thread->tid, 0) != NONE;
    if (thread->state < STATE_COUNT)
      add_known_interval(scheduler, thread, scheduler->ended);
    else if (thread->state == STATE_UNKNOWN && (has_samples || knows_window))
      add_interval(scheduler, thread, has_samples ? STATE_RUNNING : STATE_SLEEPING, scheduler->ended);
  }
}

void perf_find_states(struct perf_recording *recording, struct recording_window window) {
  struct extent seen = recording->trace->extent;
  AUTO_FREE sort_array order = {0};
  for (uint32_t i = 0; i < recording->thread_events.count; i++) {
    const struct thread_event *event = &recording->thread_events.items[i];
    if (event->kind != THREAD_LISTED) extent_cover(&seen, event->time, event->time);
    // The idle task has no life of its own, and one that has exited may have no number.
    if (event->kind == THREAD_LOSS || (event->tid && event->tid != NONE))
      ARRAY_PUSH(order, (struct sort_item){event->time, .row = i});
  }
  sort_items(order.items, order.count);
  struct scheduler scheduler = {recording, window.began ? time_clamp(window.began) : seen.start,
                                MAX(time_clamp(window.ended), seen.end)};
  ARRAY_EACH (item, order) apply(&scheduler, &recording->thread_events.items[item->row]);
  close_threads(&scheduler, window.began);
  NOTE(&recording->trace->notes, switches_lost, scheduler.unaccounted > MILLISECOND,
       "context switches were lost while recording, so %s of the threads' time is in no state",
       format_duration(scheduler.unaccounted).text);
  keys_free(&scheduler.tids);
  ARRAY_FREE(scheduler.threads);
}
