// A file has room for only so many weights. Beyond that the light ones are sampled: they add up until they
// make a quantum, which the one that completes it gets. So every stack's expected weight in any range is its
// true one.
#include "write/html/stacks/history.h"

#include "base/numbers.h"
#include "wire/json_write.h"
#include "write/html/packing.h"
#include "write/html/values.h"

enum { WEIGHT_LIMIT = 160000 };

// False if it adds nothing to the history.
static bool take(const struct history *history, struct timed_weight *part) {
  if (history->count)
    *part =
        (struct timed_weight){part->metric, part->stack, part->track, part->start, 0, {part->amount.count}};
  return part->metric < HISTORY_METRICS && part->amount.weight > 0;
}

void history_outline(void *context, struct timed_weight part) {
  struct history *history = context;
  if (!take(history, &part)) return;
  struct metric_history *metric = &history->metrics[part.metric];
  metric->count++;
  metric->total = saturating_add(metric->total, part.amount.weight);
  double scale = ACTIVITY_PARTS / ((double)MAX(history->end, 0) + 1), from = (double)part.start * scale,
         until = from + (double)part.length * scale;
  for (size_t at = (size_t)MIN(MAX(from, 0), ACTIVITY_PARTS); at < ACTIVITY_PARTS && (double)at <= until;
       at++) {
    double share = until > from ? (MIN(until, (double)at + 1) - MAX(from, (double)at)) / (until - from) : 1;
    metric->activity[at] += share * (double)part.amount.weight;
  }
}

// With only a few weights in each part, a steady thread would look ragged, so parts are joined.
void history_put_activity(const struct history *history, uint32_t metric, buffer *json) {
  enum { LEAST_IN_PART = 16, MOST_JOINED = 8 };
  if (metric >= HISTORY_METRICS || !history->metrics[metric].count) return;
  int joined = 1;
  while (joined < MOST_JOINED && history->metrics[metric].count < LEAST_IN_PART * ACTIVITY_PARTS / joined)
    joined *= 2;
  json_put_open(json, "activity", '[');
  for (int first = 0; first < ACTIVITY_PARTS; first += joined) {
    double sum = 0;
    for (int at = first; at < first + joined; at++) sum += history->metrics[metric].activity[at];
    PAGE_PUT_INTS(json, saturating_round(sum));
  }
  buffer_add_char(json, ']');
}

static void pack_weight(void *context, struct timed_weight part) {
  struct history *history = context;
  if (!take(history, &part) || !history->metrics[part.metric].boxes) return;
  struct metric_history *metric = &history->metrics[part.metric];
  int64_t weight = part.amount.weight;
  if (weight < metric->quantum) {
    metric->carried += weight;
    if (metric->carried < metric->quantum) return;
    metric->carried -= weight = metric->quantum;
    part.start += part.length / 2;
    part.length = 0;
  }
  pack_unsigned(&metric->packed, part.track);
  pack_unsigned(&metric->packed, metric->boxes->of_stack[part.stack]);
  pack_signed(&metric->packed, saturating_subtract(part.start, metric->last_start));
  pack_unsigned(&metric->packed, part.length);
  pack_signed(&metric->packed, weight - part.length);
  metric->last_start = part.start;
}

// What a metric with few weights leaves goes to the others.
static int64_t fair_share(const struct history *history) {
  for (int64_t share = WEIGHT_LIMIT;; share -= share / 16) {
    int64_t used = 0;
    for (size_t i = 0; i < HISTORY_METRICS; i++) used += MIN(history->metrics[i].count, share);
    if (used <= WEIGHT_LIMIT) return share;
  }
}

void history_put_weights(struct history *history, const struct timeline *timeline, buffer *json) {
  int64_t share = fair_share(history), all = 0;
  for (struct metric_history *metric = history->metrics; metric < history->metrics + HISTORY_METRICS;
       metric++) {
    if (metric->count > share) metric->quantum = metric->total / share + 1;
    all += metric->count;
  }
  AUTO(profile_free) struct profile profile = {0};
  if (all) profile_build_timed(&profile, timeline, (struct weight_visitor){pack_weight, history});
  json_put_open(json, "history", '[');
  for (struct metric_history *metric = history->metrics; metric < history->metrics + HISTORY_METRICS;
       metric++) {
    if (!metric->packed.count) continue;
    json_put_open(json, NULL, '{');
    json_put_int_member(json, "metric", metric - history->metrics);
    json_put_bool_member(json, "sampled", metric->quantum);
    packed_put(json, "weights", buffer_span(&metric->packed));
    buffer_add_char(json, '}');
    buffer_free(&metric->packed);
  }
  buffer_add_char(json, ']');
}
