// out-of-memory: the requests that a pool refused.
#include "report/reports.h"
#include "report/rows.h"

typedef struct failures_row output_row;

enum { INPUT, POOL, NUMBER, SITE, AT, REQUESTED, LIVE, RESERVED, DEVICE_FREE, LATER };

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  AUTO_FREE int64_t *later = NULL; // by pool: the allocations that follow
  for (size_t i = trace->allocations.count; i-- > 0;) {
    const struct allocation *row = &trace->allocations.items[i];
    if (!later) later = NEW(int64_t, strings_count(&trace->strings));
    later[row->pool] += allocation_is_made(row);
    if (row->refused)
      TALLY_ADD(partial->tallies, fold_text(partial, trace, trace->name),
                fold_text(partial, trace, row->pool), (int64_t)i, fold_text(partial, trace, row->site),
                row->untimed ? UNKNOWN : row->time - trace->origin, row->refused, row->total,
                row->reserved ? row->reserved : UNKNOWN, row->device_free, later[row->pool]);
  }
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(
      table, COLUMN(input, COLUMN_PATH, "input", .is_input = true), COLUMN(pool, COLUMN_TEXT, "pool"),
      COLUMN(site, COLUMN_NAME, "site"), COLUMN(at_ns, COLUMN_TIME, "at", .is_moment = true),
      COLUMN(requested_bytes, COLUMN_BYTES, "requested"), COLUMN(live_bytes, COLUMN_BYTES, "live"),
      COLUMN(reserved_bytes, COLUMN_BYTES, "reserved"),
      COLUMN(device_free_bytes, COLUMN_BYTES, "device free"),
      COLUMN(later_allocations, COLUMN_COUNT, "allocations after"));
  TALLY_EACH (row, partial->tallies)
    TABLE_ADD_ROW(table, partial_cell(partial, row[INPUT]), partial_cell(partial, row[POOL]),
                  partial_cell(partial, row[SITE]), cell_int(row[AT]), cell_int(row[REQUESTED]),
                  cell_int(row[LIVE]), cell_int(row[RESERVED]), cell_int(row[DEVICE_FREE]),
                  cell_int(row[LATER]));
  TABLE_SORT(table, UP(later_allocations));
}

const struct report failures_report = {
    .name = "out-of-memory",
    .description = "requests for memory that failed",
    .title = "Out of memory",
    .needs = NEED_ALLOCATIONS,
    .shape = {{{KEY_INPUT, KEY_TEXT, KEY_NUMBER, VALUE_TEXT, VALUE_MIN, VALUE_MAX, VALUE_MAX, VALUE_MAX,
                VALUE_MAX, VALUE_MAX}}},
    .may_be_absent = true,
    .fold = fold,
    .finish = finish,
};
