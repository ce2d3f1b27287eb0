// Finishing allocations: their order, sites, sizes and totals, and which release ends which block.
#include "base/numbers.h"
#include "model/finish/finish.h"
#include "model/finish/modules.h"

static inline bool before(struct allocation a, struct allocation b, const void *context UNUSED) {
  return a.time < b.time;
}

#define SORT_ITEM struct allocation
#include "base/merge_sort.h"

// By slice: the name of the innermost operator that is it or contains it.
static string_id *enclosing_operators(const struct trace *trace) {
  string_id *names = NEW(string_id, trace->slices.count);
  ARRAY_EACH (id, trace->order) {
    const struct slice *slice = &trace->slices.items[*id];
    if (slice->class == CLASS_OPERATOR)
      names[*id] = slice->name;
    else if (slice->parent != NONE)
      names[*id] = names[slice->parent];
  }
  return names;
}

static void name_sites(struct trace *trace, const struct placing *placings) {
  AUTO_FREE string_id *operators = NULL;
  ARRAY_EACH (allocation, trace->allocations) {
    if (!allocation->has_instant) continue;
    if (!operators) operators = enclosing_operators(trace);
    uint32_t parent = trace->slices.items[allocation->instant].parent;
    allocation->site = parent == NONE ? 0 : operators[parent];
    if (!placings || !placings[allocation->instant].module) continue;
    AUTO_FREE char *module = span_copy(module_class(trace_span(trace, placings[allocation->instant].module)));
    allocation->module = strings_add_text(&trace->strings, module);
  }
}

struct pool {
  int64_t total;
  bool has_total;  // the input has given one
  uint32_t doubts; // its bins that are in doubt
};

// The live blocks of one pool that a release cannot tell apart: those with one address, or with no address
// and one size. The latest is released first.
struct bin {
  uint32_t latest; // or NONE
  bool mixed;      // it has held blocks of several sites since it was last empty
  bool in_doubt;   // and has lost one since, so the sites of those left are a guess
};

struct live_blocks {
  struct allocation *rows;
  uint32_t *earlier; // by block: the one before it in its bin
  struct keys bin_keys;
  ARRAY(struct bin) bins;
  int64_t guesses, unpaired, reused;
};

static struct bin *bin_of(struct live_blocks *live, const struct allocation *row) {
  uint64_t space = (uint64_t)row->pool << 1 | (row->address != 0);
  uint32_t id = keys_add(&live->bin_keys, space, row->address ? row->address : (uint64_t)llabs(row->bytes));
  if (id == live->bins.count) ARRAY_PUSH(live->bins, (struct bin){NONE});
  return &live->bins.items[id];
}

static void open_block(struct live_blocks *live, struct allocation *row) {
  row->block = (uint32_t)(row - live->rows);
  if (row->leaked) return;
  struct bin *bin = bin_of(live, row);
  if (row->address && bin->latest != NONE) {
    live->reused++;
    bin->latest = NONE;
  }
  bin->mixed |= bin->latest != NONE && live->rows[bin->latest].site != row->site;
  live->earlier[row->block] = bin->latest;
  bin->latest = row->block;
}

static void close_block(struct live_blocks *live, struct pool *pool, struct allocation *row) {
  struct bin *bin = bin_of(live, row);
  row->block = bin->latest;
  row->site = row->module = 0;
  row->stack = NONE;
  live->unpaired += row->block == NONE;
  if (row->block == NONE) return;
  row->site = live->rows[row->block].site;
  row->module = live->rows[row->block].module;
  row->stack = live->rows[row->block].stack;
  row->bytes = -live->rows[row->block].bytes;
  bin->latest = live->earlier[row->block];
  live->guesses += bin->mixed;
  bin->mixed &= bin->latest != NONE;
  pool->doubts = pool->doubts - bin->in_doubt + bin->mixed;
  bin->in_doubt = bin->mixed;
}

static void settle_bytes(const struct pool *pool, struct allocation *row) {
  if (row->bytes == UNKNOWN)
    row->bytes = row->total != UNKNOWN && pool->has_total ? saturating_subtract(row->total, pool->total) : 0;
  row->bytes = row->release ? MAX(MIN(row->bytes, 0), -INT64_MAX) : MAX(row->bytes, 0);
}

static void settle_total(struct pool *pool, struct allocation *row) {
  pool->has_total |= row->total != UNKNOWN;
  if (row->total == UNKNOWN) row->total = MAX(saturating_add(pool->total, row->bytes), -INT64_MAX);
  row->summed |= !pool->has_total;
  pool->total = row->total;
}

static void add_notes(struct trace *trace, const struct live_blocks *live, int64_t summed) {
  NOTE(&trace->notes, memory_totals_summed, summed,
       "memory events give no totals, so use is counted from the level at which the recording began");
  NOTE(&trace->notes, release_guessed, live->guesses,
       "releases with no address were paired with the latest live block of their size, which is a guess; "
       "pools' figures and leaks do not depend on it");
  NOTE(&trace->notes, release_unpaired, live->unpaired,
       "blocks were released whose allocation is not in the recording, so they have no site");
  NOTE(&trace->notes, release_missing, live->reused,
       "addresses were allocated again with no release between; the earlier blocks' sites keep their bytes");
}

void finish_allocations(struct trace *trace, const struct placing *placings) {
  if (!trace->allocations.count) return;
  name_sites(trace, placings);
  merge_sort(trace->allocations.items, trace->allocations.count, NULL);
  AUTO_FREE struct pool *pools = NEW(struct pool, strings_count(&trace->strings)); // by name
  AUTO_FREE uint32_t *earlier = NEW(uint32_t, trace->allocations.count);
  struct live_blocks live = {trace->allocations.items, earlier};
  int64_t summed = 0;
  ARRAY_EACH (row, trace->allocations) {
    struct pool *pool = &pools[row->pool];
    settle_bytes(pool, row);
    if (row->refused)
      row->block = NONE;
    else if (row->release)
      close_block(&live, pool, row);
    else
      open_block(&live, row);
    settle_total(pool, row);
    row->guessed |= pool->doubts > 0;
    summed += row->summed;
  }
  add_notes(trace, &live, summed);
  keys_free(&live.bin_keys);
  ARRAY_FREE(live.bins);
}
