// Who held a pool's bytes at each moment, as web/page/memory/holdings.js reads it.
#pragma once

#include "base/buffer.h"
#include "model/memory_use.h"

// Where an input has no times, a row's number stands in.
static inline int64_t position_of(const struct trace *trace, const struct allocation *row) {
  return row->untimed ? row - trace->allocations.items : row->time - trace->origin;
}

// Appends a member. The page's room is shared among `pool_count` pools.
void page_put_holdings(buffer *json, const struct trace *trace, string_id pool, size_t pool_count);
