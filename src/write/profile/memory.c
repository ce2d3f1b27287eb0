// Stacks from allocations: pool, then the stack or else the site.
#include "model/memory_use.h"
#include "write/profile/source.h"

static void add_bytes(struct profile *profile, const char *name, uint32_t stack, int64_t bytes,
                      int64_t blocks) {
  struct metric *metric = profile_metric(profile, span_of(name), false);
  metric->kind = METRIC_OF_BYTES;
  metric_add(metric, stack, bytes, blocks);
}

// Stacks are numbered after all texts.
static uint32_t holder_of(const struct holders *holders, const struct allocation *row) {
  return row->stack != NONE ? (uint32_t)strings_count(&holders->trace->strings) + row->stack : row->site;
}

static uint32_t add_holder(struct source *source, uint32_t stack, uint32_t holder) {
  const struct trace *trace = source->trace;
  if (holder < strings_count(&trace->strings))
    return profile_add_call(source->profile, stack, holder ? trace_span(trace, holder) : SPAN("[unknown]"));
  AUTO_FREE u32_array frames = {0};
  stacks_unfold(&trace->stacks, holder - (uint32_t)strings_count(&trace->strings), &frames);
  while (frames.count)
    stack =
        stacks_add(&source->profile->stacks, stack, source_add_frame(source, frames.items[--frames.count]));
  return stack;
}

void profile_add_memory(struct profile *profile, const struct trace *trace) {
  if (!trace->allocations.count) return;
  AUTO(source_close) struct source source = source_open(profile, trace);
  AUTO_FREE memory_use_list uses = memory_use_by(&(struct holders){holder_of, trace});
  AUTO_BUFFER pool = {0};
  ARRAY_EACH (use, uses) {
    pool.count = 0;
    buffer_format(&pool, "%s%smemory", trace_text(trace, use->pool), use->pool ? " " : "");
    uint32_t stack = add_holder(&source, profile_add_call(profile, NONE, buffer_span(&pool)), use->site);
    add_bytes(profile, METRIC_PEAK, stack, use->at_pool_peak, use->blocks_at_peak);
    add_bytes(profile, METRIC_ALLOCATED, stack, use->allocated, use->allocations);
    if (trace->leak_check == LEAKS_LISTED || use->leaks)
      add_bytes(profile, METRIC_LEAKED, stack, use->leaked, use->leaks);
  }
}
