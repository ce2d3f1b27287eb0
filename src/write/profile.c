#include "write/profile.h"

#include "base/numbers.h"

// A trace's stack as the profile has it, under the name of the last thread that it was seen in.
struct made_stack {
  uint32_t id;
  string_id comm;
};

// Adding one trace's stacks. Ids on the left of each map are the trace's.
struct source {
  struct profile *profile;
  const struct trace *trace;
  u32_array strings, modules, frames;
  ARRAY(struct made_stack) stacks;
  u32_array path;
};

static string_id add_string(struct source *source, string_id text) {
  return strings_translate(&source->profile->strings, &source->trace->strings, &source->strings, text);
}

static uint32_t add_module(struct source *source, uint32_t id) {
  struct profile *profile = source->profile;
  if (id == NONE) return NONE;
  if (source->modules.items[id] != NONE) return source->modules.items[id];
  struct module module = source->trace->stacks.modules.items[id];
  // Without addresses, all that matters about a module is whether it is the kernel.
  if (!profile->with_addresses && !module.kernel) return NONE;
  module.path = profile->with_addresses ? add_string(source, module.path) : 0;
  module.build_id = profile->with_addresses ? add_string(source, module.build_id) : 0;
  uint32_t key = keys_add(&profile->module_keys, module.path, module.build_id);
  if (key == profile->modules.count)
    ARRAY_PUSH(profile->modules, stacks_add_module(&profile->stacks, module));
  return source->modules.items[id] = profile->modules.items[key];
}

static uint32_t add_frame(struct source *source, uint32_t id) {
  if (source->frames.items[id] != NONE) return source->frames.items[id];
  const struct frame *frame = &source->trace->stacks.frames.items[id];
  struct frame added = {source->profile->with_addresses ? frame->address : 0,
                        add_string(source, frame->function), add_module(source, frame->module)};
  return source->frames.items[id] = stacks_add_frame(&source->profile->stacks, added);
}

static uint32_t add_named(struct source *source, uint32_t caller, string_id name) {
  struct stacks *stacks = &source->profile->stacks;
  return stacks_add(stacks, caller,
                    stacks_add_frame(stacks, (struct frame){0, add_string(source, name), NONE}));
}

static uint32_t add_sample_stack(struct source *source, const struct sample *sample) {
  const struct stack *list = source->trace->stacks.list.items;
  uint32_t known = sample->stack;
  source->path.count = 0;
  for (; known != NONE && source->stacks.items[known].comm != sample->comm; known = list[known].caller)
    ARRAY_PUSH(source->path, known);
  uint32_t stack = known == NONE ? add_named(source, NONE, sample->comm) : source->stacks.items[known].id;
  for (size_t i = source->path.count; i-- > 0;) {
    stack = stacks_add(&source->profile->stacks, stack, add_frame(source, list[source->path.items[i]].frame));
    source->stacks.items[source->path.items[i]] = (struct made_stack){stack, sample->comm};
  }
  return stack;
}

static struct metric *metric_named(struct profile *profile, string_id name, bool is_time) {
  uint32_t index = keys_add(&profile->metric_names, name, 0);
  if (index == profile->metrics.count) ARRAY_PUSH(profile->metrics, (struct metric){name, is_time});
  return &profile->metrics.items[index];
}

struct metric *profile_metric(struct profile *profile, struct span name, bool is_time) {
  return metric_named(profile, strings_add(&profile->strings, name), is_time);
}

uint32_t profile_add_call(struct profile *profile, uint32_t caller, struct span name) {
  struct frame frame = {0, strings_add(&profile->strings, name), NONE};
  return stacks_add(&profile->stacks, caller, stacks_add_frame(&profile->stacks, frame));
}

void metric_add(struct metric *metric, uint32_t stack, int64_t weight, int64_t count) {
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

enum { LOOK_AHEAD = 16 };

static bool are_alike(const struct sample *a, const struct sample *b) {
  return a->stack == b->stack && a->comm == b->comm && a->event == b->event;
}

static void add_samples(struct source *source) {
  const struct trace *trace = source->trace;
  ARRAY_EXTEND(source->modules, trace->stacks.modules.count, 0xFF);
  ARRAY_EXTEND(source->frames, trace->stacks.frames.count, 0xFF);
  ARRAY_PREFAULT(source->stacks, trace->stacks.list.count);
  ARRAY_EXTEND(source->stacks, trace->stacks.list.count, 0xFF);
  struct metric *metric = NULL;
  // Neighbours are often alike, and are added up first.
  for (size_t first = 0, end; first < trace->samples.count; first = end) {
    const struct sample *sample = &trace->samples.items[first];
    int64_t weight = 0;
    for (end = first; end < trace->samples.count && are_alike(sample, &trace->samples.items[end]); end++)
      weight = saturating_add(weight, trace->samples.items[end].weight);
    uint32_t coming = trace->samples.items[MIN(end + LOOK_AHEAD, trace->samples.count - 1)].stack;
    if (coming != NONE) __builtin_prefetch(&source->stacks.items[coming]);
    const struct event *event = &trace->events.items[sample->event];
    if (!first || sample->event != sample[-1].event)
      metric = metric_named(source->profile, add_string(source, event->name), event->counts_time);
    metric_add(metric, add_sample_stack(source, sample), weight, (int64_t)(end - first));
  }
}

bool profile_build(struct profile *profile, const struct timeline *timeline, bool with_addresses,
                   struct error *error) {
  *profile = (struct profile){.device_module = NONE, .scope_module = NONE, .with_addresses = with_addresses};
  ARRAY_EACH (trace, timeline->traces) {
    struct source source = {profile, trace};
    add_samples(&source);
    profile_add_slices(profile, trace);
    profile_add_measures(profile, trace);
    profile_add_memory(profile, trace);
    ARRAY_FREE(source.strings);
    ARRAY_FREE(source.modules);
    ARRAY_FREE(source.frames);
    ARRAY_FREE(source.stacks);
    ARRAY_FREE(source.path);
  }
  if (profile->metrics.count) return true;
  error_set(error, "there is nothing to draw stacks from");
  return FAIL_FIX(error, "sonde report -r info shows what the input holds");
}

// Where a device did work, that is the story, and cycles tell it in most detail. Otherwise it is whatever
// was seen most often, and memory only when there is nothing else.
static int64_t interest(const struct profile *profile, const struct metric *metric) {
  static const char *const best[] = {METRIC_CYCLES, METRIC_ACTIVITY, METRIC_DEVICE};
  for (size_t i = 0; i < COUNT_OF(best); i++)
    if (strcmp(strings_text(&profile->strings, metric->name), best[i]) == 0) return INT64_MAX - (int64_t)i;
  return metric->kind == METRIC_OF_BYTES ? -1 : metric->total_count;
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
  if (!chosen) {
    error_set(error, "the input has no metric '%s'", options->metric);
    error_set_fix(error, "choose from: %s", buffer_text(&names));
  }
  return chosen;
}

void profile_free(struct profile *profile) {
  ARRAY_EACH (metric, profile->metrics) ARRAY_FREE(metric->amounts);
  ARRAY_FREE(profile->metrics);
  keys_free(&profile->metric_names);
  keys_free(&profile->module_keys);
  ARRAY_FREE(profile->modules);
  stacks_free(&profile->stacks);
  strings_free(&profile->strings);
}
