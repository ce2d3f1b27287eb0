// What the summary says of the hardware's peaks, and of the fixes that would gain the most.
//
// Each input is replayed alone, so that a job needs the memory of one rank. The least gain of any rank
// stands.
#include "read/costs/operators.h"
#include "report/replay/scenario.h"
#include "report/summary/composer.h"

typedef struct gains_row output_row;

enum { FIXES, REPLAYS };
enum { DESCRIPTION, WORDS, INPUTS, GAIN_PPM };
enum { ALL, REPLAYED, MEASURED, IS_WHOLE_RUN };
enum { SHOWN_FIXES = 3 };
#define LEAST_GAIN 0.02

static void add_fix(struct partial *partial, const struct replay *replay, const struct fix *fix) {
  AUTO(outcome_free) struct outcome outcome = scenario_replay(replay, &fix->scenario);
  AUTO(text_list_free) text_list words = {0};
  AUTO_BUFFER joined = {0};
  scenario_add_words(&fix->scenario, &words);
  ARRAY_EACH (word, words) buffer_format(&joined, "%s\n", *word);
  TALLY_ADD(&partial->tallies[FIXES], partial_text(partial, span_of(fix->description)),
            partial_text(partial, buffer_span(&joined)), 1,
            saturating_round(1e6 * ratio(outcome.measured - outcome.predicted, outcome.measured)));
  TALLY_ADD(&partial->tallies[REPLAYS], 0, 0, outcome.measured, replay->inputs.items->is_whole_run);
}

// A selection leaves out what the rest waited for.
static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  if (trace->is_narrowed || (!trace->work.count && !trace->host_calls.count)) return;
  AUTO(replay_free) struct replay replay = replay_build(trace, 1);
  AUTO(fixes_free) struct fixes fixes = likely_fixes(&replay);
  ARRAY_EACH (fix, fixes.list)
    if (replay.unexplained <= UNEXPLAINED_LIMIT) add_fix(partial, &replay, fix);
  TALLY_ADD(&partial->tallies[REPLAYS], 0, 1);
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(description, COLUMN_TEXT), COLUMN(words, COLUMN_TEXT),
                    COLUMN(gain, COLUMN_SHARE), COLUMN(measured_ns, COLUMN_TIME),
                    COLUMN(is_whole_run, COLUMN_COUNT), COLUMN(inputs, COLUMN_COUNT));
  TALLY_EACH (all, &partial->tallies[REPLAYS])
    TALLY_EACH (row, &partial->tallies[FIXES])
      if (row[INPUTS] == all[REPLAYED])
        TABLE_ADD_ROW(table, partial_cell(partial, row[DESCRIPTION]), partial_cell(partial, row[WORDS]),
                      cell_ratio(row[GAIN_PPM], 1000000), cell_int(all[MEASURED]),
                      cell_int(all[IS_WHOLE_RUN]), cell_int(all[REPLAYED]));
  TABLE_SORT(table, DOWN(gain), UP(description));
}

const struct report gains_report = {
    .name = "gains",
    .title = "Gains",
    .needs = NEED_WORK | NEED_COSTS,
    .shape = {{{KEY_TEXT, KEY_TEXT, VALUE_SUM, VALUE_MIN}, {KEY_NUMBER, VALUE_SUM, VALUE_MAX, VALUE_MAX}}},
    .may_be_absent = true,
    .fold = fold,
    .folds_slowly = true,
    .finish = finish,
};

static void add_peak_share(const struct composer *composer) {
  const struct table *roofline = table_of(composer, ROOFLINE), *devices = table_of(composer, DEVICES);
  int64_t span = COLUMN_SUM(devices, devices, span_ns), flops = 0, at_peak = 0;
  double covered = 0;
  for (size_t i = 0; i < table_rows(roofline); i++) {
    const struct roofline_row *row = roofline_row(roofline, i);
    if (row->ideal_ns.type != CELL_NULL) covered += row->share.real;
    if (row->compute_ns.type == CELL_NULL) continue;
    flops = saturating_add(flops, row->flops.integer);
    at_peak = saturating_add(at_peak, row->compute_ns.integer);
  }
  if (covered < 0.5 || !at_peak || !span || has_only_cores(devices)) return;
  buffer *text = finding_list_add(composer->findings, "peak_share");
  buffer_format(text, "From its first work to its last, %s device achieved %s, %s of its peak.",
                table_rows(devices) > 1 ? "the mean" : "the",
                format_scaled((double)flops * 1e9 / (double)span, "FLOP/s").text,
                format_share(ratio(at_peak, span)).text);
  if (covered < 0.9)
    buffer_format(text, " That leaves out %s of the work, which has no known cost.",
                  format_share(1 - covered).text);
  finding_list_point_to(composer->findings, "-r roofline");
}

// Only for operators that would have a cost if their shapes had been recorded.
static void add_advice(const struct composer *composer) {
  const struct table *roofline = table_of(composer, ROOFLINE);
  double lacking = 0;
  for (size_t i = 0; i < table_rows(roofline); i++) {
    const struct roofline_row *row = roofline_row(roofline, i);
    if (row->bytes.type != CELL_NULL) return;
    if (operator_model_named(row->op.text)) lacking += row->share.real;
  }
  if (lacking >= NOTABLE)
    buffer_add_text(finding_list_add(composer->findings, "shapes_missing"),
                    "Operators' shapes were not recorded, so their costs are unknown. " HOW_TO_RECORD_SHAPES
                    " Add with_stack=True for their modules.");
}

void compose_roofline(const struct composer *composer) {
  composer->answers[ROOFLINE].hidden = composer->answers[GAINS].hidden = true;
  add_peak_share(composer);
  add_advice(composer);
}

void compose_gains(const struct composer *composer) {
  const struct table *gains = table_of(composer, GAINS);
  for (size_t i = 0; i < MIN(table_rows(gains), SHOWN_FIXES) && gains_row(gains, i)->gain.real >= LEAST_GAIN;
       i++) {
    const struct gains_row *row = gains_row(gains, i);
    int64_t measured = row->measured_ns.integer;
    buffer *text = finding_list_add(composer->findings, "what_if");
    buffer_add_text(text, "With ");
    composer->shorten(text, row->description.text);
    buffer_format(text, ", %s would take %s%s less: %s in place of %s.",
                  row->is_whole_run.integer ? "the run" : "a step",
                  row->inputs.integer > 1 ? "at least " : "", format_share(row->gain.real).text,
                  format_duration(saturating_round((double)measured * (1 - row->gain.real))).text,
                  format_duration(measured).text);
    struct summary_finding *finding = &ARRAY_LAST(*composer->findings);
    finding->is_closing = true;
    for (struct span words = row->words.text; words.size;)
      ARRAY_PUSH(finding->what_if, span_copy(span_take_until(&words, '\n')));
  }
}
