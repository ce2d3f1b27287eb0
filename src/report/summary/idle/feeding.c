// How long steps waited for their data: the time in a data loader during which no device had work.
#include "report/device/stretches.h"
#include "report/summary/composer.h"
#include "report/summary/idle/steady.h"
#include "report/summary/threads.h"

typedef struct {
  struct cell loader, loader_ns, period_ns, waited_ns, steps, warms_up, has_device;
} output_row;

static const output_row *first_row(const struct table *table) {
  return table_typed_row(table, 0, sizeof(output_row));
}

enum { TOTALS, LOADERS };
enum { PERIOD_NS = 1, WAITED_NS, STEP_COUNT, WARMS_UP, HAS_DEVICE };

// Hidden work counts too, since the device was busy all the same.
static stretch_list find_busy_time(const struct trace *trace) {
  AUTO_FREE sort_array work = {0};
  for (uint32_t id = 0; id < trace->slices.count; id++)
    if (trace_is_work(trace, &trace->slices.items[id]))
      ARRAY_PUSH(work, (struct sort_item){trace->slices.items[id].start, .row = id});
  stretch_list busy = stretches_of(trace, &work);
  return busy;
}

// From the first step's start to the last one's end, since a loader can run between two markers.
static struct extent find_period(const struct trace *trace, int64_t *row) {
  struct extent all = {0}, later = {0};
  ARRAY_EACH (step, trace->steps) {
    if (step->hidden) continue;
    if (row[STEP_COUNT]++) extent_cover(&later, all.end, step->start + step->duration);
    extent_cover(&all, step->start, step->start + step->duration);
  }
  row[WARMS_UP] = row[STEP_COUNT] >= STEPS_WITH_WARM_UP;
  struct extent period = row[WARMS_UP] ? later : all.known ? all : trace->extent;
  return (struct extent){MAX(period.start, trace->extent.start), MIN(period.end, trace->extent.end), true};
}

static int64_t time_waited(const stretch_list *busy, struct extent period, int64_t start, int64_t end) {
  start = MAX(start, period.start);
  end = MIN(end, period.end);
  return end > start ? end - start - stretches_cover(busy, start, end) : 0;
}

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  int64_t row[TALLY_FIELD_LIMIT] = {0};
  struct extent period = find_period(trace, row);
  sort_array loads = find_data_loads(trace);
  if (!loads.count) return;
  stretch_list loading = stretches_of(trace, &loads), busy = find_busy_time(trace);
  row[PERIOD_NS] = MAX(extent_length(period), 0);
  row[HAS_DEVICE] = busy.count > 0;
  ARRAY_EACH (stretch, loading) row[WAITED_NS] += time_waited(&busy, period, stretch->start, stretch->end);
  tally_add(&partial->tallies[TOTALS], row);
  ARRAY_EACH (load, loads) {
    const struct slice *slice = &trace->slices.items[load->row];
    TALLY_ADD(&partial->tallies[LOADERS], fold_text(partial, trace, slice->name),
              time_waited(&busy, period, slice->start, slice_end(slice)));
  }
  ARRAY_FREE(loads);
  ARRAY_FREE(loading);
  ARRAY_FREE(busy);
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(loader, COLUMN_COUNT), COLUMN(loader_ns, COLUMN_TIME),
                    COLUMN(period_ns, COLUMN_TIME), COLUMN(waited_ns, COLUMN_TIME),
                    COLUMN(steps, COLUMN_COUNT), COLUMN(warms_up, COLUMN_COUNT),
                    COLUMN(has_device, COLUMN_COUNT));
  for (size_t i = 0; partial->tallies[TOTALS].row_count && i < partial->tallies[LOADERS].row_count; i++) {
    const int64_t *totals = tally_row(&partial->tallies[TOTALS], 0),
                  *loader = tally_row(&partial->tallies[LOADERS], i);
    TABLE_ADD_ROW(table, .loader = partial_cell(partial, loader[0]), .loader_ns = cell_int(loader[1]),
                  .period_ns = cell_int(totals[PERIOD_NS]), .waited_ns = cell_int(totals[WAITED_NS]),
                  .steps = cell_int(totals[STEP_COUNT]), .warms_up = cell_int(totals[WARMS_UP]),
                  .has_device = cell_int(totals[HAS_DEVICE]));
  }
  TABLE_SORT(table, DOWN(loader_ns), UP(loader));
}

const struct report feeding_report = {
    .name = "feeding",
    .title = "Waits for data",
    .needs = NEED_WORK,
    .shape = {{{KEY_NUMBER, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_MAX, VALUE_MAX}, {KEY_TEXT, VALUE_SUM}}},
    .may_be_absent = true,
    .fold = fold,
    .finish = finish,
};

void compose_feeding(const struct composer *composer) {
  const struct table *table = table_of(composer, FEEDING);
  if (!table_rows(table)) return;
  int64_t waited = first_row(table)->waited_ns.integer, period = first_row(table)->period_ns.integer;
  if (waited < MATERIAL || ratio(waited, period) < NOTABLE) return;
  // It outranks the idle time that it causes, where it is most of that.
  double idle = ratio(pace_of(composer)->host_ns.integer, pace_of(composer)->span_ns.integer);
  double cost = ratio(waited, period) > idle / 2 ? MAX(ratio(waited, period), idle) : ratio(waited, period);
  buffer *text = finding_list_add_alarm(composer->findings, "input_bound", cost);
  buffer_format(text, "Waiting for data takes %s, %s of the time%s%s, led by ", format_duration(waited).text,
                format_share(ratio(waited, period)).text,
                first_row(table)->warms_up.integer ? " in steps after the first"
                : first_row(table)->steps.integer  ? " in steps"
                                                   : "",
                first_row(table)->has_device.integer ? ", with no work on the device" : "");
  composer->shorten(text, first_row(table)->loader.text);
  buffer_add_text(text, ". Load ahead, or with more workers.");
  finding_list_point_to(composer->findings, "-r slices");
}
