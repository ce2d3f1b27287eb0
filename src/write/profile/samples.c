// Stacks from samples, and from threads' states.
#include "base/files.h"
#include "base/numbers.h"
#include "model/thread_times.h"
#include "read/names/vendors.h"
#include "write/profile/profile.h"

// A trace's stack as the profile has it, under the name of the last thread that it was seen in.
struct made_stack {
  uint32_t id;
  string_id comm;
};

// The samples of one stack that have been added up so far. They share a thread's name and an event.
struct sum {
  int64_t weight;
  string_id comm;
  uint16_t event, count;
};

// Adding one trace's stacks. Ids on the left of each map are the trace's.
struct source {
  struct profile *profile;
  const struct trace *trace;
  u32_array strings, modules, frames;
  ARRAY(struct made_stack) stacks;
  u32_array path;
  u32_array metrics; // by event
};

static string_id add_string(struct source *source, string_id text) {
  return strings_translate(&source->profile->strings, &source->trace->strings, &source->strings, text);
}

static uint32_t add_module(struct source *source, uint32_t id) {
  struct profile *profile = source->profile;
  if (id == NONE) return NONE;
  if (source->modules.items[id] != NONE) return source->modules.items[id];
  struct module module = source->trace->stacks.modules.items[id];
  bool with_addresses = profile->detail == PROFILE_BY_ADDRESS;
  // Without addresses, all that matters about a module is whether it is the kernel.
  if (!with_addresses && !module.kernel) return NONE;
  module.path = with_addresses ? add_string(source, module.path) : 0;
  module.build_id = with_addresses ? add_string(source, module.build_id) : 0;
  uint32_t key = keys_add(&profile->module_keys, module.path, module.build_id);
  if (key == profile->modules.count)
    ARRAY_PUSH(profile->modules, stacks_add_module(&profile->stacks, module));
  return source->modules.items[id] = profile->modules.items[key];
}

static uint32_t add_frame(struct source *source, uint32_t id) {
  if (source->frames.items[id] != NONE) return source->frames.items[id];
  const struct frame *frame = &source->trace->stacks.frames.items[id];
  struct profile *profile = source->profile;
  struct frame added = {0, add_string(source, frame->function), add_module(source, frame->module)};
  if (profile->detail == PROFILE_BY_ADDRESS)
    added = (struct frame){frame->address, added.function, added.module, add_string(source, frame->file),
                           frame->line,    frame->inlined};
  if (profile->detail == PROFILE_BY_LINE && frame->line)
    added.function =
        strings_format(&profile->strings, "%s [%s:%u]", trace_text(source->trace, frame->function),
                       path_name(trace_text(source->trace, frame->file)), frame->line);
  return source->frames.items[id] = stacks_add_frame(&source->profile->stacks, added);
}

static uint32_t add_named(struct source *source, uint32_t caller, string_id name) {
  struct stacks *stacks = &source->profile->stacks;
  return stacks_add(stacks, caller,
                    stacks_add_frame(stacks, (struct frame){0, add_string(source, name), NONE}));
}

static uint32_t add_sample_stack(struct source *source, uint32_t known, string_id comm) {
  const struct stack *list = source->trace->stacks.list.items;
  source->path.count = 0;
  for (; known != NONE && source->stacks.items[known].comm != comm; known = list[known].caller)
    ARRAY_PUSH(source->path, known);
  uint32_t stack = known == NONE ? add_named(source, NONE, comm) : source->stacks.items[known].id;
  for (size_t i = source->path.count; i-- > 0;) {
    stack = stacks_add(&source->profile->stacks, stack, add_frame(source, list[source->path.items[i]].frame));
    source->stacks.items[source->path.items[i]] = (struct made_stack){stack, comm};
  }
  return stack;
}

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
  metric_add(metric, add_sample_stack(source, stack, sum->comm), sum->weight, sum->count);
  *sum = (struct sum){0};
}

// Samples are added up by stack first. The stacks can then be gone through in order, which waits far less for
// memory than going where each sample leads.
static void add_samples(struct source *source) {
  enum { LOOK_AHEAD = 16 };
  const struct trace *trace = source->trace;
  const uint32_t none = (uint32_t)trace->stacks.list.count;
  ARRAY_EXTEND(source->modules, trace->stacks.modules.count, 0xFF);
  ARRAY_EXTEND(source->frames, trace->stacks.frames.count, 0xFF);
  ARRAY_EXTEND(source->metrics, trace->events.count, 0xFF);
  ARRAY_PREFAULT(source->stacks, none);
  ARRAY_EXTEND(source->stacks, none, 0xFF);
  AUTO_FREE struct sum *sums = NEW_TABLE(struct sum, (size_t)none + 1);
  ARRAY_EACH (sample, trace->samples) {
    if (&ARRAY_LAST(trace->samples) - sample >= LOOK_AHEAD)
      __builtin_prefetch(&sums[MIN(sample[LOOK_AHEAD].stack, none)]);
    struct sum *sum = &sums[MIN(sample->stack, none)];
    add_event(source, sample->event);
    if (sample->count) {
      metric_add(&source->profile->metrics.items[source->metrics.items[sample->event]],
                 add_sample_stack(source, sample->stack, sample->comm), sample->weight, sample->count);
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
  stack = add_sample_stack(source, stack, source->trace->tracks.items[track].name);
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

// By the trace's frame: the samples that have it in their stacks. The caller frees it.
static int64_t *count_frames(const struct trace *trace) {
  const struct stacks *stacks = &trace->stacks;
  AUTO_FREE int64_t *below = NEW(int64_t, stacks->list.count + 1);
  int64_t *counts = NEW(int64_t, stacks->frames.count);
  ARRAY_EACH (sample, trace->samples) below[MIN(sample->stack, stacks->list.count)]++;
  ARRAY_EACH (interval, trace->states) below[MIN(interval->stack, stacks->list.count)]++;
  for (size_t i = stacks->list.count; i-- > 0;) {
    below[MIN(stacks->list.items[i].caller, stacks->list.count)] += below[i];
    counts[stacks->list.items[i].frame] += below[i];
  }
  return counts;
}

static void find_hottest_lines(struct source *source) {
  const struct stacks *stacks = &source->trace->stacks;
  AUTO_FREE int64_t *counts = NULL;
  AUTO(keys_free) struct keys lines = {0};
  AUTO_FREE i64_array sums = {0};
  for (size_t i = 0; i < stacks->frames.count; i++) {
    const struct frame *frame = &stacks->frames.items[i];
    uint32_t own = source->frames.items[i];
    if (own == NONE || !frame->file) continue;
    if (!counts) counts = count_frames(source->trace);
    uint32_t line = keys_add(&lines, own, (uint64_t)frame->file << 32 | frame->line);
    ARRAY_EXTEND(sums, (size_t)line + 1, 0);
    ARRAY_EXTEND(source->profile->hottest_lines, (size_t)own + 1, 0);
    struct hottest_line *hottest = &source->profile->hottest_lines.items[own];
    if ((sums.items[line] += counts[i]) > hottest->samples)
      *hottest = (struct hottest_line){add_string(source, frame->file), frame->line, sums.items[line]};
  }
}

void profile_add_samples(struct profile *profile, const struct trace *trace) {
  struct source source = {profile, trace};
  add_samples(&source);
  if (trace->states.count) add_states(&source);
  if (profile->detail != PROFILE_BY_ADDRESS) find_hottest_lines(&source);
  ARRAY_FREE(source.strings);
  ARRAY_FREE(source.modules);
  ARRAY_FREE(source.frames);
  ARRAY_FREE(source.stacks);
  ARRAY_FREE(source.path);
  ARRAY_FREE(source.metrics);
}

void profile_add_source(buffer *out, const struct profile *profile, uint32_t stack) {
  uint32_t frame = profile->stacks.list.items[stack].frame;
  if (frame >= profile->hottest_lines.count) return;
  const struct hottest_line *hottest = &profile->hottest_lines.items[frame];
  buffer_add(out, strings_span(&profile->strings, hottest->file));
  if (hottest->line) buffer_format(out, ":%u", hottest->line);
}
