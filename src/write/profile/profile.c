#include "write/profile/profile.h"

#include "base/numbers.h"
#include "read/names/vendors.h"

enum { DENSE_METRICS = 16 };

struct metric *profile_metric(struct profile *profile, struct span text, bool is_time) {
  string_id name = strings_add(&profile->strings, text);
  uint32_t index = keys_add(&profile->metric_names, name, 0);
  if (index == profile->metrics.count)
    ARRAY_PUSH(profile->metrics, (struct metric){name, is_time, .is_sparse = index >= DENSE_METRICS});
  return &profile->metrics.items[index];
}

uint32_t profile_add_call(struct profile *profile, uint32_t caller, struct span name) {
  struct frame frame = {0, strings_add(&profile->strings, name), NONE};
  return stacks_add(&profile->stacks, caller, stacks_add_frame(&profile->stacks, frame));
}

void metric_add(struct metric *metric, uint32_t stack, int64_t weight, int64_t count) {
  if (metric->is_sparse) stack = keys_add(&metric->stacks, stack, 0);
  if (stack >= metric->amounts.count) {
    size_t more = MAX(stack + 1 - metric->amounts.count, metric->amounts.count / 8);
    ARRAY_PREFAULT(metric->amounts, more);
    ARRAY_EXTEND(metric->amounts, metric->amounts.count + more, 0);
  }
  struct stack_amount *amount = &metric->amounts.items[stack];
  *amount =
      (struct stack_amount){saturating_add(amount->weight, weight), saturating_add(amount->count, count)};
  metric->total_count = saturating_add(metric->total_count, count);
}

void profile_add_timed(struct profile *profile, struct timed_weight weight) {
  metric_add(&profile->metrics.items[weight.metric], weight.stack, weight.amount.weight, weight.amount.count);
  weight.track += profile->earlier_tracks;
  if (profile->visitor.visit) profile->visitor.visit(profile->visitor.context, weight);
}

static bool add_traces(struct profile *profile, const struct timeline *timeline) {
  profile->device_module = profile->scope_module = NONE;
  ARRAY_EACH (trace, timeline->traces) {
    profile_add_samples(profile, trace);
    profile_add_slices(profile, trace);
    profile_add_measures(profile, trace);
    profile_add_memory(profile, trace);
    profile->earlier_tracks += (uint32_t)trace->tracks.count;
  }
  return profile->metrics.count;
}

bool profile_build_timed(struct profile *profile, const struct timeline *timeline,
                         struct weight_visitor visitor) {
  *profile = (struct profile){.plan = {PROFILE_WITH_LINES}, .visitor = visitor};
  return add_traces(profile, timeline);
}

bool profile_build(struct profile *profile, const struct timeline *timeline, struct profile_plan plan,
                   struct error *error) {
  *profile = (struct profile){.plan = plan};
  if (add_traces(profile, timeline)) return true;
  error_set(error, "there is nothing to draw stacks from");
  return FAIL_FIX(error, "sonde report -r info shows what the input holds");
}

// Where a device did work, that is the story, and cycles tell it in most detail. Otherwise it is whatever
// was seen most often, and memory only when there is nothing else.
static int64_t interest(const struct profile *profile, const struct metric *metric) {
  static const char *const best[] = {METRIC_CYCLES, METRIC_ACTIVITY, METRIC_DEVICE};
  for (size_t i = 0; i < COUNT_OF(best); i++)
    if (strcmp(strings_text(&profile->strings, metric->name), best[i]) == 0) return INT64_MAX - (int64_t)i;
  return metric->kind == METRIC_OF_BYTES ? -1 : metric->kind == METRIC_OF_STATES ? 0 : metric->total_count;
}

static bool is_same_event(struct span a, struct span b) {
  AUTO_BUFFER first = {0}, second = {0};
  event_add_comparable_name(&first, a);
  event_add_comparable_name(&second, b);
  return span_equal(buffer_span(&first), buffer_span(&second));
}

const struct metric *profile_choose(const struct profile *profile, const struct write_options *options,
                                    struct error *error) {
  const struct metric *chosen = NULL;
  AUTO_BUFFER names = {0};
  ARRAY_EACH (metric, profile->metrics) {
    const char *name = strings_text(&profile->strings, metric->name);
    buffer_format(&names, "%s%s", names.count ? ", " : "", name);
    if (options->metric ? strcmp(name, options->metric) == 0
                        : !chosen || interest(profile, metric) > interest(profile, chosen))
      chosen = metric;
  }
  ARRAY_EACH (metric, profile->metrics)
    if (!chosen && is_same_event(strings_span(&profile->strings, metric->name), span_of(options->metric)))
      chosen = metric;
  if (!chosen) {
    error_set(error, "the input has no metric '%s'", options->metric);
    error_set_fix(error, "choose from: %s", buffer_text(&names));
  }
  return chosen;
}

void profile_free(struct profile *profile) {
  ARRAY_EACH (metric, profile->metrics) {
    ARRAY_FREE(metric->amounts);
    keys_free(&metric->stacks);
  }
  ARRAY_FREE(profile->metrics);
  keys_free(&profile->metric_names);
  keys_free(&profile->module_keys);
  ARRAY_FREE(profile->modules);
  ARRAY_FREE(profile->hottest_lines);
  stacks_free(&profile->stacks);
  strings_free(&profile->strings);
}
