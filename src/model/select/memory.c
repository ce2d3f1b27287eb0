#include "model/select/memory.h"

#include "base/numbers.h"

struct level {
  int64_t total, reserved;
  bool seen, guessed;
};

// Makes the rows before `end` into the blocks that are live after them, with totals that rise to each pool's
// level. A pool's last row stays in any case, since no block may account for that level. Other rows lose
// their time.
static void carry(struct trace *trace, size_t end, int64_t time) {
  AUTO_FREE struct level *levels = NEW(struct level, strings_count(&trace->strings)); // by pool
  AUTO_FREE bool *released = NEW(bool, end);
  for (size_t i = end; i-- > 0;) {
    struct allocation *row = &trace->allocations.items[i];
    struct level *level = &levels[row->pool];
    bool holds_level = !level->seen && row->total,
         is_live = !row->release && row->block != NONE && !released[i];
    if (!level->seen) *level = (struct level){row->total, row->reserved, true, row->guessed};
    if (row->release && row->block != NONE) released[row->block] = true;
    if (!is_live)
      *row = (struct allocation){.pool = row->pool, .summed = row->summed, .block = NONE, .stack = NONE};
    row->time = is_live || holds_level ? time : UNKNOWN;
    row->carried = true;
    row->guessed = level->guessed;
    row->total = level->total;
    row->reserved = level->reserved;
    level->total = MAX(saturating_subtract(level->total, row->bytes), -INT64_MAX);
  }
}

static bool is_chosen(const struct allocation *row, struct globs *pools, struct globs *sites) {
  if (pools->count && !globs_match(pools, row->pool)) return false;
  return !sites->count || (row->site && globs_match(sites, row->site));
}

// A block's id is the place of the row that allocated it, which a further selection relies on. `places` gives
// that for each old id, or NONE.
static void renumber_block(struct allocation *row, uint32_t place, uint32_t *places) {
  if (row->block == NONE) return;
  if (!row->release) places[row->block] = place;
  row->block = places[row->block];
}

void select_allocations(struct trace *trace, int64_t from, int64_t until, struct globs *pools,
                        struct globs *sites) {
  if (!trace->allocations.count) return;
  bool is_untimed = trace->allocations.items->untimed && (from != INT64_MIN || until != INT64_MAX);
  NOTE(&trace->notes, allocations_unselectable, is_untimed ? (int64_t)trace->allocations.count : 0,
       "its allocations have no times, so a selection by time leaves them out");
  if (is_untimed || from >= until || from > trace->extent.end) trace->allocations.count = 0;
  size_t early = 0, kept = 0;
  while (early < trace->allocations.count && trace->allocations.items[early].time < from) early++;
  carry(trace, early, from);
  AUTO_FREE int64_t *totals = NEW(int64_t, strings_count(&trace->strings)); // by pool
  AUTO_FREE uint32_t *places = indexes_new(trace->allocations.count);
  ARRAY_EACH (row, trace->allocations) {
    if (row->time == UNKNOWN || row->time >= until || !is_chosen(row, pools, sites)) continue;
    if (sites->count) row->reserved = 0;
    if (sites->count) row->total = totals[row->pool] = saturating_add(totals[row->pool], row->bytes);
    renumber_block(row, (uint32_t)kept, places);
    trace->allocations.items[kept++] = *row;
  }
  trace->allocations.count = kept;
  // A selection that matches nothing must not look like a program that does not leak.
  if (!kept && trace->leak_check == LEAKS_LISTED) trace->leak_check = LEAKS_NOT_CHECKED;
}
