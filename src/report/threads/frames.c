// frames: how many frames each layer showed, and how many were late.
#include "read/names/android.h"
#include "report/reports.h"
#include "report/rows.h"

typedef struct frames_row output_row;

enum { INPUT, PROCESS, LAYER, TOTAL, LONGEST, OUTCOME };

static void fold_track(struct partial *partial, const struct trace *trace, const struct track *track,
                       struct span layer) {
  static const char *const names[] = FRAME_NAMES;
  int64_t row[TALLY_FIELD_LIMIT] = {fold_text(partial, trace, trace->name),
                                    fold_text(partial, trace, trace->groups.items[track->group].name),
                                    partial_text(partial, layer)};
  bool any = false;
  for (uint32_t i = 0; i < track->count; i++) {
    const struct slice *slice = &trace->slices.items[trace->order.items[track->first + i]];
    for (size_t outcome = 0; outcome < FRAME_OUTCOMES; outcome++) {
      if (!slice_is_shown(slice) || !span_is(trace_span(trace, slice->name), names[outcome])) continue;
      any = true;
      row[OUTCOME + outcome]++;
      row[TOTAL] = saturating_add(row[TOTAL], slice->duration);
      row[LONGEST] = MAX(row[LONGEST], slice->duration);
    }
  }
  if (any) tally_add(partial->tallies, row);
}

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  ARRAY_EACH (track, trace->tracks) {
    struct span layer = trace_span(trace, track->name);
    if (span_take_prefix(&layer, FRAMES_TRACK)) fold_track(partial, trace, track, layer);
  }
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(
      table, COLUMN(input, COLUMN_PATH, "input", .is_input = true), COLUMN(process, COLUMN_TEXT, "process"),
      COLUMN(layer, COLUMN_NAME, "layer"), COLUMN(frames, COLUMN_COUNT, "frames"),
      COLUMN(janky, COLUMN_COUNT, "janky"), COLUMN(app_late, COLUMN_COUNT, "app late"),
      COLUMN(compositor_late, COLUMN_COUNT, "compositor late"), COLUMN(dropped, COLUMN_COUNT, "dropped"),
      COLUMN(mean_ns, COLUMN_TIME, "mean"), COLUMN(max_ns, COLUMN_TIME, "max"));
  table->when_empty = "the input has no frame timeline, which android.surfaceflinger.frametimeline records";
  TALLY_EACH (row, partial->tallies) {
    int64_t janky = 0;
    for (size_t outcome = FRAME_APP_LATE; outcome < FRAME_OUTCOMES; outcome++)
      janky = saturating_add(janky, row[OUTCOME + outcome]);
    int64_t frames = saturating_add(janky, row[OUTCOME + FRAME_ON_TIME]);
    TABLE_ADD_ROW(table, partial_cell(partial, row[INPUT]), partial_cell(partial, row[PROCESS]),
                  partial_cell(partial, row[LAYER]), cell_int(frames), cell_int(janky),
                  cell_int(row[OUTCOME + FRAME_APP_LATE]), cell_int(row[OUTCOME + FRAME_COMPOSITOR_LATE]),
                  cell_int(row[OUTCOME + FRAME_DROPPED]), cell_int(row[TOTAL] / MAX(frames, 1)),
                  cell_int(row[LONGEST]));
  }
  TABLE_SORT(table, DOWN(janky), DOWN(frames), UP(layer));
}

const struct report frames_report = {
    .name = "frames",
    .description = "each layer's frames on Android, and those that were late",
    .title = "Frames",
    .shape = {{{KEY_INPUT, KEY_TEXT, KEY_TEXT, VALUE_SUM, VALUE_MAX, VALUE_SUM, VALUE_SUM, VALUE_SUM,
                VALUE_SUM, VALUE_SUM}}},
    .may_be_absent = true,
    .fold = fold,
    .finish = finish,
};
