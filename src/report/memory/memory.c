// memory: how much each pool held, and who allocated it.
#include "report/memory/holders.h"
#include "report/reports.h"
#include "report/rows.h"

typedef struct memory_row output_row;

enum {
  INPUT,
  POOL,
  SITE,
  PEAK,
  PEAK_AT,
  ALLOCATIONS,
  FREES,
  ALLOCATED,
  AT_POOL_PEAK,
  END,
  GUESSED,
  SUMMED,
  AT_FAILURE,
  RESERVED,
  UNUSED_BYTES
};

static void fold(struct partial *partial, const struct trace *trace, size_t key) {
  AUTO_FREE memory_use_list uses = memory_use_named(trace, (enum holder_key)key, &partial->strings);
  ARRAY_EACH (use, uses)
    TALLY_ADD(partial->tallies, fold_text(partial, trace, trace->name), fold_text(partial, trace, use->pool),
              use->site, use->peak, use->peak_at == UNKNOWN ? UNKNOWN : use->peak_at - trace->origin,
              use->allocations, use->frees, use->allocated, use->at_pool_peak, use->live, use->guessed,
              use->summed, use->at_failure, use->reserved, use->unused);
}

static void finish(const struct partial *partial, size_t key, struct table *table) {
  bool by_site = key != HELD_BY_POOL, fails = false, reserves = false;
  TALLY_EACH (row, partial->tallies) {
    fails |= row[AT_FAILURE] != UNKNOWN;
    reserves |= row[RESERVED] != UNKNOWN;
  }
  TABLE_SET_COLUMNS(
      table, COLUMN(input, COLUMN_PATH, "input", .is_input = true),
      COLUMN(pool, by_site ? COLUMN_SECTION : COLUMN_TEXT, "pool"),
      COLUMN(site, COLUMN_NAME, by_site ? memory_report.keys[key] : NULL),
      COLUMN(at_pool_peak_bytes, COLUMN_BYTES, by_site ? "at pool's peak" : NULL),
      COLUMN(peak_bytes, COLUMN_BYTES, by_site ? "own peak" : "peak"),
      COLUMN(peak_at_ns, COLUMN_TIME, "at", .is_moment = true),
      COLUMN(allocations, COLUMN_COUNT, "allocations"), COLUMN(frees, COLUMN_COUNT, "frees"),
      COLUMN(allocated_bytes, COLUMN_BYTES, "allocated"), COLUMN(end_bytes, COLUMN_BYTES, "at end"),
      COLUMN(pairing, COLUMN_TEXT, by_site ? "pairing" : NULL), COLUMN(counted_from, COLUMN_TEXT),
      COLUMN(at_failure_bytes, COLUMN_BYTES, fails ? "when out of memory" : NULL),
      COLUMN(reserved_peak_bytes, COLUMN_BYTES, reserves ? "reserved" : NULL),
      COLUMN(unused_at_growth_bytes, COLUMN_BYTES));
  TALLY_EACH (row, partial->tallies)
    TABLE_ADD_ROW(table, .input = partial_cell(partial, row[INPUT]), .pool = partial_cell(partial, row[POOL]),
                  .site = partial_cell(partial, row[SITE]), .at_pool_peak_bytes = cell_int(row[AT_POOL_PEAK]),
                  .peak_bytes = cell_int(row[PEAK]), .peak_at_ns = cell_int(row[PEAK_AT]),
                  .allocations = cell_int(row[ALLOCATIONS]), .frees = cell_int(row[FREES]),
                  .allocated_bytes = cell_int(row[ALLOCATED]), .end_bytes = cell_int(row[END]),
                  .pairing = cell_text(span_of(row[GUESSED] ? "guessed" : "")),
                  .counted_from = cell_text(span_of(row[SUMMED] ? "start" : "zero")),
                  .at_failure_bytes = cell_int(row[AT_FAILURE]),
                  .reserved_peak_bytes = cell_int(row[RESERVED]),
                  .unused_at_growth_bytes = cell_int(row[UNUSED_BYTES]));
  if (by_site)
    TABLE_SORT(table, UP(pool), DOWN(at_pool_peak_bytes), DOWN(peak_bytes), UP(site));
  else
    TABLE_SORT(table, DOWN(peak_bytes), UP(pool));
}

// At one moment, all that counts is what is held.
static void apply_options(const struct partial *partial UNUSED, const struct report_options *options,
                          struct table *table) {
  if (!options->is_at_moment) return;
  for (size_t i = COLUMN_OF(output_row, site) + 1; i < table->columns.count; i++)
    table->columns.items[i].heading = i == COLUMN_OF(output_row, end_bytes) ? "held" : NULL;
  TABLE_SORT(table, UP(pool), DOWN(end_bytes), UP(site));
  for (size_t i = 0; i < table_rows(table); i++)
    table->quiet.items[i] = !memory_row(table, i)->end_bytes.integer;
}

const struct report memory_report = {
    .name = "memory",
    .description = "each pool's peak, and who allocated",
    .title = "Memory",
    .keys = HOLDER_KEYS,
    .key_needs = HOLDER_NEEDS,
    .needs = NEED_ALLOCATIONS,
    .shape = {{{KEY_INPUT, KEY_TEXT, KEY_TEXT, VALUE_MAX, VALUE_MIN, VALUE_SUM, VALUE_SUM, VALUE_SUM,
                VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX}}},
    .fold = fold,
    .finish = finish,
    .apply_options = apply_options,
};
