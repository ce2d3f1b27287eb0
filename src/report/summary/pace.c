// How well the host kept its devices fed once the run was under way: one row for all inputs, never shown.
#include "base/search.h"
#include "base/units.h"
#include "report/activity.h"
#include "report/summary/parts.h"

enum { TOTALS, HOST_SLICES };
enum {
  SPAN_NS = 1,
  IDLE_NS,
  HOST_NS,
  BRIEF_NS,
  LONGEST_NS,
  DRAINS,
  DRAINED_NS,
  RUNS,
  HIDDEN_NS,
  STEP_COUNT,
  FROM_NS,
  UNTIL_NS,
  WARMS_UP,
  FIELD_COUNT
};

// A wait up to this long is the cost of one operator's launch, and not other business of the host.
#define BRIEF (100 * MICROSECOND)

struct pacing {
  struct trace steady; // shares all but its work with the whole trace
  struct extent window;
  sort_array syncs; // the host's, by end
  int64_t row[FIELD_COUNT];
};

// From the steps' first work to their last. Of three or more steps, the first is left out as warm-up.
static struct extent window_of_steps(const struct trace *trace, int64_t *row) {
  AUTO_FREE struct extent *steps = NEW(struct extent, trace->steps.count);
  struct extent all = {0}, later = {0};
  for (size_t i = 0; i < trace->work.count; i++)
    if (trace->work.items[i].step != NONE)
      extent_cover(&steps[trace->work.items[i].step], work_slice(trace, i)->start,
                   slice_end(work_slice(trace, i)));
  for (size_t i = 0; i < trace->steps.count; i++) {
    if (!steps[i].known) continue;
    if (row[STEP_COUNT]++) extent_cover(&later, steps[i].start, steps[i].end);
    extent_cover(&all, steps[i].start, steps[i].end);
  }
  if (row[STEP_COUNT] < 3) return all;
  row[STEP_COUNT]--;
  row[WARMS_UP] = true;
  return later;
}

// A pause is start-up if it outlasts all later ones together, and comes in the first tenth of the work or
// before any compute.
static int64_t end_of_start_up(const struct trace *trace, const struct sort_item *work, size_t count) {
  int64_t busy_until = work->key, start = work->key, longest = 0, later = 0;
  bool computed = false;
  for (size_t i = 0; i < count; i++) {
    int64_t gap = MAX(work[i].key - busy_until, 0);
    later += gap;
    if ((i <= count / 10 || !computed) && gap > longest) {
      longest = gap;
      start = work[i].key;
      later = 0;
    }
    computed |= work_slice(trace, work[i].row)->class == CLASS_COMPUTE;
    busy_until = MAX(busy_until, slice_end(work_slice(trace, work[i].row)));
  }
  return longest > later ? start : work->key;
}

// A copy engine that an input lists as a device is meant to be idle.
static bool only_copies(const struct trace *trace, const struct sort_item *work, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (work_slice(trace, work[i].row)->class != CLASS_MEMORY) return false;
  return true;
}

static void scan_slices(struct pacing *pacing, const struct trace *trace) {
  for (uint32_t id = 0; id < trace->slices.count; id++) {
    const struct slice *slice = &trace->slices.items[id];
    if (slice->class == CLASS_SYNC && trace_group_of(trace, slice->track)->side == SIDE_HOST)
      ARRAY_PUSH(pacing->syncs, (struct sort_item){slice_end(slice), .row = id});
    if (slice_is_shown(slice) || !trace_is_work(trace, slice)) continue;
    int64_t inside = MIN(slice_end(slice), pacing->window.end) - MAX(slice->start, pacing->window.start);
    pacing->row[HIDDEN_NS] = saturating_add(pacing->row[HIDDEN_NS], MAX(inside, 0));
  }
  sort_items(pacing->syncs.items, pacing->syncs.count);
}

struct wait {
  int64_t start, end;
};
typedef ARRAY(struct wait) wait_list;

// Whether the host was blocked in a sync when the device ran dry.
static bool follows_sync(const struct pacing *pacing, struct wait wait) {
  size_t low = COUNT_LEADING(i, pacing->syncs.count, pacing->syncs.items[i].key < wait.start);
  return low < pacing->syncs.count && pacing->syncs.items[low].key <= wait.end &&
         pacing->steady.slices.items[pacing->syncs.items[low].row].start < wait.start;
}

static void add(struct pacing *pacing, size_t field, int64_t amount) {
  pacing->row[field] = saturating_add(pacing->row[field], amount);
}

static void add_wait(struct pacing *pacing, struct wait wait) {
  int64_t length = wait.end - wait.start;
  add(pacing, HOST_NS, length);
  pacing->row[LONGEST_NS] = MAX(pacing->row[LONGEST_NS], length);
  if (follows_sync(pacing, wait)) {
    add(pacing, DRAINS, 1);
    add(pacing, DRAINED_NS, length);
  } else if (length <= BRIEF) {
    add(pacing, BRIEF_NS, length);
  }
}

// Follows one device through `steps`, and marks the work that counts.
static void follow_device(struct pacing *pacing, const struct trace *trace, const struct sort_item *work,
                          size_t count, struct extent steps, bool *counts, wait_list *waits) {
  for (; steps.known && count && work->key < steps.start; count--) work++;
  while (steps.known && count && work[count - 1].key > steps.end) count--;
  if (only_copies(trace, work, count)) return;
  int64_t start = pacing->row[STEP_COUNT] > 1 ? work->key : end_of_start_up(trace, work, count);
  pacing->row[WARMS_UP] |= start > work->key;
  int64_t busy_until = start;
  for (const struct sort_item *item = work; item < work + count; item++) {
    if (item->key < start) continue;
    const struct work *next = &trace->work.items[item->row];
    counts[item->row] = true;
    add(pacing, RUNS, 1);
    add(pacing, IDLE_NS, MAX(item->key - busy_until, 0));
    if (item->key > busy_until && next->launch != NONE && next->launch_start > busy_until)
      ARRAY_PUSH(*waits, (struct wait){busy_until, item->key});
    busy_until = MAX(busy_until, slice_end(work_slice(trace, item->row)));
  }
  add(pacing, SPAN_NS, busy_until - start);
  extent_cover(&pacing->window, start, busy_until);
}

static void fold_host_slices(struct partial *partial, struct trace *steady, const struct trace *trace,
                             const bool *counts) {
  ARRAY_PREFAULT(steady->work, trace->work.count);
  for (size_t i = 0; i < trace->work.count; i++)
    if (counts[i]) ARRAY_PUSH(steady->work, trace->work.items[i]);
  size_t key = report_key(&gaps_report, "host-slice");
  struct partial gaps;
  struct table table = {0};
  partial_open(&gaps, &gaps_report.shape);
  gaps_report.fold(&gaps, steady, key);
  gaps_report.finish(&gaps, key, &table);
  for (size_t row = 0; row < table_rows(&table); row++) {
    struct cell name = table_cell(&table, row, "name");
    if (name.type == CELL_TEXT && span_is(table_cell(&table, row, "cause").text, "host_wait"))
      TALLY_ADD(&partial->tallies[HOST_SLICES], partial_text(partial, name.text),
                number(&table, row, "total_ns"));
  }
  table_free(&table);
  partial_free(&gaps);
  ARRAY_FREE(steady->work);
}

static void fold(struct partial *partial, const struct trace *trace, size_t key) {
  (void)key;
  if (!trace->work.count) return;
  struct pacing pacing = {*trace};
  memset(&pacing.steady.work, 0, sizeof pacing.steady.work);
  struct extent steps = window_of_steps(trace, pacing.row), all = {0};
  struct activity activity = activity_open(trace);
  activity_sort(&activity, trace);
  AUTO_FREE bool *counts = NEW(bool, trace->work.count);
  wait_list waits = {0};
  ARRAY_EACH (device, activity.devices) {
    follow_device(&pacing, trace, activity.by_start + device->first, device->count, steps, counts, &waits);
    extent_cover(&all, device->span.start, device->span.end);
  }
  // A busy device, the usual case, is spared the passes over the host's slices.
  bool is_idle = ratio(pacing.row[IDLE_NS], pacing.row[SPAN_NS]) >= NOTABLE;
  if (is_idle) scan_slices(&pacing, trace);
  ARRAY_EACH (wait, waits) add_wait(&pacing, *wait);
  if (is_idle && waits.count) fold_host_slices(partial, &pacing.steady, trace, counts);
  pacing.row[FROM_NS] = pacing.window.start > all.start ? pacing.window.start - trace->origin : 0;
  pacing.row[UNTIL_NS] = pacing.window.end < all.end ? pacing.window.end - trace->origin : INT64_MAX;
  if (pacing.window.known) tally_add(&partial->tallies[TOTALS], pacing.row);
  ARRAY_FREE(waits);
  ARRAY_FREE(pacing.syncs);
  activity_free(&activity);
}

// The host slice with the most time, other than `except`.
static const int64_t *longest_slice(const struct tally *slices, const int64_t *except) {
  static const int64_t none[2];
  const int64_t *longest = none;
  for (size_t i = 0; i < slices->row_count; i++)
    if (tally_row(slices, i) != except && tally_row(slices, i)[1] > longest[1])
      longest = tally_row(slices, i);
  return longest;
}

static void finish(const struct partial *partial, size_t key, struct table *table) {
  (void)key;
  static const struct column columns[] = {
      {"span_ns"},    {"idle_ns"}, {"host_ns"},   {"brief_ns"}, {"longest_ns"}, {"drains"},
      {"drained_ns"}, {"runs"},    {"hidden_ns"}, {"steps"},    {"from_ns"},    {"until_ns"},
      {"warms_up"},   {"first"},   {"first_ns"},  {"second"},   {"second_ns"},  {"named_ns"}};
  table_set_columns(table, columns, COUNT_OF(columns));
  if (!partial->tallies[TOTALS].row_count) return;
  struct cell cells[COUNT_OF(columns)], *cell = cells;
  for (size_t field = SPAN_NS; field < FIELD_COUNT; field++)
    *cell++ = cell_int(tally_row(&partial->tallies[TOTALS], 0)[field]);
  const struct tally *slices = &partial->tallies[HOST_SLICES];
  const int64_t *slice = NULL;
  for (int place = 0; place < 2; place++) {
    slice = longest_slice(slices, slice);
    *cell++ = slice[1] ? partial_cell(partial, slice[0]) : cell_int(UNKNOWN);
    *cell++ = cell_int(slice[1]);
  }
  int64_t named = 0;
  for (size_t i = 0; i < slices->row_count; i++) named = saturating_add(named, tally_row(slices, i)[1]);
  *cell = cell_int(named);
  table_add_row(table, cells);
}

const struct report pace_report = {
    .name = "pace",
    .title = "Pace",
    .needs = NEED_WORK,
    .shape = {{{KEY_NUMBER, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_MAX, VALUE_SUM, VALUE_SUM,
                VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_MIN, VALUE_MAX, VALUE_MAX},
               {KEY_TEXT, VALUE_SUM}}},
    .fold = fold,
    .folds_slowly = true,
    .finish = finish,
};
