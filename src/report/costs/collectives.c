// collectives: their sizes and bandwidths, and how much of their time is the wait for the last rank.
//
// A collective ends together on all its ranks, so the shortest of their times is the transfer.
#include "report/costs/exchanges.h"
#include "report/reports.h"

typedef struct {
  struct cell input, collective, group_size, dtype, message_bytes, count, total_ns, algorithm_bytes_per_s,
      bus_bytes_per_s, transfer_ns, wait_ns, transfer_bus_bytes_per_s;
} output_row;

// Each input has a row for each series, and all share one for each collective.
enum { OWN, SHARED };
enum { INPUT, NAME, GROUP_SIZE, DTYPE, BYTES, SERIES, COUNT, TOTAL, WORLD_SIZE };
enum { SHARED_SERIES, SHARED_ID, SHORTEST, RANKS };

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  AUTO_FREE exchange_list exchanges = find_exchanges(trace);
  ARRAY_EACH (exchange, exchanges) {
    const struct facts *facts = &exchange->facts;
    const struct slice *slice = &trace->slices.items[facts->slice];
    TALLY_ADD(&partial->tallies[OWN], fold_text(partial, trace, trace->name),
              exchange->kind ? partial_text(partial, span_of(exchange->kind->name))
                             : fold_text(partial, trace, slice->name),
              facts->group_size ? facts->group_size : UNKNOWN,
              facts->dtype ? partial_text(partial, span_of(dtype_names[facts->dtype])) : 0,
              facts->message_bytes, (int64_t)exchange->series, 1, slice->duration, trace->rank.world_size);
    if (exchange->id)
      TALLY_ADD(&partial->tallies[SHARED], (int64_t)exchange->series, (int64_t)exchange->id, slice->duration,
                1);
  }
}

enum { SUM_SERIES, SUM_COUNT, SUM_TRANSFER, FEWEST_RANKS, MOST_RANKS };
enum { ROW_COUNT = BYTES + 1, ROW_TOTAL, ROW_TRANSFER, ROW_UNMATCHED };
enum { SERIES_SUMS, ROWS };
static const struct partial_shape sums_shape = {{{KEY_NUMBER, VALUE_SUM, VALUE_SUM, VALUE_MIN, VALUE_MAX},
                                                 {KEY_NUMBER, KEY_NUMBER, KEY_NUMBER, KEY_NUMBER, KEY_NUMBER,
                                                  VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM}}};

// UNKNOWN unless every rank of the group has each collective of the series.
static int64_t transfer_of(const struct tally *series_sums, const int64_t *own) {
  uint32_t found = tally_find(series_sums, &own[SERIES]);
  const int64_t *sum = found == NONE ? NULL : tally_row(series_sums, found);
  int64_t ranks = own[GROUP_SIZE] == UNKNOWN ? own[WORLD_SIZE] : own[GROUP_SIZE];
  return sum && sum[SUM_COUNT] == own[COUNT] && sum[FEWEST_RANKS] == ranks && sum[MOST_RANKS] == ranks
             ? sum[SUM_TRANSFER]
             : UNKNOWN;
}

static struct cell bandwidth(const int64_t *row, int64_t time, double factor) {
  return row[BYTES] > 0 && time > 0 && factor > 0
             ? cell_real((double)row[ROW_COUNT] * (double)row[BYTES] * factor * 1e9 / (double)time)
             : cell_int(UNKNOWN);
}

// 0 where it is unknown.
static double bus_factor(struct span name, int64_t ranks) {
  const struct collective_kind *kind = collective_kind_of(name);
  if (!kind || !kind->passes) return kind != NULL;
  return ranks > 0 ? kind->passes * (double)(ranks - 1) / (double)ranks : 0;
}

static void add_row(const struct partial *partial, const int64_t *row, struct table *table) {
  int64_t transfer = row[ROW_UNMATCHED] ? UNKNOWN : row[ROW_TRANSFER];
  double factor = bus_factor(partial_span(partial, row[NAME]), row[GROUP_SIZE]);
  TABLE_ADD_ROW(
      table, .input = partial_cell(partial, row[INPUT]), .collective = partial_cell(partial, row[NAME]),
      .group_size = cell_int(row[GROUP_SIZE]), .dtype = partial_cell(partial, row[DTYPE]),
      .message_bytes = cell_int(row[BYTES]), .count = cell_int(row[ROW_COUNT]),
      .total_ns = cell_int(row[ROW_TOTAL]), .algorithm_bytes_per_s = bandwidth(row, row[ROW_TOTAL], 1),
      .bus_bytes_per_s = bandwidth(row, row[ROW_TOTAL], factor), .transfer_ns = cell_int(transfer),
      .wait_ns = cell_int(transfer == UNKNOWN ? UNKNOWN : saturating_subtract(row[ROW_TOTAL], transfer)),
      .transfer_bus_bytes_per_s = bandwidth(row, transfer, factor));
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(input, COLUMN_PATH, "input", .is_input = true),
                    COLUMN(collective, COLUMN_TEXT, "collective"), COLUMN(group_size, COLUMN_COUNT, "ranks"),
                    COLUMN(dtype, COLUMN_TEXT, "type"), COLUMN(message_bytes, COLUMN_BYTES, "message"),
                    COLUMN(count, COLUMN_COUNT, "count"), COLUMN(total_ns, COLUMN_TIME, "time"),
                    COLUMN(algorithm_bytes_per_s, COLUMN_BYTE_RATE, "algorithm"),
                    COLUMN(bus_bytes_per_s, COLUMN_BYTE_RATE, "bus"),
                    COLUMN(transfer_ns, COLUMN_TIME, "transfer"), COLUMN(wait_ns, COLUMN_TIME, "wait"),
                    COLUMN(transfer_bus_bytes_per_s, COLUMN_BYTE_RATE, "bus in transfer"));
  AUTO(partial_free) struct partial sums;
  partial_open(&sums, &sums_shape);
  TALLY_EACH (row, &partial->tallies[SHARED])
    TALLY_ADD(&sums.tallies[SERIES_SUMS], row[SHARED_SERIES], 1, row[SHORTEST], row[RANKS], row[RANKS]);
  bool any_matched = false;
  TALLY_EACH (own, &partial->tallies[OWN]) {
    int64_t transfer = transfer_of(&sums.tallies[SERIES_SUMS], own);
    any_matched |= transfer != UNKNOWN;
    TALLY_ADD(&sums.tallies[ROWS], own[INPUT], own[NAME], own[GROUP_SIZE], own[DTYPE], own[BYTES], own[COUNT],
              own[TOTAL], MAX(transfer, 0), transfer == UNKNOWN);
  }
  TALLY_EACH (row, &sums.tallies[ROWS]) add_row(partial, row, table);
  TABLE_SORT(table, DOWN(total_ns));
  if (!any_matched)
    table->remark = "These times include waiting for late ranks. Give all the ranks to tell that apart.";
}

const struct report collectives_report = {
    .name = "collectives",
    .description = "the sizes and bandwidths of collectives, and their waits for the last rank",
    .title = "Collectives",
    .needs = NEED_WORK | NEED_COSTS,
    .shape = {{{KEY_INPUT, KEY_TEXT, KEY_NUMBER, KEY_TEXT, KEY_NUMBER, KEY_NUMBER, VALUE_SUM, VALUE_SUM,
                VALUE_MAX},
               {KEY_NUMBER, KEY_NUMBER, VALUE_MIN, VALUE_SUM}}},
    .fold = fold,
    .finish = finish,
};
