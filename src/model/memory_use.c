#include "model/memory_use.h"

#include "base/numbers.h"

struct uses {
  memory_use_list list;
  struct keys keys;
};

static struct memory_use *use_of(struct uses *uses, string_id pool, string_id site) {
  uint32_t id = keys_add(&uses->keys, pool, site);
  if (id == uses->list.count)
    ARRAY_PUSH(uses->list, (struct memory_use){pool, site, .peak_at = UNKNOWN, .at_failure = UNKNOWN,
                                               .reserved = UNKNOWN, .unused = UNKNOWN});
  return &uses->list.items[id];
}

static void count(struct memory_use *use, const struct allocation *row) {
  if (row->block != NONE && row->bytes) use->blocks += row->release ? -1 : 1;
  if (row->carried || row->refused) return;
  use->frees += row->release;
  use->allocations += !row->release;
  use->leaks += row->leaked;
  if (!row->release) use->allocated = saturating_add(use->allocated, row->bytes);
  if (row->leaked) use->leaked = saturating_add(use->leaked, row->bytes);
}

// True at a new peak.
static bool set_live(struct memory_use *use, int64_t live, const struct allocation *row) {
  use->live = live;
  if (live <= use->peak) return false;
  use->peak = live;
  use->peak_at = row->untimed ? UNKNOWN : row->time;
  return true;
}

static void mark_pool_peak(struct memory_use *use, const struct allocation *row) {
  use->at_pool_peak = use->live;
  use->blocks_at_peak = use->blocks;
  use->guessed = row->guessed;
  use->summed = row->summed;
}

static void set_reserved(struct memory_use *pool, const struct allocation *row, int64_t before) {
  if (!row->reserved || row->reserved <= pool->reserved) return;
  bool has_grown = before && allocation_is_made(row);
  pool->unused = has_grown ? MAX(saturating_subtract(before, pool->live), 0) : row->carried ? UNKNOWN : 0;
  pool->reserved = row->reserved;
}

memory_use_list memory_use_by_pool(const struct trace *trace) {
  struct uses pools = {0};
  AUTO_FREE i64_array reserved = {0}; // by pool, before the row
  ARRAY_EACH (row, trace->allocations) {
    struct memory_use *pool = use_of(&pools, row->pool, 0);
    count(pool, row);
    ARRAY_EXTEND(reserved, pools.list.count, 0);
    set_reserved(pool, row, reserved.items[pool - pools.list.items]);
    reserved.items[pool - pools.list.items] = row->reserved;
    if (set_live(pool, row->total, row)) mark_pool_peak(pool, row);
    if (row->refused) pool->at_failure = row->total;
  }
  keys_free(&pools.keys);
  return pools.list;
}

struct pool_state {
  const struct allocation *peak;    // the row that first reaches it, or NULL
  const struct allocation *failure; // the last, or NULL
  int64_t named;                    // bytes that known sites hold
};

static void mark_moments(struct memory_use *use, const struct pool_state *pool,
                         const struct allocation *row) {
  if (pool->peak && row <= pool->peak) mark_pool_peak(use, pool->peak);
  if (pool->failure) use->at_failure = row <= pool->failure ? use->live : MAX(use->at_failure, 0);
}

static void add_to_site(struct uses *sites, struct pool_state *pool, const struct allocation *row,
                        string_id site) {
  struct memory_use *use = use_of(sites, row->pool, site);
  count(use, row);
  if (site) {
    pool->named = saturating_add(pool->named, row->bytes);
    set_live(use, saturating_add(use->live, row->bytes), row);
  }
  mark_moments(use, pool, row);
}

static void add_remainder(struct uses *sites, const struct pool_state *pool, const struct allocation *row) {
  int64_t rest = MAX(saturating_subtract(row->total, pool->named), 0);
  if (!rest && keys_find(&sites->keys, row->pool, 0) == NONE) return;
  struct memory_use *use = use_of(sites, row->pool, 0);
  set_live(use, rest, row);
  mark_moments(use, pool, row);
}

memory_use_list memory_use_by(const struct holders *holders) {
  const struct trace *trace = holders->trace;
  struct uses sites = {0};
  if (!trace->allocations.count) return sites.list;
  AUTO_FREE struct pool_state *pools = NEW(struct pool_state, strings_count(&trace->strings)); // by name
  ARRAY_EACH (row, trace->allocations) {
    struct pool_state *pool = &pools[row->pool];
    if (row->total > (pool->peak ? pool->peak->total : 0)) pool->peak = row;
    if (row->refused) pool->failure = row;
  }
  ARRAY_EACH (row, trace->allocations) {
    add_to_site(&sites, &pools[row->pool], row, holders->of(holders, row));
    add_remainder(&sites, &pools[row->pool], row);
  }
  keys_free(&sites.keys);
  return sites.list;
}

static uint32_t site_of(const struct holders *holders UNUSED, const struct allocation *row) {
  return row->site;
}

memory_use_list memory_use_by_site(const struct trace *trace) {
  return memory_use_by(&(struct holders){site_of, trace});
}
