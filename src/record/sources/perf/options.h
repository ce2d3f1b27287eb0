// How to sample, with perf or simpleperf.
#pragma once

#include "record/plan.h"

enum call_graph { CALL_GRAPH_AUTO, CALL_GRAPH_FRAME_POINTERS, CALL_GRAPH_DWARF, CALL_GRAPH_NONE };
enum waits { WAITS_BY_DEFAULT, WAITS_WITH_STACKS, WAITS_TIMED, WAITS_NONE };

struct sampling {
  text_list events;
  int64_t frequency; // 0 for the default
  enum call_graph call_graph;
  int64_t stack_size; // for DWARF; likewise
  enum waits waits;
  bool python, node; // have them name their functions
};

extern const struct option_group sampling_options;

static inline const struct sampling *sampling_of(const struct record_plan *plan) {
  return settings_of(&plan->settings, &sampling_options);
}

// The rate for `auto`. It keeps the cost of copying whole stacks near 3%.
enum { AUTO_FREQUENCY = 999 };

static inline bool plan_samples_command(const struct record_plan *plan) {
  return plan->command && !plan->all_cpus && !plan->pids.count;
}

// Whether some event is a tracepoint or a probe, of which a profiler takes every hit unless it is given a
// rate.
bool sampling_has_tracepoint(const struct sampling *sampling);
bool sampling_check_plan(const struct record_plan *plan, struct error *error);
