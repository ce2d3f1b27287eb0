// info: what each input holds.
#include "report/reports.h"
#include "report/rows.h"

typedef struct info_row output_row;

enum { INPUT, FORMAT, SPAN_NS, TRACKS, SLICES, FLOWS, SAMPLES, LOST_SAMPLES };

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  int64_t tracks = 0, slices = 0, samples = 0;
  ARRAY_EACH (sample, trace->samples) samples = saturating_add(samples, sample_count(sample));
  ARRAY_EACH (track, trace->tracks) tracks += !track->hidden;
  ARRAY_EACH (slice, trace->slices) slices += slice_is_shown(slice);
  TALLY_ADD(partial->tallies, fold_text(partial, trace, trace->name),
            partial_text(partial, span_of(trace->format)), extent_length(trace->extent), tracks, slices,
            (int64_t)trace->flows.count, samples, trace->lost_samples);
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(input, COLUMN_PATH, "input"), COLUMN(format, COLUMN_TEXT, "format"),
                    COLUMN(span_ns, COLUMN_TIME, "span"), COLUMN(tracks, COLUMN_COUNT, "tracks"),
                    COLUMN(slices, COLUMN_COUNT, "slices"), COLUMN(flows, COLUMN_COUNT, "flows"),
                    COLUMN(samples, COLUMN_COUNT, "samples"), COLUMN(lost_samples, COLUMN_COUNT, "lost"));
  TALLY_EACH (row, partial->tallies)
    TABLE_ADD_ROW(table, .input = partial_cell(partial, row[INPUT]),
                  .format = partial_cell(partial, row[FORMAT]), .span_ns = cell_int(row[SPAN_NS]),
                  .tracks = cell_int(row[TRACKS]), .slices = cell_int(row[SLICES]),
                  .flows = cell_int(row[FLOWS]), .samples = cell_int(row[SAMPLES]),
                  .lost_samples = cell_int(row[LOST_SAMPLES]));
}

const struct report info_report = {
    .name = "info",
    .description = "what each input holds",
    .title = "Inputs",
    .needs = NEED_WORK,
    .shape = {{{KEY_INPUT, KEY_TEXT, VALUE_MAX, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM}}},
    .fold = fold,
    .finish = finish,
};
