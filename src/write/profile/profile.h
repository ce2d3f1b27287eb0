// Weighted call stacks with no time: what flame graphs, folded stacks and pprof are made from.
#pragma once

#include "write/writer.h"

#define PROFILE_NEEDS (NEED_STACKS | NEED_WORK | NEED_ALLOCATIONS)

// The metrics that slices give. Sampled events give one each, under their own names.
#define METRIC_HOST "host"
#define METRIC_DEVICE "device"
// What threads' states give.
#define METRIC_ELAPSED "elapsed"
// Those that measures give, besides one for each counter. Plain "cycles" is a sampled event.
#define METRIC_CYCLES "device-cycles"
#define METRIC_ACTIVITY "device-activity"
// Those that allocations give.
#define METRIC_PEAK "peak-bytes"
#define METRIC_ALLOCATED "allocated-bytes"
#define METRIC_LEAKED "leaked-bytes"

// Measures and figures weigh in cycles, and figures count the same stripes as measures do.
enum metric_kind {
  METRIC_OF_EVENTS,
  METRIC_OF_MEASURES,
  METRIC_OF_FIGURES,
  METRIC_OF_BYTES,
  METRIC_OF_STATES
};

// Which of a trace's frames are one. By line, a function's name includes the line; with lines, it does not.
enum profile_detail { PROFILE_BY_FUNCTION, PROFILE_BY_LINE, PROFILE_WITH_LINES, PROFILE_BY_ADDRESS };

struct profile_plan {
  enum profile_detail detail;
  unsigned threads;
  bool finds_hottest_lines;
};

// The line of a function that most stacks have.
struct hottest_line {
  string_id file;
  uint32_t line;
  int64_t samples;
};

struct stack_amount {
  int64_t weight, count;
};

// One way to weigh stacks. Weights of different metrics are never added together.
struct metric {
  string_id name;
  bool is_time;
  enum metric_kind kind;
  ARRAY(struct stack_amount) amounts; // by stack, and only as long as it needs to be
  int64_t total_count;
  bool is_sparse; // one of very many, so its amounts are by `stacks`
  struct keys stacks;
};

// A part of a metric, spread evenly over a stretch of one track's time. Bytes, cycles and sums have none.
struct timed_weight {
  uint32_t metric, stack;
  uint32_t track; // numbered through all of the timeline's traces
  int64_t start, length;
  struct stack_amount amount;
};

struct weight_visitor {
  void (*visit)(void *context, struct timed_weight weight);
  void *context;
};

// Every stack's outermost frame names its thread, its device or its pool.
struct profile {
  struct strings strings;
  struct stacks stacks;
  ARRAY(struct metric) metrics;
  struct keys metric_names, module_keys;
  u32_array modules;                    // by module key
  uint32_t device_module, scope_module; // of the frames that are device work and name scopes, or NONE
  struct profile_plan plan;
  ARRAY(struct hottest_line) hottest_lines; // by frame, as far as any has one
  int64_t idle_threads;                     // that METRIC_ELAPSED leaves out
  struct weight_visitor visitor;            // may be zeroed
  uint32_t earlier_tracks;                  // of the traces before the one in hand
};

// Fails when the timeline has nothing to weigh. The profile must be freed either way.
bool profile_build(struct profile *profile, const struct timeline *timeline, struct profile_plan plan,
                   struct error *error);
// The same with lines, and it shows the visitor each timed weight. Its ids are the same each time.
bool profile_build_timed(struct profile *profile, const struct timeline *timeline,
                         struct weight_visitor visitor);
// The metric that the options ask for. NULL, with an error, when there is no such metric.
const struct metric *profile_choose(const struct profile *profile, const struct write_options *options,
                                    struct error *error);
void profile_free(struct profile *profile);

// For building one. A metric moves when another is added.
struct metric *profile_metric(struct profile *profile, struct span text, bool is_time);
void metric_add(struct metric *metric, uint32_t stack, int64_t weight, int64_t count);
// Adds the amount to its metric. The track is the trace's.
void profile_add_timed(struct profile *profile, struct timed_weight weight);
uint32_t profile_add_call(struct profile *profile, uint32_t caller, struct span name);
void profile_add_samples(struct profile *profile, const struct trace *trace);
void profile_add_memory(struct profile *profile, const struct trace *trace);
void profile_add_measures(struct profile *profile, const struct trace *trace);
void profile_add_slices(struct profile *profile, const struct trace *trace);

static inline uint32_t metric_id(const struct profile *profile, const struct metric *metric) {
  return (uint32_t)(metric - profile->metrics.items);
}

static inline int64_t metric_value(const struct metric *metric, size_t stack, bool count) {
  if (metric->is_sparse) stack = keys_find(&metric->stacks, stack, 0);
  if (stack >= metric->amounts.count) return 0;
  return count ? metric->amounts.items[stack].count : metric->amounts.items[stack].weight;
}

static inline struct span profile_name(const struct profile *profile, uint32_t stack) {
  return strings_span(&profile->strings, stacks_top(&profile->stacks, stack)->function);
}

// Appends FILE:LINE for the stack's innermost frame, if that is known.
void profile_add_source(buffer *out, const struct profile *profile, uint32_t stack);
// By stack, with its callees; then the root's. The caller frees it.
int64_t *profile_totals(const struct profile *profile, const struct metric *metric, bool count);

// For formats that show one metric as a tree.
struct profile_tree {
  struct profile profile;
  const struct metric *metric;
  struct stack_children children; // by name, and without stacks that weigh nothing
  int64_t *totals;                // by stack, with its callees; then the root's
};

// The tree must be freed whatever the result.
bool profile_tree_build(struct profile_tree *tree, const struct timeline *timeline,
                        const struct write_options *options, bool finds_hottest_lines, struct error *error);
// For a tree that was given its profile and metric some other way.
void profile_tree_arrange(struct profile_tree *tree, bool count, unsigned threads);
// The stack after this one, callers before callees, with `depth` kept up to date. Start from the root, which
// is the number of stacks, at depth 0. With `descend` false its callees are passed over. NONE at the end.
uint32_t profile_tree_next(const struct profile_tree *tree, uint32_t stack, bool descend, size_t *depth);
void profile_tree_free(struct profile_tree *tree);
