// The time from the start of the steps to their first launch. No gap holds it, so in a recording of one or
// two steps nothing else would speak of it.
#include "report/device/host_walk.h"
#include "report/summary/composer.h"
#include "report/summary/idle/steady.h"

typedef struct {
  struct cell input, steps_ns, lead_in_ns, end_ns, slice_ns, slice;
} output_row;

static const output_row *first_row(const struct table *table) {
  return table_typed_row(table, 0, sizeof(output_row));
}

enum { INPUT, STEPS_NS, LEAD_IN_NS, UNTIL_NS, SLICE_NS, SLICE };
#define WORTH_TELLING 0.25

// NULL if some work ran before any launch, so that the device was not waiting.
static const struct work *first_launched(const struct trace *trace) {
  const struct work *first = NULL;
  int64_t earliest = INT64_MAX;
  ARRAY_EACH (work, trace->work) {
    earliest = MIN(earliest, trace->slices.items[work->facts.slice].start);
    if (work->launch != NONE && (!first || work->launch_start < first->launch_start)) first = work;
  }
  return first && first->launch_start <= earliest ? first : NULL;
}

static bool hides_work(const struct trace *trace) {
  ARRAY_EACH (slice, trace->slices)
    if (!slice_is_shown(slice) && trace_is_work(trace, slice)) return true;
  return false;
}

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  if (!trace->steps.count || find_steady_steps(trace).warm_up_left_out) return;
  struct extent steps = {0};
  ARRAY_EACH (step, trace->steps)
    if (!step->hidden) extent_cover(&steps, step->start, step->start + step->duration);
  const struct work *first = first_launched(trace);
  if (!first || first->launch_start > steps.end) return;
  int64_t lead_in = first->launch_start - steps.start;
  if (lead_in < MATERIAL || ratio(lead_in, extent_length(steps)) < WORTH_TELLING || hides_work(trace)) return;
  AUTO(host_walk_free) struct host_walk hosts = {trace};
  int64_t slice_time;
  string_id slice = host_walk_leader(&hosts, first->thread, steps.start, first->launch_start, &slice_time);
  TALLY_ADD(partial->tallies, fold_text(partial, trace, trace->name), extent_length(steps), lead_in,
            first->launch_start - trace->origin, slice_time, fold_text(partial, trace, slice));
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(input, .is_input = true), COLUMN(steps_ns, COLUMN_TIME),
                    COLUMN(lead_in_ns, COLUMN_TIME), COLUMN(end_ns, .is_moment = true),
                    COLUMN(slice_ns, COLUMN_TIME), COLUMN(slice, COLUMN_COUNT));
  TALLY_EACH (row, partial->tallies)
    TABLE_ADD_ROW(table, .input = partial_cell(partial, row[INPUT]), .steps_ns = cell_int(row[STEPS_NS]),
                  .lead_in_ns = cell_int(row[LEAD_IN_NS]), .end_ns = cell_int(row[UNTIL_NS]),
                  .slice_ns = cell_int(row[SLICE_NS]), .slice = partial_cell(partial, row[SLICE]));
  TABLE_SORT(table, DOWN(lead_in_ns), UP(input));
}

const struct report lead_in_report = {
    .name = "lead-in",
    .title = "Before the first launch",
    .needs = NEED_WORK,
    .shape = {{{KEY_INPUT, VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_TEXT}}},
    .may_be_absent = true,
    .fold = fold,
    .finish = finish,
};

void compose_lead_in(const struct composer *composer) {
  const struct table *table = table_of(composer, LEAD_IN);
  if (!table_rows(table)) return;
  int64_t lead_in = first_row(table)->lead_in_ns.integer;
  buffer *text = finding_list_add(composer->findings, "idle_before_first_launch");
  buffer_add_text(text, "Nothing was launched");
  if (table_rows(table_of(composer, INFO)) > 1)
    buffer_format(text, " by %.*s", SPAN_FORMAT(first_row(table)->input.text));
  buffer_format(text, " in the first %s, %s of the time in steps.", format_duration(lead_in).text,
                format_share(ratio(lead_in, first_row(table)->steps_ns.integer)).text);
  if (first_row(table)->slice.type == CELL_TEXT) {
    buffer_format(text, " The host spent %s of that in ",
                  format_share(ratio(first_row(table)->slice_ns.integer, lead_in)).text);
    composer->shorten(text, first_row(table)->slice.text);
    buffer_add_text(text, ", by self time.");
  }
  finding_list_point_to(composer->findings, "-r slices --side host --until %lldus",
                        (long long)(first_row(table)->end_ns.integer / MICROSECOND));
}
