// growth: who holds more after each turn of the loop.
#include "base/numbers.h"
#include "report/memory/holders.h"
#include "report/memory/repeats.h"
#include "report/reports.h"
#include "report/rows.h"

typedef struct growth_row output_row;

enum { INPUT, POOL, SITE, GROWN, BLOCKS, POOL_GROWN, REPEATS, ARE_STEPS };

static int64_t level_before(const struct trace *trace, const u32_array *rows, uint32_t place) {
  const struct allocation *row = &trace->allocations.items[rows->items[place ? place - 1 : 0]];
  return place ? row->total : saturating_subtract(row->total, row->bytes);
}

static int64_t count_rises(const struct trace *trace, const u32_array *rows, const u32_array *bounds) {
  int64_t rises = 0;
  for (size_t i = 1; i < bounds->count; i++)
    rises += level_before(trace, rows, bounds->items[i]) > level_before(trace, rows, bounds->items[i - 1]);
  return rises;
}

// The first turn sets things up, such as an optimizer's state, and so is not measured.
static void fold_pool(struct partial *partial, const struct holders *holders, const u32_array *rows) {
  const struct trace *trace = holders->trace;
  struct repeats repeats = find_repeats(trace, rows);
  AUTO_FREE u32_array bounds = repeats.bounds;
  int64_t turns = (int64_t)bounds.count - 1, rises = count_rises(trace, rows, &bounds);
  if (rises < FEWEST_REPEATS || rises < turns * 3 / 4) return;
  uint32_t from = bounds.items[1], until = ARRAY_LAST(bounds);
  int64_t grown = saturating_subtract(level_before(trace, rows, until), level_before(trace, rows, from));
  int64_t input = fold_text(partial, trace, trace->name),
          pool = fold_text(partial, trace, trace->allocations.items[*rows->items].pool);
  for (uint32_t place = from; grown > 0 && place < until; place++) {
    const struct allocation *row = &trace->allocations.items[rows->items[place]];
    TALLY_ADD(partial->tallies, input, pool, holders->of(holders, row), row->bytes, COMPARE(row->bytes, 0),
              grown, turns - 1, repeats.are_steps);
  }
}

static void fold(struct partial *partial, const struct trace *trace, size_t key) {
  AUTO(keys_free) struct keys pools = {0};
  AUTO_FREE ARRAY(u32_array) rows = {0};
  for (uint32_t i = 0; i < trace->allocations.count; i++) {
    uint32_t pool = keys_add(&pools, trace->allocations.items[i].pool, 0);
    ARRAY_EXTEND(rows, pools.list.count, 0);
    ARRAY_PUSH(rows.items[pool], i);
  }
  AUTO(named_holders_close) struct named_holders named;
  named_holders_open(&named, trace, key ? HELD_BY_STACK : HELD_BY_SITE, &partial->strings);
  ARRAY_EACH (pool, rows) {
    fold_pool(partial, &named.holders, pool);
    ARRAY_FREE(*pool);
  }
}

static void finish(const struct partial *partial, size_t key, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(input, COLUMN_PATH, "input", .is_input = true),
                    COLUMN(pool, COLUMN_SECTION, "pool"), COLUMN(site, COLUMN_NAME, growth_report.keys[key]),
                    COLUMN(bytes_per_repeat, COLUMN_BYTES, "each repeat"),
                    COLUMN(grown_bytes, COLUMN_BYTES, "in all"), COLUMN(blocks, COLUMN_COUNT, "blocks"),
                    COLUMN(repeats, COLUMN_COUNT, "repeats"), COLUMN(repeats_are, COLUMN_TEXT, "by"),
                    COLUMN(pool_bytes_per_repeat, COLUMN_BYTES));
  TALLY_EACH (row, partial->tallies)
    if (row[GROWN] > 0 && row[REPEATS] > 0)
      TABLE_ADD_ROW(table, partial_cell(partial, row[INPUT]), partial_cell(partial, row[POOL]),
                    partial_cell(partial, row[SITE]), cell_int(row[GROWN] / row[REPEATS]),
                    cell_int(row[GROWN]), cell_int(row[BLOCKS]), cell_int(row[REPEATS]),
                    cell_text(span_of(row[ARE_STEPS] ? "steps" : "pattern")),
                    cell_int(row[POOL_GROWN] / row[REPEATS]));
  TABLE_SORT(table, DOWN(pool_bytes_per_repeat), UP(pool), DOWN(grown_bytes), UP(site));
  table->when_empty = "no pool grew through three or more steps, or repeats of its allocations";
}

const struct report growth_report = {
    .name = "growth",
    .description = "who holds more memory after each step",
    .title = "Memory growth",
    .keys = {"site", "stack"},
    .key_needs = {0, NEED_STACKS},
    .needs = NEED_ALLOCATIONS | NEED_WORK,
    .shape = {{{KEY_INPUT, KEY_TEXT, KEY_TEXT, VALUE_SUM, VALUE_SUM, VALUE_MAX, VALUE_MAX, VALUE_MAX}}},
    .may_be_absent = true,
    .fold = fold,
    .finish = finish,
};
