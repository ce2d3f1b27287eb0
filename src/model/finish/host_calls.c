// Where no device worked, the operators themselves did.
//
// One with a cost counts whole, with those that it calls. Any other counts for its own time.
#include "model/finish/finish.h"

void finish_host_calls(struct trace *trace) {
  if (trace->work.count) return;
  AUTO_FREE uint32_t *rows = NULL; // by slice: the innermost call that is it or holds it, plus one
  ARRAY_EACH (id, trace->order) {
    const struct slice *slice = &trace->slices.items[*id];
    bool is_call = slice->class == CLASS_OPERATOR && trace_group_of(trace, slice->track)->side == SIDE_HOST;
    if (is_call && !rows) rows = NEW(uint32_t, trace->slices.count);
    if (!rows) continue;
    uint32_t around = rows[*id] = slice->parent == NONE ? 0 : rows[slice->parent];
    struct host_call *outer = around ? &trace->host_calls.items[around - 1] : NULL;
    if (!is_call || (outer && outer->facts.bytes != UNKNOWN)) continue;
    if (outer) outer->own = MAX(outer->own - slice->duration, 0);
    const struct facts *given = trace_facts(trace, *id);
    struct host_call call = {given ? *given : no_facts(*id), slice->duration};
    call.facts.op = slice->name;
    ARRAY_PUSH(trace->host_calls, call);
    rows[*id] = (uint32_t)trace->host_calls.count;
  }
}
