#include "model/finish/finish.h"
#include "base/threads.h"
#include "model/finish/modules.h"
#include "model/schema/rows.h"

enum { THREADS_ABOVE_SLICES = 50000 };

// Two steps that only read the slices, and change different tables.
struct relating {
  struct trace *trace;
  unsigned needs, threads;
  struct placing *placings;
};

static void join_slices(void *context) {
  const struct relating *relating = context;
  if (relating->needs & NEED_WORK) finish_flows(relating->trace, relating->threads);
}

static void place_slices(void *context) {
  struct relating *relating = context;
  if (relating->needs & NEED_ORIGINS) relating->placings = find_placings(relating->trace, relating->threads);
}

void trace_finish(struct trace *trace, const struct finish_options *options) {
  unsigned threads = trace->slices.count > THREADS_ABOVE_SLICES ? options->threads : 1;
  hide_kernel_addresses(trace);
  pair_ends(trace, NULL);
  if (!options->is_repaired) repair_stray_slices(trace, threads);
  trace->origin = trace->extent.start;
  ARRAY_EACH (group, trace->groups)
    if (group->side == SIDE_DEVICE && !group->device) group->device = group->name;
  finish_unfinished(trace);
  finish_nesting(trace, threads);
  repair_nested_work(trace);
  struct relating relating = {trace, options->needs, threads};
  threads_side_by_side(threads, join_slices, place_slices, &relating);
  AUTO_FREE struct placing *placings = relating.placings;
  if (options->needs & NEED_ALLOCATIONS)
    finish_allocations(trace, placings);
  else
    ARRAY_FREE(trace->allocations);
  if (options->needs & NEED_WORK) {
    AUTO_FREE u32_array runs = {0};
    finish_work(trace, options->needs, threads, &runs);
    finish_lost_work(trace);
    finish_waits(trace);
    finish_steps(trace, options->step_name, &runs);
    if (options->needs & NEED_COSTS) finish_host_calls(trace);
    finish_modules(trace, placings);
  }
  EACH_TABLE (id)
    if (schema_table(id)->is_pending) trace_free_rows(trace, id);
}
