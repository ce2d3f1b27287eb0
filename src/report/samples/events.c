// events: how many samples each event gave, and their summed periods.
#include "report/reports.h"
#include "report/rows.h"

typedef struct events_row output_row;

enum { EVENT, SAMPLES, WEIGHT, COUNTS_TIME };

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  AUTO_FREE int64_t *samples = NEW(int64_t, trace->events.count),
                    *weights = NEW(int64_t, trace->events.count);
  ARRAY_EACH (sample, trace->samples) {
    samples[sample->event] = saturating_add(samples[sample->event], sample_count(sample));
    weights[sample->event] = saturating_add(weights[sample->event], sample->weight);
  }
  for (size_t i = 0; i < trace->events.count; i++)
    TALLY_ADD(partial->tallies, fold_text(partial, trace, trace->events.items[i].name), samples[i],
              weights[i], trace->events.items[i].counts_time);
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(event, COLUMN_NAME, "event"), COLUMN(samples, COLUMN_COUNT, "samples"),
                    COLUMN(weight, COLUMN_COUNT, "weight"), COLUMN(time_ns, COLUMN_TIME, "time"));
  TALLY_EACH (row, partial->tallies)
    TABLE_ADD_ROW(table, .event = partial_cell(partial, row[EVENT]), .samples = cell_int(row[SAMPLES]),
                  .weight = cell_int(row[WEIGHT]),
                  .time_ns = cell_int(row[COUNTS_TIME] ? row[WEIGHT] : UNKNOWN));
  TABLE_SORT(table, DOWN(samples));
}

const struct report events_report = {
    .name = "events",
    .description = "the sampled events",
    .title = "Events",
    .shape = {{{KEY_TEXT, VALUE_SUM, VALUE_SUM, VALUE_MAX}}},
    .fold = fold,
    .finish = finish,
};
