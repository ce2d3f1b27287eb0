// Stacks from samples, and from threads' states.
#include "base/numbers.h"
#include "model/thread_times.h"
#include "read/names/vendors.h"
#include "write/profile/source.h"

// The samples of one stack that have been added up so far. They share a thread's name and an event.
struct sum {
  int64_t weight;
  string_id comm;
  uint16_t event, count;
};

// Metrics are listed in the order of their first samples.
static void add_event(struct source *source, uint16_t id) {
  if (source->metrics.items[id] != NONE) return;
  const struct event *event = &source->trace->events.items[id];
  struct metric *metric =
      profile_metric(source->profile, trace_span(source->trace, event->name), event->counts_time);
  source->metrics.items[id] = (uint32_t)(metric - source->profile->metrics.items);
}

static void move_sum(struct source *source, uint32_t stack, struct sum *sum) {
  if (!sum->count) return;
  struct metric *metric = &source->profile->metrics.items[source->metrics.items[sum->event]];
  metric_add(metric, source_add_stack(source, stack, sum->comm), sum->weight, sum->count);
  *sum = (struct sum){0};
}

// Samples are added up by stack first. The stacks can then be gone through in order, which waits far less for
// memory than going where each sample leads.
static void add_samples(struct source *source) {
  enum { LOOK_AHEAD = 16 };
  const struct trace *trace = source->trace;
  const uint32_t none = (uint32_t)trace->stacks.list.count;
  AUTO_FREE struct sum *sums = NEW_TABLE(struct sum, (size_t)none + 1);
  ARRAY_EACH (sample, trace->samples) {
    if (&ARRAY_LAST(trace->samples) - sample >= LOOK_AHEAD)
      __builtin_prefetch(&sums[MIN(sample[LOOK_AHEAD].stack, none)]);
    struct sum *sum = &sums[MIN(sample->stack, none)];
    add_event(source, sample->event);
    if (sample->count) {
      metric_add(&source->profile->metrics.items[source->metrics.items[sample->event]],
                 source_add_stack(source, sample->stack, sample->comm), sample->weight, sample->count);
      continue;
    }
    if (sum->comm != sample->comm || sum->event != sample->event || sum->count == UINT16_MAX)
      move_sum(source, sample->stack, sum);
    *sum = (struct sum){saturating_add(sum->weight, sample->weight), sample->comm, sample->event,
                        sum->count + 1};
  }
  for (uint32_t stack = 0; stack < none; stack++) move_sum(source, stack, &sums[stack]);
  move_sum(source, NONE, &sums[none]);
}

// How the samples of one event stand for each thread's running time.
struct thread_scale {
  double sampled, factor;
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
    scales[i].factor = factor > 1 && trace->events.items[event].counts_time ? 1 : factor;
    scales[i].is_idle = times[i].activity_share < busiest / 100 &&
                        times[i].in_state[STATE_SLEEPING] > times[i].lifetime / 10 * 9;
  }
  return scales;
}

static void add_elapsed(struct source *source, uint32_t track, uint32_t stack, const char *state,
                        int64_t time) {
  struct profile *profile = source->profile;
  if (time <= 0) return;
  stack = source_add_stack(source, stack, source->trace->tracks.items[track].name);
  if (state) stack = profile_add_call(profile, stack, span_of(state));
  struct metric *metric = profile_metric(profile, SPAN(METRIC_ELAPSED), true);
  metric->kind = METRIC_OF_STATES;
  metric_add(metric, stack, time, 1);
}

// A thread's running time is divided as its samples are, and what a clock's samples do not cover stays apart.
static void add_states(struct source *source) {
  static const char *const frames[] = {[STATE_RUNNABLE] = "[waiting for a CPU]",
                                       [STATE_SLEEPING] = "[sleeping]",
                                       [STATE_BLOCKED] = "[blocked]"};
  const struct trace *trace = source->trace;
  uint32_t event = find_cpu_event(trace);
  AUTO_FREE struct thread_times *times = thread_times_of(trace);
  AUTO_FREE struct thread_scale *scales = find_scales(trace, times, event);
  ARRAY_EACH (interval, trace->states)
    if (interval->state != STATE_RUNNING && !scales[interval->track].is_idle)
      add_elapsed(source, interval->track, interval->stack, frames[interval->state], interval->duration);
  ARRAY_EACH (sample, trace->samples) {
    if (sample->event != event || scales[sample->track].is_idle) continue;
    int64_t *left = &times[sample->track].in_state[STATE_RUNNING];
    int64_t time = MIN(saturating_round((double)sample->weight * scales[sample->track].factor), *left);
    add_elapsed(source, sample->track, sample->stack, NULL, time);
    *left -= time;
  }
  for (uint32_t track = 0; track < trace->tracks.count; track++) {
    source->profile->idle_threads += scales[track].is_idle;
    if (!scales[track].is_idle)
      add_elapsed(source, track, NONE, "[running, not sampled]", times[track].in_state[STATE_RUNNING]);
  }
}

void profile_add_samples(struct profile *profile, const struct trace *trace) {
  AUTO(source_close) struct source source = source_open(profile, trace);
  add_samples(&source);
  if (trace->states.count) add_states(&source);
}
