// Who held a pool's bytes at each moment, as web/page/memory/holdings.js reads it.
#pragma once

#include "base/buffer.h"
#include "model/memory_use.h"

// What one pool's rows are drawn along.
struct pool_axis {
  const struct trace *trace;
  size_t first_operation; // a row
};

struct pool_axis pool_axis_of(const struct trace *trace, string_id pool);

// Where an input has no times, an operation's number stands in. Blocks from before them all are at 0.
static inline int64_t position_of(struct pool_axis axis, const struct allocation *row) {
  if (!row->untimed) return row->time - axis.trace->origin;
  return row->carried ? 0 : row - axis.trace->allocations.items - (int64_t)axis.first_operation + 1;
}

// Appends a member. The page's room is shared among `pool_count` pools.
void page_put_holdings(buffer *json, struct pool_axis axis, string_id pool, size_t pool_count);
