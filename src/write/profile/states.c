// Stacks from threads' states, which weigh in elapsed time.
#include "base/numbers.h"
#include "model/thread_times.h"
#include "read/names/vendors.h"
#include "write/profile/source.h"

// How the samples of one event stand for each thread's running time.
struct thread_scale {
  double sampled, factor;
  int64_t running;
  bool is_idle;
};

// NONE when no event measures the processor's time.
static uint32_t find_cpu_event(const struct trace *trace) {
  for (uint32_t i = 0; i < trace->events.count; i++)
    if (span_starts_with(event_in_plain_words(trace_span(trace, trace->events.items[i].name)), "CPU "))
      return i;
  return NONE;
}

// An idle thread sleeps through nine tenths of its life, and has under a hundredth of the busiest one's
// activity.
static struct thread_scale *find_scales(const struct trace *trace, const struct thread_times *times,
                                        uint32_t event) {
  struct thread_scale *scales = NEW(struct thread_scale, trace->tracks.count);
  ARRAY_EACH (sample, trace->samples)
    if (sample->event == event) scales[sample->track].sampled += (double)sample->weight;
  double busiest = 0;
  for (size_t i = 0; i < trace->tracks.count; i++) busiest = MAX(busiest, times[i].activity_share);
  for (size_t i = 0; i < trace->tracks.count; i++) {
    double factor = scales[i].sampled > 0 ? (double)times[i].in_state[STATE_RUNNING] / scales[i].sampled : 0;
    scales[i].running = times[i].in_state[STATE_RUNNING];
    scales[i].factor = factor > 1 && trace->events.items[event].counts_time ? 1 : factor;
    scales[i].is_idle = times[i].activity_share < busiest / 100 &&
                        times[i].in_state[STATE_SLEEPING] > times[i].lifetime / 10 * 9;
  }
  return scales;
}

// `part` has a stack of the trace's, and no metric yet.
static void add_elapsed(struct source *source, struct timed_weight part, const char *state) {
  struct profile *profile = source->profile;
  if (part.amount.weight <= 0) return;
  part.stack = source_add_stack(source, part.stack, source->trace->tracks.items[part.track].name);
  if (state) part.stack = profile_add_call(profile, part.stack, span_of(state));
  struct metric *metric = profile_metric(profile, SPAN(METRIC_ELAPSED), true);
  metric->kind = METRIC_OF_STATES;
  part.metric = metric_id(profile, metric);
  profile_add_timed(profile, part);
}

// What is left of each thread's running time is spread over the intervals in which it ran.
static void add_unsampled(struct source *source, struct thread_times *times, struct thread_scale *scales) {
  ARRAY_EACH (interval, source->trace->states) {
    struct thread_scale *scale = &scales[interval->track];
    if (interval->state != STATE_RUNNING || scale->is_idle) continue;
    int64_t *left = &times[interval->track].in_state[STATE_RUNNING], part = *left;
    if (interval->duration < scale->running)
      part = MIN(saturating_round((double)*left * ratio(interval->duration, scale->running)), *left);
    *left -= part;
    scale->running -= interval->duration;
    add_elapsed(
        source,
        (struct timed_weight){0, NONE, interval->track, interval->start, interval->duration, {part, !*left}},
        "[running, not sampled]");
  }
}

// A thread's running time is divided as its samples are, and what a clock's samples do not cover stays apart.
void source_add_states(struct source *source) {
  static const char *const frames[] = {[STATE_RUNNABLE] = "[waiting for a CPU]",
                                       [STATE_SLEEPING] = "[sleeping]",
                                       [STATE_BLOCKED] = "[blocked]"};
  const struct trace *trace = source->trace;
  uint32_t event = find_cpu_event(trace);
  AUTO_FREE struct thread_times *times = thread_times_of(trace);
  AUTO_FREE struct thread_scale *scales = find_scales(trace, times, event);
  ARRAY_EACH (interval, trace->states)
    if (interval->state != STATE_RUNNING && !scales[interval->track].is_idle)
      add_elapsed(source,
                  (struct timed_weight){0,
                                        interval->stack,
                                        interval->track,
                                        interval->start,
                                        interval->duration,
                                        {interval->duration, 1}},
                  frames[interval->state]);
  ARRAY_EACH (sample, trace->samples) {
    if (sample->event != event || scales[sample->track].is_idle) continue;
    int64_t *left = &times[sample->track].in_state[STATE_RUNNING];
    int64_t time = MIN(saturating_round((double)sample->weight * scales[sample->track].factor), *left);
    add_elapsed(source, (struct timed_weight){0, sample->stack, sample->track, sample->time, 0, {time, 1}},
                NULL);
    *left -= time;
  }
  add_unsampled(source, times, scales);
  for (uint32_t track = 0; track < trace->tracks.count; track++)
    source->profile->idle_threads += scales[track].is_idle;
}
