// One metric's stacks in a range of time and on some tracks.
#include "base/numbers.h"
#include "write/html/stacks/graphs.h"
#include "write/html/stacks/stacks.h"

enum { RANGE_BYTES = 4 << 20 };

struct range_sum {
  const struct stacks_request *request;
  struct keys tracks;
  struct metric inside;
};

static void add_inside(void *context, struct timed_weight part) {
  struct range_sum *sum = context;
  if (part.metric != sum->request->metric) return;
  if (sum->tracks.list.count && keys_find(&sum->tracks, part.track, 0) == NONE) return;
  int64_t from = MAX(part.start, sum->request->from),
          until = MIN(part.start + MAX(part.length, 1), sum->request->until);
  if (from >= until) return;
  int64_t weight = part.amount.weight, length = until - from;
  if (length < part.length) weight = saturating_round((double)weight / (double)part.length * (double)length);
  metric_add(&sum->inside, part.stack, weight, 1);
}

bool stacks_put_range(const struct timeline *timeline, const struct stacks_request *request, buffer *json) {
  struct range_sum sum = {request};
  ARRAY_EACH (track, request->tracks) keys_add(&sum.tracks, *track, 0);
  AUTO(profile_free) struct profile profile;
  profile_build_timed(&profile, timeline, (struct weight_visitor){add_inside, &sum});
  bool exists = (uint64_t)request->metric < profile.metrics.count;
  if (exists) {
    const struct metric *whole = &profile.metrics.items[request->metric];
    const struct metric metric = {whole->name, whole->is_time, whole->kind, .amounts = sum.inside.amounts};
    const struct weights weights = {&metric, 1, &(int64_t){1}};
    AUTO(boxes_free) struct boxes boxes = boxes_choose(&profile, &weights, RANGE_BYTES);
    AUTO(graphs_free) struct graphs graphs = {&profile};
    graphs_open_metric(&graphs, &weights, &boxes);
    buffer_add_char(&graphs.metrics, '}');
    buffer_add_char(json, '{');
    graphs_put(&graphs, json);
    buffer_add_char(json, '}');
  }
  keys_free(&sum.tracks);
  ARRAY_FREE(sum.inside.amounts);
  return exists;
}
