// critical-path: the chain of work and waits that set the end time.
#include "report/path.h"
#include "report/report.h"

enum { INPUT, POSITION, GROUP, TRACK, NAME, START_NS, DURATION_NS, WAIT_NS, REASON };

static const char *const reason_names[] = {[REASON_DEPENDENCY] = "dependency",
                                           [REASON_SYNC] = "sync",
                                           [REASON_SAME_TRACK] = "same_track",
                                           [REASON_LAUNCH] = "launch",
                                           [REASON_NONE] = ""};

void critical_path_add_notes(struct trace *trace) {
  NOTE_INFO(&trace->notes, "backward_edge", path_backward_edges(trace),
            "the critical path ignores edges to work that began before its launch or its predecessor's end");
}

static void fold(struct partial *partial, const struct trace *trace, size_t key) {
  (void)key;
  leg_list legs = path_find(trace);
  int64_t input = fold_text(partial, trace, trace->name);
  for (size_t i = 0; i < legs.count; i++) {
    const struct leg *leg = &legs.items[legs.count - 1 - i];
    const struct slice *slice = &trace->slices.items[leg->slice];
    TALLY_ADD(partial->tallies, input, (int64_t)i,
              fold_text(partial, trace, trace_group_of(trace, slice->track)->name),
              fold_text(partial, trace, trace->tracks.items[slice->track].name),
              fold_text(partial, trace, slice->name), leg->start - trace->origin, leg->end - leg->start,
              leg->wait, partial_text(partial, span_of(reason_names[leg->reason])));
  }
  ARRAY_FREE(legs);
}

static void finish(const struct partial *partial, size_t key, struct table *table) {
  (void)key;
  static const struct column columns[] = {{"input", COLUMN_PATH, "input"},
                                          {"position", COLUMN_NUMBER, "#"},
                                          {"track", COLUMN_TEXT, "track"},
                                          {"name", COLUMN_NAME, "name"},
                                          {"start_ns", COLUMN_TIME, "start"},
                                          {"duration_ns", COLUMN_TIME, "duration"},
                                          {"wait_ns", COLUMN_TIME, "wait"},
                                          {"reason", COLUMN_TEXT, "reason"},
                                          {"group", COLUMN_TEXT}};
  table_set_columns(table, columns, COUNT_OF(columns));
  for (size_t i = 0; i < partial->tallies->row_count; i++) {
    const int64_t *row = tally_row(partial->tallies, i);
    TABLE_ADD_ROW(table, partial_cell(partial, row[INPUT]), cell_int(row[POSITION]),
                  partial_cell(partial, row[TRACK]), partial_cell(partial, row[NAME]),
                  cell_int(row[START_NS]), cell_int(row[DURATION_NS]), cell_int(row[WAIT_NS]),
                  partial_cell(partial, row[REASON]), partial_cell(partial, row[GROUP]));
  }
}

const struct report critical_path_report = {
    .name = "critical-path",
    .description = "the chain of work and waits that set the end time",
    .title = "Critical path",
    .needs = NEED_WORK,
    .shape = {{{KEY_TEXT, KEY_NUMBER, VALUE_TEXT, VALUE_TEXT, VALUE_TEXT, VALUE_MIN, VALUE_MAX, VALUE_MAX,
                VALUE_TEXT}}},
    .add_notes = critical_path_add_notes,
    .fold = fold,
    .finish = finish,
};
