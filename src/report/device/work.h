// What `work` and its comparison share: the keys by which work is added up.
#pragma once

#include "model/finish/modules.h"
#include "report/reports.h"

enum { BY_KERNEL, BY_OP, BY_CATEGORY, BY_SCOPE, BY_SOURCE, BY_SHAPE, BY_MODULE, BY_PHASE, BY_KIND };

// Members of a struct report.
#define WORK_KEYS                                                                                            \
  .keys = {"kernel", "op", "category", "scope", "source", "shape", "module", "phase", "kind"},               \
  .key_needs = {[BY_SOURCE] = NEED_ORIGINS,                                                                  \
                [BY_SHAPE] = NEED_ORIGINS,                                                                   \
                [BY_MODULE] = NEED_ORIGINS,                                                                  \
                [BY_PHASE] = NEED_ORIGINS,                                                                   \
                [BY_KIND] = NEED_COSTS}

// 0 for work that lacks the key.
static inline string_id work_key(const struct trace *trace, const struct work *work, string_id kernel,
                                 size_t key) {
  const struct facts *facts = &work->facts;
  if (key == BY_MODULE) return strings_find(&trace->strings, module_class(trace_span(trace, facts->module)));
  if (key == BY_PHASE)
    return facts->phase ? strings_find(&trace->strings, span_of(phase_names[facts->phase])) : 0;
  if (key == BY_KIND)
    return facts->kind ? strings_find(&trace->strings, span_of(work_kind_names[facts->kind])) : 0;
  return (const string_id[]){
      kernel, facts->op, facts->category, facts->scope, facts->source, work->shaped_op}[key];
}

static inline bool aggregate_is_work(const struct trace *trace, const struct aggregate *aggregate) {
  return trace_is_work(trace, &(struct slice){.track = aggregate->track, .class = (uint8_t)aggregate->class});
}
