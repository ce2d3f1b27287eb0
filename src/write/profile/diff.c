#include "write/profile/diff.h"

// Zero unless every trace has some.
static int64_t count_steps(const struct timeline *timeline) {
  int64_t count = 0;
  ARRAY_EACH (trace, timeline->traces) {
    int64_t before = count;
    ARRAY_EACH (step, trace->steps) count += !step->hidden;
    if (count == before) return 0;
  }
  return count;
}

// Warm-up and teardown do not grow with the number of steps, so they must not be divided by it.
static void keep_steps_only(struct trace *trace) {
  size_t kept = 0;
  ARRAY_EACH (work, trace->work)
    if (work->step != NONE) trace->work.items[kept++] = *work;
  trace->work.count = kept;
  ARRAY_EACH (slice, trace->slices)
    if (trace_group_of(trace, slice->track)->side == SIDE_HOST && trace_step_at(trace, slice->start) == NONE)
      slice->flags |= SLICE_HIDDEN;
}

// A long number in a thread's name is its id. A short one tells workers or devices apart.
static void add_root_name(buffer *out, struct span name) {
  enum { ID_DIGITS = 3 };
  while (name.size) {
    size_t digits = 0;
    while (digits < name.size && is_digit(name.data[digits])) digits++;
    buffer_add(out, digits >= ID_DIGITS ? SPAN("*") : (struct span){name.data, MAX(digits, 1)});
    name = span_after(name, MAX(digits, 1));
  }
}

static string_id matched_name(struct profile *merged, struct span name, bool is_root, name_matcher *match,
                              const struct renames *renames) {
  AUTO_BUFFER stable = {0}, matched = {0};
  if (is_root) {
    renames_apply(renames, NAME_OF_THREAD, name, &stable);
    add_root_name(&matched, buffer_span(&stable));
  } else {
    match(&stable, name);
    renames_apply(renames, NAME_OF_FUNCTION, buffer_span(&stable), &matched);
  }
  return strings_add(&merged->strings, buffer_span(&matched));
}

static void add_side(struct profile *merged, const struct profile *profile, const struct metric *metric,
                     const struct profile_diff_options *options) {
  struct span metric_name = strings_span(&profile->strings, metric->name);
  ARRAY_PUSH(merged->metrics,
             (struct metric){strings_add(&merged->strings, metric_name), metric->is_time, metric->kind});
  AUTO_FREE uint32_t *stacks = NEW(uint32_t, profile->stacks.list.count);
  AUTO_FREE string_id *names = NEW(string_id, strings_count(&profile->strings));
  for (uint32_t stack = 0; stack < profile->stacks.list.count; stack++) {
    uint32_t caller = profile->stacks.list.items[stack].caller;
    string_id of_root = 0;
    string_id *matched = caller == NONE ? &of_root : &names[stacks_top(&profile->stacks, stack)->function];
    if (!*matched)
      *matched = matched_name(merged, profile_name(profile, stack), caller == NONE, options->match,
                              options->renames);
    stacks[stack] = stacks_add(&merged->stacks, caller == NONE ? NONE : stacks[caller],
                               stacks_add_frame(&merged->stacks, (struct frame){0, *matched, NONE}));
    metric_add(&ARRAY_LAST(merged->metrics), stacks[stack], metric_value(metric, stack, false), 0);
  }
}

static bool merge_sides(struct profile *merged, const struct timeline timelines[RUN_SIDES],
                        const struct profile_diff_options *wanted, struct error *error) {
  struct write_options options = {wanted->metric};
  struct profile profiles[RUN_SIDES] = {0};
  const struct metric *metrics[RUN_SIDES] = {0};
  bool ok = true;
  // AFTER comes first, since it chooses the metric.
  for (size_t side = RUN_SIDES; ok && side-- > 0;) {
    ok = (profile_build(&profiles[side], &timelines[side], (struct profile_plan){PROFILE_BY_FUNCTION},
                        error) &&
          (metrics[side] = profile_choose(&profiles[side], &options, error))) ||
         FAIL_IN(error, "%s", side == RUN_AFTER ? "AFTER" : "BEFORE");
    if (ok) options.metric = strings_text(&profiles[side].strings, metrics[side]->name);
  }
  for (size_t side = 0; ok && side < RUN_SIDES; side++)
    add_side(merged, &profiles[side], metrics[side], wanted);
  for (size_t side = 0; side < RUN_SIDES; side++) profile_free(&profiles[side]);
  return ok;
}

bool profile_diff_build(struct profile_diff *diff, struct timeline timelines[RUN_SIDES],
                        const struct profile_diff_options *options, struct error *error) {
  *diff = (struct profile_diff){
      .profile = {.device_module = NONE, .scope_module = NONE},
      .steps = {count_steps(&timelines[RUN_BEFORE]), count_steps(&timelines[RUN_AFTER])}};
  bool have_steps = !options->whole_runs && diff->steps[RUN_BEFORE] && diff->steps[RUN_AFTER];
  for (size_t side = 0; have_steps && side < RUN_SIDES; side++)
    ARRAY_EACH (trace, timelines[side].traces) keep_steps_only(trace);
  if (!merge_sides(&diff->profile, timelines, options, error)) return false;
  struct span metric = strings_span(&diff->profile.strings, diff->profile.metrics.items[0].name);
  diff->per_step = have_steps && (span_is(metric, METRIC_DEVICE) || span_is(metric, METRIC_HOST));
  for (size_t side = 0; side < RUN_SIDES; side++) {
    if (!diff->per_step) diff->steps[side] = 1;
    diff->totals[side] = profile_totals(&diff->profile, &diff->profile.metrics.items[side], false);
  }
  return true;
}

void profile_diff_free(struct profile_diff *diff) {
  profile_free(&diff->profile);
  for (size_t side = 0; side < RUN_SIDES; side++) free(diff->totals[side]);
}
