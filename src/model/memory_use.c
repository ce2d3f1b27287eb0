#include "model/memory_use.h"

#include "base/numbers.h"

struct uses {
  memory_use_list list;
  struct keys keys;
};

static struct memory_use *use_of(struct uses *uses, string_id pool, string_id site) {
  uint32_t id = keys_add(&uses->keys, pool, site);
  if (id == uses->list.count) ARRAY_PUSH(uses->list, (struct memory_use){pool, site, .peak_at = UNKNOWN});
  return &uses->list.items[id];
}

static void count(struct memory_use *use, const struct allocation *row) {
  if (row->block != NONE && row->bytes) use->blocks += row->release ? -1 : 1;
  if (row->carried) return;
  use->frees += row->release;
  use->allocations += !row->release;
  use->leaks += row->leaked;
  if (!row->release) use->allocated = saturating_add(use->allocated, row->bytes);
  if (row->leaked) use->leaked = saturating_add(use->leaked, row->bytes);
}

// True at a new peak.
static bool set_live(struct memory_use *use, int64_t live, int64_t time) {
  use->live = live;
  if (live <= use->peak) return false;
  use->peak = live;
  use->peak_at = time;
  return true;
}

static void mark_pool_peak(struct memory_use *use, const struct allocation *row) {
  use->at_pool_peak = use->live;
  use->blocks_at_peak = use->blocks;
  use->guessed = row->guessed;
  use->summed = row->summed;
}

memory_use_list memory_use_by_pool(const struct trace *trace) {
  struct uses pools = {0};
  ARRAY_EACH (row, trace->allocations) {
    struct memory_use *pool = use_of(&pools, row->pool, 0);
    count(pool, row);
    if (set_live(pool, row->total, row->time)) mark_pool_peak(pool, row);
  }
  keys_free(&pools.keys);
  return pools.list;
}

struct pool_state {
  const struct allocation *peak; // the row that first reaches it, or NULL
  int64_t named;                 // bytes that known sites hold
};

static void add_to_site(struct uses *sites, struct pool_state *pool, const struct allocation *row,
                        string_id site) {
  struct memory_use *use = use_of(sites, row->pool, site);
  count(use, row);
  if (site) {
    pool->named = saturating_add(pool->named, row->bytes);
    set_live(use, saturating_add(use->live, row->bytes), row->time);
  }
  if (pool->peak && row <= pool->peak) mark_pool_peak(use, pool->peak);
}

static void add_remainder(struct uses *sites, const struct pool_state *pool, const struct allocation *row) {
  int64_t rest = MAX(saturating_subtract(row->total, pool->named), 0);
  if (!rest && keys_find(&sites->keys, row->pool, 0) == NONE) return;
  struct memory_use *use = use_of(sites, row->pool, 0);
  set_live(use, rest, row->time);
  if (pool->peak && row <= pool->peak) mark_pool_peak(use, pool->peak);
}

static memory_use_list use_by_holder(const struct trace *trace, bool by_module) {
  struct uses sites = {0};
  if (!trace->allocations.count) return sites.list;
  AUTO_FREE struct pool_state *pools = NEW(struct pool_state, strings_count(&trace->strings)); // by name
  ARRAY_EACH (row, trace->allocations) {
    struct pool_state *pool = &pools[row->pool];
    if (row->total > (pool->peak ? pool->peak->total : 0)) pool->peak = row;
  }
  ARRAY_EACH (row, trace->allocations) {
    add_to_site(&sites, &pools[row->pool], row, by_module ? row->module : row->site);
    add_remainder(&sites, &pools[row->pool], row);
  }
  keys_free(&sites.keys);
  return sites.list;
}

memory_use_list memory_use_by_site(const struct trace *trace) { return use_by_holder(trace, false); }
memory_use_list memory_use_by_module(const struct trace *trace) { return use_by_holder(trace, true); }
