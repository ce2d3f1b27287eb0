#include "record/sources/python/options.h"

#include <inttypes.h>

enum { NOT_GIVEN = -1, DEFAULT_SKIPPED = 2, DEFAULT_STEPS = 5 };

static const struct python_settings {
  int64_t skip_steps, steps, max_growth;
  bool memory, stacks;
} defaults = {NOT_GIVEN, NOT_GIVEN};

static const struct option own_options[] = {
    {"steps", 0, "N", "torch: the optimizer's steps to record (default: 5, or all within --duration)",
     BIND_INTEGER(struct python_settings, steps, 1, INT32_MAX)},
    {"skip-steps", 0, "N", "torch: the steps of warm-up before those (default: 2)",
     BIND_INTEGER(struct python_settings, skip_steps, 1, INT32_MAX)},
    {"torch-memory", 0, NULL, "torch: also record each allocation of a tensor",
     BIND(struct python_settings, memory)},
    {"torch-stacks", 0, NULL, "torch: also record each Python call, which slows Python code a lot",
     BIND(struct python_settings, stacks)},
    {"max-growth", 0, "MIB", "end a trace once its process has grown by this (default: 256 to 1024)",
     BIND_INTEGER(struct python_settings, max_growth, 1, INT32_MAX)}};
const struct option_group python_options = OWN_OPTION_GROUP("PyTorch and JAX", own_options, defaults);

static const struct python_settings *settings_in(const struct record_plan *plan) {
  return settings_of(&plan->settings, &python_options);
}

static bool names_steps(const struct python_settings *settings) {
  return settings->steps != NOT_GIVEN || settings->skip_steps != NOT_GIVEN;
}

bool python_check_plan(const struct record_plan *plan, struct error *error) {
  const struct python_settings *settings = settings_in(plan);
  if (plan_has_source(plan, &torch_source) ||
      !(names_steps(settings) || settings->memory || settings->stacks))
    return true;
  error_set(error, "--steps, --skip-steps, --torch-memory and --torch-stacks need --with torch");
  return FAIL_FIX(error, "JAX tells nobody of its steps; choose a window with --delay and --duration");
}

int64_t python_skipped_steps(const struct record_plan *plan) {
  const struct python_settings *settings = settings_in(plan);
  if (settings->skip_steps != NOT_GIVEN) return settings->skip_steps;
  return plan->duration && !names_steps(settings) && !settings->memory ? 0 : DEFAULT_SKIPPED;
}

int64_t python_wanted_steps(const struct record_plan *plan) {
  const struct python_settings *settings = settings_in(plan);
  return settings->steps != NOT_GIVEN ? settings->steps : plan->duration ? 0 : DEFAULT_STEPS;
}

char *python_settings_text(const struct record_plan *plan) {
  const struct python_settings *settings = settings_in(plan);
  return memory_format("{\"skip_steps\": %" PRId64 ", \"steps\": %" PRId64 ", \"max_growth\": %" PRId64
                       ", \"by_time\": %d, \"memory\": %d, \"stacks\": %d}",
                       python_skipped_steps(plan), python_wanted_steps(plan), settings->max_growth,
                       plan->duration > 0, settings->memory, settings->stacks);
}
