// devices: how each device's time divides.
#include "report/activity.h"
#include "report/report.h"

enum { INPUT, DEVICE, MODEL, SPAN_NS, BUSY_NS, COMPUTE_NS, MEMORY_NS, COMMUNICATION_NS, OVERLAP_NS };

static void fold_device(struct partial *partial, const struct trace *trace, const struct activity *activity,
                        const struct device_activity *device) {
  struct coverage busy = {0}, either = {0}, classes[CLASS_COUNT] = {0};
  for (size_t i = 0; i < device->count; i++) {
    const struct slice *slice = work_slice(trace, activity->by_start[device->first + i].row);
    coverage_add(&busy, slice);
    coverage_add(&classes[slice->class], slice);
    if (slice->class != CLASS_MEMORY) coverage_add(&either, slice);
  }
  int64_t compute = classes[CLASS_COMPUTE].length, communication = classes[CLASS_COMMUNICATION].length;
  TALLY_ADD(partial->tallies, fold_text(partial, trace, trace->name), fold_text(partial, trace, device->name),
            fold_text(partial, trace, device->model), extent_length(device->span), busy.length, compute,
            classes[CLASS_MEMORY].length, communication, communication - (either.length - compute));
}

static void fold(struct partial *partial, const struct trace *trace, size_t key) {
  (void)key;
  struct activity activity = activity_open(trace);
  activity_sort(&activity, trace);
  ARRAY_EACH (device, activity.devices) fold_device(partial, trace, &activity, device);
  activity_free(&activity);
}

static void finish(const struct partial *partial, size_t key, struct table *table) {
  (void)key;
  static const struct column columns[] = {{"input", COLUMN_PATH, "input"},
                                          {"device", COLUMN_TEXT, "device"},
                                          {"unit", COLUMN_TEXT, "unit"},
                                          {"units", COLUMN_COUNT},
                                          {"span_ns", COLUMN_TIME, "span"},
                                          {"busy_ns", COLUMN_TIME, "busy"},
                                          {"idle_ns", COLUMN_TIME, "idle"},
                                          {"compute_ns", COLUMN_TIME, "compute"},
                                          {"memory_ns", COLUMN_TIME, "memory"},
                                          {"communication_ns", COLUMN_TIME, "communication"},
                                          {"overlap_ns", COLUMN_TIME},
                                          {"exposed_communication_ns", COLUMN_TIME, "exposed"},
                                          {"utilization", COLUMN_SHARE, "utilization"},
                                          {"model", COLUMN_TEXT}};
  table_set_columns(table, columns, COUNT_OF(columns));
  for (size_t i = 0; i < partial->tallies->row_count; i++) {
    const int64_t *row = tally_row(partial->tallies, i);
    TABLE_ADD_ROW(table, partial_cell(partial, row[INPUT]), partial_cell(partial, row[DEVICE]),
                  cell_int(UNKNOWN), cell_int(1), cell_int(row[SPAN_NS]), cell_int(row[BUSY_NS]),
                  cell_int(row[SPAN_NS] - row[BUSY_NS]), cell_int(row[COMPUTE_NS]), cell_int(row[MEMORY_NS]),
                  cell_int(row[COMMUNICATION_NS]), cell_int(row[OVERLAP_NS]),
                  cell_int(row[COMMUNICATION_NS] - row[OVERLAP_NS]), cell_ratio(row[BUSY_NS], row[SPAN_NS]),
                  partial_cell(partial, row[MODEL]));
  }
}

const struct report devices_report = {
    .name = "devices",
    .description = "how each device's time divides",
    .title = "Devices",
    .needs = NEED_WORK,
    .shape = {{{KEY_TEXT, KEY_TEXT, VALUE_TEXT, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM,
                VALUE_SUM}}},
    .fold = fold,
    .finish = finish,
};
