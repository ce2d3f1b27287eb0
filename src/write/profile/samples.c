// Stacks from samples.
#include "base/numbers.h"
#include "base/pipeline.h"
#include "base/threads.h"
#include "write/profile/source.h"

// Metrics are listed in the order of their first samples.
static uint32_t metric_of(struct source *source, uint16_t id) {
  if (source->metrics.items[id] != NONE) return source->metrics.items[id];
  const struct event *event = &source->trace->events.items[id];
  struct metric *metric =
      profile_metric(source->profile, trace_span(source->trace, event->name), event->counts_time);
  return source->metrics.items[id] = metric_id(source->profile, metric);
}

// Samples of one stack that share a thread's name and an event.
struct sum {
  int64_t weight;
  string_id comm;
  uint16_t event, count;
};

// With a count of 0, it only brings the stack into the profile.
struct share {
  uint32_t stack;
  string_id comm;
  uint16_t event;
  struct stack_amount amount;
};

typedef ARRAY(struct share) share_list;

static struct share share_of(uint32_t stack, const struct sum *sum) {
  return (struct share){stack, sum->comm, sum->event, {sum->weight, sum->count}};
}

static void add_share(struct source *source, struct share share) {
  uint32_t metric = metric_of(source, share.event), stack = source_add_stack(source, share.stack, share.comm);
  if (share.amount.count)
    metric_add(&source->profile->metrics.items[metric], stack, share.amount.weight, share.amount.count);
}

// One thread adds up the samples by stack, while another merges the stacks that it has met.
struct summing {
  struct source *source;
  struct sum *sums; // by stack, and then for samples with none
  size_t next;      // sample
};

// Where threads or events take turns in a stack, each turn's sum is passed on as it ends.
static inline void add_to_sum(struct sum *sum, const struct sample *sample, share_list *shares) {
  if (!sum->count || sum->comm != sample->comm || sum->event != sample->event || sum->count == UINT16_MAX) {
    if (sum->count) ARRAY_PUSH(*shares, share_of(sample->stack, sum));
    *sum = (struct sum){0, sample->comm, sample->event};
    ARRAY_PUSH(*shares, share_of(sample->stack, sum));
  }
  sum->weight = saturating_add(sum->weight, sample->weight);
  sum->count++;
}

static enum pipeline_fill sum_samples(void *context, void *job, struct error *error UNUSED) {
  enum { PIECE_SAMPLES = 8 << 10, LOOK_AHEAD = 16 };
  struct summing *summing = context;
  share_list *shares = job;
  const struct trace *trace = summing->source->trace;
  const size_t none = trace->stacks.list.count, first = summing->next;
  const size_t end = summing->next = MIN(first + PIECE_SAMPLES, trace->samples.count);
  shares->count = 0;
  for (size_t i = first; i < end; i++) {
    const struct sample *sample = &trace->samples.items[i];
    if (i + LOOK_AHEAD < end) __builtin_prefetch(&summing->sums[MIN(sample[LOOK_AHEAD].stack, none)]);
    if (sample->count)
      ARRAY_PUSH(*shares,
                 (struct share){sample->stack, sample->comm, sample->event, {sample->weight, sample->count}});
    else
      add_to_sum(&summing->sums[MIN(sample->stack, none)], sample, shares);
  }
  return first < end ? PIPELINE_FILLED : PIPELINE_END;
}

static bool merge_stacks(void *context, void *job, struct error *error UNUSED) {
  ARRAY_EACH (share, *(share_list *)job) add_share(((struct summing *)context)->source, *share);
  return true;
}

static void release(void *job) { ARRAY_FREE(*(share_list *)job); }

static void add_summed(struct source *source) {
  const uint32_t none = (uint32_t)source->trace->stacks.list.count;
  AUTO_FREE struct sum *sums = NEW_TABLE(struct sum, (size_t)none + 1);
  struct summing summing = {source, sums};
  const struct pipeline pipeline = {&summing, sizeof(share_list), sum_samples, NULL, merge_stacks, release};
  bool is_large = source->trace->samples.count > RANGE_ROWS;
  pipeline_run(&pipeline, is_large ? MIN(source->profile->plan.threads, 2) : 1, &(struct error){0});
  for (uint32_t stack = 0; stack <= none; stack++)
    if (sums[stack].count) add_share(source, share_of(stack < none ? stack : NONE, &sums[stack]));
}

static void add_one_by_one(struct source *source) {
  ARRAY_EACH (sample, source->trace->samples) {
    uint32_t metric = metric_of(source, sample->event),
             stack = source_add_stack(source, sample->stack, sample->comm);
    if (sample->count)
      metric_add(&source->profile->metrics.items[metric], stack, sample->weight, sample->count);
    else
      profile_add_timed(
          source->profile,
          (struct timed_weight){metric, stack, sample->track, sample->time, 0, {sample->weight, 1}});
  }
}

void profile_add_samples(struct profile *profile, const struct trace *trace) {
  AUTO(source_close) struct source source = source_open(profile, trace);
  if (profile->visitor.visit)
    add_one_by_one(&source);
  else
    add_summed(&source);
  if (trace->states.count) source_add_states(&source);
}
