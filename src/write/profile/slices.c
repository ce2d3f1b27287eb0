// Stacks from nested slices: the host's own time, and device work under what launched it.
#include "write/profile/profile.h"

struct source {
  struct profile *profile;
  const struct trace *trace;
  u32_array strings;
  uint32_t *stacks;     // by slice of the host
  int64_t *covered;     // by the same: from its start to the end of its children so far
  uint32_t host_metric; // or NONE
  struct keys scopes;   // a caller and a scope
  u32_array scope_stacks;
};

static string_id add_string(struct source *source, string_id text) {
  return strings_translate(&source->profile->strings, &source->trace->strings, &source->strings, text);
}

static uint32_t add_call(struct source *source, uint32_t caller, string_id name, uint32_t module) {
  struct profile *profile = source->profile;
  if (!name) name = strings_add(&profile->strings, SPAN("[unnamed]"));
  return stacks_add(&profile->stacks, caller,
                    stacks_add_frame(&profile->stacks, (struct frame){0, name, module}));
}

// A step's number would make every stack inside it differ from its twins in the other steps.
static string_id frame_name(struct source *source, const struct slice *slice) {
  struct span name = trace_span(source->trace, slice->name), stem = name;
  while (slice->class == CLASS_STEP && stem.size && is_digit(stem.data[stem.size - 1])) stem.size--;
  if (stem.size == name.size) return add_string(source, slice->name);
  if (!stem.size) stem = SPAN("step ");
  return strings_format(&source->profile->strings, "%.*sN", (int)stem.size, stem.data);
}

static uint32_t track_root(struct source *source, const struct track *track) {
  return add_call(source, NONE, add_string(source, track->name), NONE);
}

static void find_stacks(struct source *source, const struct track *track) {
  const struct trace *trace = source->trace;
  uint32_t root = track_root(source, track);
  for (uint32_t position = track->first; position < track->first + track->count; position++) {
    uint32_t id = trace->order.items[position];
    const struct slice *slice = &trace->slices.items[id];
    uint32_t caller = slice->parent == NONE ? root : source->stacks[slice->parent];
    source->stacks[id] = slice->class == CLASS_BOOKKEEPING
                             ? caller
                             : add_call(source, caller, frame_name(source, slice), NONE);
  }
}

// From where its children so far have ended, until `end`.
static void add_self_time(struct source *source, uint32_t id, int64_t end, bool is_last) {
  const struct slice *slice = &source->trace->slices.items[id];
  int64_t start = slice->start + source->covered[id], length = MAX(end - start, 0);
  if (!slice_is_shown(slice) || slice->class == CLASS_BOOKKEEPING || !(length || is_last)) return;
  if (source->host_metric == NONE)
    source->host_metric =
        metric_id(source->profile, profile_metric(source->profile, SPAN(METRIC_HOST), true));
  profile_add_timed(
      source->profile,
      (struct timed_weight){
          source->host_metric, source->stacks[id], slice->track, start, length, {length, is_last}});
}

// A slice's self time is the stretches before, between and after its children.
static void add_host_time(struct source *source, const struct track *track) {
  const struct slice *slices = source->trace->slices.items;
  const uint32_t *order = source->trace->order.items + track->first;
  for (uint32_t at = 0; at < track->count; at++) {
    const struct slice *child = &slices[order[at]];
    if (child->parent == NONE) continue;
    add_self_time(source, child->parent, child->start, false);
    source->covered[child->parent] =
        MAX(source->covered[child->parent], slice_end(child) - slices[child->parent].start);
  }
  for (uint32_t at = 0; at < track->count; at++)
    add_self_time(source, order[at], slice_end(&slices[order[at]]), true);
}

static void add_host(struct source *source) {
  const struct trace *trace = source->trace;
  ARRAY_EACH (track, trace->tracks) {
    if (trace->groups.items[track->group].side != SIDE_HOST || !track->count) continue;
    find_stacks(source, track);
    if (!track->derived) add_host_time(source, track);
  }
}

// A module that only says what kind of frame this is, made on first use.
static uint32_t marker(struct profile *profile, uint32_t *module, const char *name) {
  if (*module == NONE)
    *module = stacks_add_module(&profile->stacks, (struct module){strings_add_text(&profile->strings, name)});
  return *module;
}

// One level of "jit(step)/jvp(block/dense)/dot". A slash inside brackets does not end it.
static struct span take_scope_level(struct span *rest) {
  size_t size = 0;
  for (size_t depth = 0; size < rest->size && (depth || rest->data[size] != '/'); size++) {
    char c = rest->data[size];
    depth += c == '(' || c == '[';
    depth -= depth && (c == ')' || c == ']');
  }
  struct span level = {rest->data, size};
  *rest = span_after(*rest, MIN(size + 1, rest->size));
  return level;
}

static uint32_t add_scope(struct source *source, uint32_t caller, string_id scope) {
  if (!scope) return caller;
  uint32_t known = keys_add(&source->scopes, caller, scope);
  if (known < source->scope_stacks.count) return source->scope_stacks.items[known];
  uint32_t module = marker(source->profile, &source->profile->scope_module, "[scope]");
  for (struct span rest = trace_span(source->trace, scope); rest.size;) {
    struct span level = take_scope_level(&rest);
    if (level.size) caller = add_call(source, caller, strings_add(&source->profile->strings, level), module);
  }
  ARRAY_PUSH(source->scope_stacks, caller);
  return caller;
}

static uint32_t device_root(struct source *source, uint32_t track) {
  const struct group *group = trace_group_of(source->trace, track);
  return add_call(source, NONE, add_string(source, group->device ? group->device : group->name), NONE);
}

static uint32_t add_device_call(struct source *source, uint32_t caller, string_id name) {
  struct profile *profile = source->profile;
  return add_call(source, caller, add_string(source, name),
                  marker(profile, &profile->device_module, "[device]"));
}

// A scope that came from around the launch is in its stack already. One that a compiler gave is not, and is
// all that tells apart the parts of a program that was launched as a whole.
static uint32_t work_caller(struct source *source, const struct work *work) {
  const struct trace *trace = source->trace;
  if (work->launch == NONE)
    return add_scope(source, device_root(source, trace->slices.items[work->facts.slice].track),
                     work->facts.scope);
  const struct facts *own = trace_facts(trace, work->facts.slice);
  return add_scope(source, source->stacks[work->launch], own ? own->scope : 0);
}

static void add_work(struct source *source) {
  uint32_t metric = metric_id(source->profile, profile_metric(source->profile, SPAN(METRIC_DEVICE), true));
  ARRAY_EACH (work, source->trace->work) {
    const struct slice *slice = &source->trace->slices.items[work->facts.slice];
    uint32_t stack = add_device_call(source, work_caller(source, work), slice->name);
    profile_add_timed(source->profile,
                      (struct timed_weight){
                          metric, stack, slice->track, slice->start, slice->duration, {slice->duration, 1}});
  }
}

static void add_aggregate(struct source *source, const struct aggregate *aggregate) {
  const struct track *track = &source->trace->tracks.items[aggregate->track];
  bool on_host = trace_group_of(source->trace, aggregate->track)->side == SIDE_HOST;
  if (track->derived || aggregate->class == CLASS_BOOKKEEPING) return;
  if (on_host)
    metric_add(profile_metric(source->profile, SPAN(METRIC_HOST), true),
               add_call(source, track_root(source, track), add_string(source, aggregate->name), NONE),
               MAX(aggregate->self, 0), aggregate->count);
  else if (class_is_work(aggregate->class))
    metric_add(profile_metric(source->profile, SPAN(METRIC_DEVICE), true),
               add_device_call(source, device_root(source, aggregate->track), aggregate->name),
               aggregate->total, aggregate->count);
}

void profile_add_slices(struct profile *profile, const struct trace *trace) {
  AUTO_FREE uint32_t *stacks = NEW(uint32_t, trace->slices.count);
  AUTO_FREE int64_t *covered = NEW(int64_t, trace->slices.count);
  struct source source = {profile, trace, .stacks = stacks, .covered = covered, .host_metric = NONE};
  add_host(&source);
  if (trace->work.count) add_work(&source);
  ARRAY_EACH (aggregate, trace->aggregates) add_aggregate(&source, aggregate);
  ARRAY_FREE(source.strings);
  ARRAY_FREE(source.scope_stacks);
  keys_free(&source.scopes);
}
