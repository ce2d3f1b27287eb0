// The figures of samples, memory and cycles.
#include <inttypes.h>

#include "base/keys.h"
#include "read/names/stable.h"
#include "report/diff/figures.h"
#include "report/memory/holders.h"

enum { BY_FUNCTION, BY_MODULE, BY_COMM, BY_THREAD, BY_PROCESS };

// Two builds seldom lie in one folder, so a module is known by its file's name.
static int64_t module_name(struct figures *figures, uint32_t module, i64_array *known) {
  if (module == NONE) return 0;
  ARRAY_EXTEND(*known, (size_t)module + 1, 0);
  struct span path = trace_span(figures->trace, figures->trace->stacks.modules.items[module].path);
  if (!known->items[module] && path.size) {
    const char *slash = memrchr(path.data, '/', path.size - 1);
    AUTO_BUFFER name = {0};
    stable_name(&name, slash ? span_between(slash + 1, path.data + path.size) : path);
    known->items[module] = partial_text(figures->partial, buffer_span(&name));
  }
  return known->items[module];
}

static string_id owner_name(const struct trace *trace, const struct sample *sample, size_t key) {
  if (key == BY_THREAD) return trace->tracks.items[sample->track].name;
  return key == BY_PROCESS ? trace_group_of(trace, sample->track)->name : sample->comm;
}

static void fold_hot(struct partial *partial, const struct trace *trace, size_t key) {
  AUTO(figures_close) struct figures figures = figures_open(partial, trace);
  AUTO_FREE i64_array events = {0}, modules = {0};
  ARRAY_EACH (event, trace->events) {
    ARRAY_PUSH(events, fold_text(partial, trace, event->name));
    figures_add_repeat(&figures, ARRAY_LAST(events), OUTSIDE, event->counts_time ? UNIT_NS : UNIT_EVENTS);
  }
  ARRAY_EACH (sample, trace->samples) {
    int64_t name = 0, detail = 0;
    if (key > BY_MODULE) {
      name = figures_name(&figures, owner_name(trace, sample, key));
    } else if (sample->stack != NONE) {
      const struct frame *frame = stacks_top(&trace->stacks, sample->stack);
      int64_t module = module_name(&figures, frame->module, &modules);
      name = key == BY_MODULE ? module : figures_name(&figures, frame->function);
      detail = key == BY_MODULE ? 0 : module;
    }
    FIGURES_ADD(&figures, events.items[sample->event], OUTSIDE, name, detail, sample_count(sample),
                sample->weight);
  }
}

const struct report diff_hot_report = {.name = "diff-hot",
                                       .title = "Samples",
                                       .keys = {"function", "module", "comm", "thread", "process"},
                                       .needs = NEED_FRAMES | NEED_SYMBOLS,
                                       .shape = FIGURES_SHAPE,
                                       .is_sound = figures_are_sound,
                                       .fold = fold_hot};

// What sites held at their pool's peak adds up to that peak, as their own peaks would not.
static void fold_memory(struct partial *partial, const struct trace *trace, size_t key) {
  AUTO(figures_close) struct figures figures = figures_open(partial, trace);
  memory_use_list pools = memory_use_by_pool(trace), sites = {0};
  ARRAY_EACH (use, pools) {
    int64_t pool = fold_text(partial, trace, use->pool);
    figures_add_repeat(&figures, pool, OUTSIDE, UNIT_BYTES);
    if (key == HELD_BY_POOL)
      FIGURES_ADD(&figures, pool, OUTSIDE, pool, 0, use->allocations, MAX(use->peak, 0));
  }
  AUTO(strings_free) struct strings names = {0};
  if (key != HELD_BY_POOL) sites = memory_use_named(trace, (enum holder_key)key, &names);
  ARRAY_EACH (use, sites) {
    AUTO_BUFFER name = {0};
    stable_name(&name, strings_span(&names, use->site));
    FIGURES_ADD(&figures, fold_text(partial, trace, use->pool), OUTSIDE,
                partial_text(partial, buffer_span(&name)), 0, use->allocations,
                use->at_pool_peak == UNKNOWN ? 0 : use->at_pool_peak);
  }
  ARRAY_FREE(pools);
  ARRAY_FREE(sites);
}

const struct report diff_memory_report = {.name = "diff-memory",
                                          .title = "Peak memory",
                                          .keys = HOLDER_KEYS,
                                          .key_needs = HOLDER_NEEDS,
                                          .needs = NEED_ALLOCATIONS,
                                          .shape = FIGURES_SHAPE,
                                          .is_sound = figures_are_sound,
                                          .fold = fold_memory};

static void fold_leaks(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  if (trace->leak_check != LEAKS_LISTED) return;
  AUTO(figures_close) struct figures figures = figures_open(partial, trace);
  figures_add_repeat(&figures, 0, OUTSIDE, UNIT_BYTES);
  ARRAY_EACH (block, trace->allocations)
    if (allocation_is_leak(block))
      FIGURES_ADD(&figures, 0, OUTSIDE, figures_name(&figures, block->site),
                  fold_text(partial, trace, block->pool), 1, block->bytes);
}

const struct report diff_leaks_report = {.name = "diff-leaks",
                                         .title = "Leaked memory",
                                         .needs = NEED_ALLOCATIONS,
                                         .shape = FIGURES_SHAPE,
                                         .may_be_absent = true,
                                         .is_sound = figures_are_sound,
                                         .fold = fold_leaks};

enum { BY_CHAIN, BY_STRIPE, BY_CASCADE };

// Accumulated cycles are another quantity than elapsed ones, and must not be compared with them.
static int64_t pipeline_group(struct figures *figures, const struct dispatch *dispatch) {
  AUTO_BUFFER name = {0};
  if (dispatch->name)
    stable_name(&name, trace_span(figures->trace, dispatch->name));
  else
    buffer_format(&name, "pipeline %" PRId64, dispatch->pipeline);
  if (dispatch->accumulated) buffer_add_text(&name, " (accumulated)");
  return partial_text(figures->partial, buffer_span(&name));
}

static int64_t measure_name(struct figures *figures, const struct measure *measure, size_t key) {
  const struct trace *trace = figures->trace;
  if (key != BY_STRIPE) return figures_name(figures, key == BY_CHAIN ? measure->chain : measure->cascade);
  return strings_format(&figures->partial->strings, "%" PRId64 " of chain %s", measure->stripe,
                        trace_text(trace, measure->chain));
}

static void fold_cycles(struct partial *partial, const struct trace *trace, size_t key) {
  AUTO(figures_close) struct figures figures = figures_open(partial, trace);
  AUTO(keys_free) struct keys groups = {0};
  AUTO_FREE i64_array group_of = {0};
  ARRAY_EACH (dispatch, trace->dispatches) {
    int64_t group = pipeline_group(&figures, dispatch);
    size_t known = groups.list.count;
    if (keys_add(&groups, (uint64_t)group, 0) == known)
      figures_add_repeat(&figures, group, OUTSIDE, UNIT_CYCLES);
    figures_add_repeat(&figures, group, (int64_t)group_of.count, UNIT_CYCLES);
    ARRAY_PUSH(group_of, group);
  }
  ARRAY_EACH (measure, trace->measures)
    FIGURES_ADD(&figures, group_of.items[measure->dispatch], measure->dispatch,
                measure_name(&figures, measure, key),
                key == BY_CASCADE ? 0 : fold_text(partial, trace, measure->operators), 1, measure->cycles);
}

const struct report diff_cycles_report = {.name = "diff-cycles",
                                          .title = "Cycles",
                                          .keys = {"chain", "stripe", "cascade"},
                                          .shape = FIGURES_SHAPE,
                                          .is_sound = figures_are_sound,
                                          .fold = fold_cycles};
