// waits: where threads slept or were blocked. Each wait weighs its time by its thread's share of the activity
// (model/thread_times.h), so that idle threads come last.
#include "model/thread_times.h"
#include "report/reports.h"
#include "report/rows.h"

typedef struct waits_row output_row;

enum { NAME, WAITED_IN, COUNT, TOTAL, WEIGHTED, COST, THREADS, WHY_NO_STACK };

struct sum {
  int64_t count, total;
};

static const char *why_no_stack(const struct trace *trace) {
  if (notes_find(&trace->notes, NOTE_wait_stacks_forbidden))
    return "this user may not sample the kernel (sudo sysctl kernel.perf_event_paranoid=1)";
  if (notes_find(&trace->notes, NOTE_wait_stacks_stopped))
    return "threads switched too often to record them all";
  ARRAY_EACH (interval, trace->states)
    if (state_is_wait(interval->state) && interval->stack == NONE && interval->start > trace->extent.start)
      return "they were not recorded";
  return "the waits began before the recording";
}

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  AUTO_FREE struct thread_times *times = thread_times_of(trace);
  AUTO(keys_free) struct keys keys = {0}; // by place and thread
  AUTO_FREE ARRAY(struct sum) sums = {0};
  ARRAY_EACH (interval, trace->states) {
    if (!state_is_wait(interval->state)) continue;
    uint32_t index =
        keys_add(&keys, (uint64_t)interval->function << 32 | interval->waited_in, interval->track);
    ARRAY_EXTEND(sums, (size_t)index + 1, 0);
    sums.items[index].count++;
    sums.items[index].total = saturating_add(sums.items[index].total, interval->duration);
  }
  int64_t reason = sums.count ? partial_text(partial, span_of(why_no_stack(trace))) : 0;
  ARRAY_EACH (sum, sums) {
    struct key place = keys.list.items[sum - sums.items];
    TALLY_ADD(partial->tallies, fold_text(partial, trace, (string_id)(place.a >> 32)),
              fold_text(partial, trace, (string_id)place.a), sum->count, sum->total,
              saturating_round((double)sum->total * times[place.b].activity_share),
              saturating_round((double)sum->total * times[place.b].running_share), 1, place.a ? 0 : reason);
  }
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(name, COLUMN_NAME, "function"), COLUMN(waited_in, COLUMN_TEXT, "waited in"),
                    COLUMN(count, COLUMN_COUNT, "waits"), COLUMN(total_ns, COLUMN_TIME, "total"),
                    COLUMN(share, COLUMN_SHARE), COLUMN(weighted_share, COLUMN_SHARE, "by activity"),
                    COLUMN(threads, COLUMN_COUNT, "threads"), COLUMN(cost_ns, COLUMN_TIME),
                    COLUMN(why_no_stack, COLUMN_TEXT, "no stack, because", .is_verbatim = true));
  table->when_empty = "no waits were recorded";
  int64_t total = 0, weighted = 0;
  TALLY_EACH (row, partial->tallies) {
    total = saturating_add(total, row[TOTAL]);
    weighted = saturating_add(weighted, row[WEIGHTED]);
  }
  TALLY_EACH (row, partial->tallies)
    TABLE_ADD_ROW(table, .name = partial_cell(partial, row[NAME]),
                  .waited_in = partial_cell(partial, row[WAITED_IN]), .count = cell_int(row[COUNT]),
                  .total_ns = cell_int(row[TOTAL]), .share = cell_ratio(row[TOTAL], total),
                  .weighted_share = cell_ratio(row[WEIGHTED], weighted), .threads = cell_int(row[THREADS]),
                  .cost_ns = cell_int(row[COST]), .why_no_stack = partial_cell(partial, row[WHY_NO_STACK]));
  TABLE_SORT(table, DOWN(weighted_share), DOWN(total_ns), UP(name), UP(waited_in));
}

static void apply_options(const struct partial *partial UNUSED, const struct report_options *options,
                          struct table *table) {
  if (options->by_total) TABLE_SORT(table, DOWN(total_ns));
}

const struct report waits_report = {
    .name = "waits",
    .description = "where threads waited, with idle threads last",
    .title = "Waits",
    .needs = NEED_STACKS,
    .shape = {{{KEY_TEXT, KEY_TEXT, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_TEXT}}},
    .may_be_absent = true,
    .fold = fold,
    .finish = finish,
    .apply_options = apply_options,
    .takes_sort = true,
};
