// What a trace's operators did: the devices' work, or where there is none, the calls on the host.
#pragma once

#include "read/names/costs/hardware.h"

struct piece {
  const struct facts *facts;
  const struct slice *slice;
  const struct group *group;
  int64_t duration;
  string_id op;
  bool has_cost;
};

static inline size_t piece_count(const struct trace *trace) {
  return trace->work.count + trace->host_calls.count;
}

static inline struct piece piece_at(const struct trace *trace, size_t index) {
  const struct host_call *call = trace->work.count ? NULL : &trace->host_calls.items[index];
  const struct facts *facts = call ? &call->facts : &trace->work.items[index].facts;
  const struct slice *slice = &trace->slices.items[facts->slice];
  string_id costed_op = call ? 0 : trace->work.items[index].costed_op;
  return (struct piece){facts,
                        slice,
                        trace_group_of(trace, slice->track),
                        call ? MIN(call->own, slice->duration) : slice->duration,
                        costed_op ? costed_op : facts->op,
                        work_has_cost(facts, slice->class)};
}

// The calls of one operator with one shape and type. Those with no cost are told apart by operator alone.
struct call_sum {
  string_id op, shape;
  uint8_t dtype, kind;
  bool has_cost;
  int64_t calls, total, flops, bytes;
  int64_t rated, both_rated;     // the time for which one peak is known, and both
  double ideal, compute, memory; // nanoseconds: the least, and the least for each side
};

typedef ARRAY(struct call_sum) call_sum_list;

// Communication is left out. `rows`, unless it is NULL, gets each piece's place in the list, or NONE.
call_sum_list sum_calls(const struct trace *trace, uint32_t *rows);
// The time that such calls would take at best, or their own if that is unknown.
double call_sum_least(const struct call_sum *sum, const struct trace *trace);
// No kernel is quicker than this, however little it does.
enum { LEAST_KERNEL_NS = 2000 };
