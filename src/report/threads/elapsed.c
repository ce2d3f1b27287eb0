// How the time for which any thread lived divides: some thread ran, or one could have, or all waited.
#include "base/sort.h"
#include "report/reports.h"
#include "report/rows.h"

typedef struct elapsed_row output_row;

enum { ALL, ELAPSED, RUNNING, WANTING_CPU, THREADS };

// The length of a union of intervals that are added in order of start.
struct covered {
  int64_t length, end;
};

static void cover(struct covered *covered, const struct state_interval *interval) {
  int64_t end = interval->start + interval->duration;
  covered->length += MAX(end - MAX(interval->start, covered->end), 0);
  covered->end = MAX(covered->end, end);
}

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  if (!trace->states.count || trace->has_only_named_waits) return;
  AUTO_FREE sort_array order = {0};
  AUTO(keys_free) struct keys threads = {0};
  for (uint32_t i = 0; i < trace->states.count; i++) {
    ARRAY_PUSH(order, (struct sort_item){trace->states.items[i].start, .row = i});
    keys_add(&threads, trace->states.items[i].track, 0);
  }
  sort_items(order.items, order.count);
  struct covered alive = {0, order.items->key}, running = alive, wanting_cpu = alive;
  ARRAY_EACH (item, order) {
    const struct state_interval *interval = &trace->states.items[item->row];
    cover(&alive, interval);
    if (interval->state == STATE_RUNNING) cover(&running, interval);
    if (!state_is_wait(interval->state)) cover(&wanting_cpu, interval);
  }
  TALLY_ADD(partial->tallies, 0, alive.length, running.length, wanting_cpu.length,
            (int64_t)threads.list.count);
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(elapsed_ns, COLUMN_TIME), COLUMN(running_ns, COLUMN_TIME),
                    COLUMN(runnable_ns, COLUMN_TIME), COLUMN(waiting_ns, COLUMN_TIME),
                    COLUMN(threads, COLUMN_COUNT));
  TALLY_EACH (row, partial->tallies)
    TABLE_ADD_ROW(table, .elapsed_ns = cell_int(row[ELAPSED]), .running_ns = cell_int(row[RUNNING]),
                  .runnable_ns = cell_int(saturating_subtract(row[WANTING_CPU], row[RUNNING])),
                  .waiting_ns = cell_int(saturating_subtract(row[ELAPSED], row[WANTING_CPU])),
                  .threads = cell_int(row[THREADS]));
}

const struct report elapsed_report = {
    .name = "elapsed",
    .title = "Elapsed time",
    .shape = {{{KEY_NUMBER, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM}}},
    .may_be_absent = true,
    .fold = fold,
    .finish = finish,
};
