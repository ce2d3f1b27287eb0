// memory: how much each pool held, and who allocated it.
#include "model/memory_use.h"
#include "report/reports.h"
#include "report/rows.h"

typedef struct memory_row output_row;

enum { BY_POOL, BY_SITE, BY_MODULE };
enum { INPUT, POOL, SITE, PEAK, PEAK_AT, ALLOCATIONS, FREES, ALLOCATED, AT_POOL_PEAK, END, GUESSED, SUMMED };

static void fold(struct partial *partial, const struct trace *trace, size_t key) {
  AUTO_FREE memory_use_list uses = key == BY_MODULE ? memory_use_by_module(trace)
                                   : key == BY_SITE ? memory_use_by_site(trace)
                                                    : memory_use_by_pool(trace);
  ARRAY_EACH (use, uses)
    TALLY_ADD(partial->tallies, fold_text(partial, trace, trace->name), fold_text(partial, trace, use->pool),
              fold_text(partial, trace, use->site), use->peak,
              use->peak_at == UNKNOWN ? UNKNOWN : use->peak_at - trace->origin, use->allocations, use->frees,
              use->allocated, use->at_pool_peak, use->live, use->guessed, use->summed);
}

static void finish(const struct partial *partial, size_t key, struct table *table) {
  bool by_site = key != BY_POOL;
  TABLE_SET_COLUMNS(
      table, COLUMN(input, COLUMN_PATH, "input", .is_input = true),
      COLUMN(pool, by_site ? COLUMN_SECTION : COLUMN_TEXT, "pool"),
      COLUMN(site, COLUMN_NAME, by_site ? memory_report.keys[key] : NULL),
      COLUMN(at_pool_peak_bytes, COLUMN_BYTES, by_site ? "at pool's peak" : NULL),
      COLUMN(peak_bytes, COLUMN_BYTES, by_site ? "own peak" : "peak"),
      COLUMN(peak_at_ns, COLUMN_TIME, "at", .is_moment = true),
      COLUMN(allocations, COLUMN_COUNT, "allocations"), COLUMN(frees, COLUMN_COUNT, "frees"),
      COLUMN(allocated_bytes, COLUMN_BYTES, "allocated"), COLUMN(end_bytes, COLUMN_BYTES, "at end"),
      COLUMN(pairing, COLUMN_TEXT, by_site ? "pairing" : NULL), COLUMN(counted_from, COLUMN_TEXT));
  TALLY_EACH (row, partial->tallies)
    TABLE_ADD_ROW(table, .input = partial_cell(partial, row[INPUT]), .pool = partial_cell(partial, row[POOL]),
                  .site = partial_cell(partial, row[SITE]), .at_pool_peak_bytes = cell_int(row[AT_POOL_PEAK]),
                  .peak_bytes = cell_int(row[PEAK]), .peak_at_ns = cell_int(row[PEAK_AT]),
                  .allocations = cell_int(row[ALLOCATIONS]), .frees = cell_int(row[FREES]),
                  .allocated_bytes = cell_int(row[ALLOCATED]), .end_bytes = cell_int(row[END]),
                  .pairing = cell_text(span_of(row[GUESSED] ? "guessed" : "")),
                  .counted_from = cell_text(span_of(row[SUMMED] ? "start" : "zero")));
  if (by_site)
    TABLE_SORT(table, UP(pool), DOWN(at_pool_peak_bytes), DOWN(peak_bytes), UP(site));
  else
    TABLE_SORT(table, DOWN(peak_bytes), UP(pool));
}

const struct report memory_report = {
    .name = "memory",
    .description = "each pool's peak, and who allocated",
    .title = "Memory",
    .keys = {"pool", "site", "module"},
    .key_needs = {[BY_MODULE] = NEED_WORK | NEED_ORIGINS},
    .needs = NEED_ALLOCATIONS,
    .shape = {{{KEY_INPUT, KEY_TEXT, KEY_TEXT, VALUE_MAX, VALUE_MIN, VALUE_SUM, VALUE_SUM, VALUE_SUM,
                VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX}}},
    .fold = fold,
    .finish = finish,
};
