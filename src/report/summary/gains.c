// The fixes that would gain the most, with which the summary ends.
//
// Each input is replayed alone, so that a job needs the memory of one rank. The least gain of any rank
// stands.
#include "report/replay/scenario.h"
#include "report/summary/composer.h"

typedef struct gains_row output_row;

enum { FIXES, REPLAYS };
enum { DESCRIPTION, WORDS, INPUTS, GAIN_PPM };
enum { ALL, REPLAYED, MEASURED, IS_WHOLE_RUN, WAITING_PPM, HAS_MODULES };
enum { SHOWN_FIXES = 3, MILLION = 1000000 };
#define LEAST_GAIN 0.02

static int64_t gain_ppm(int64_t measured, int64_t predicted) {
  return saturating_round(MILLION * ratio(saturating_subtract(measured, predicted), measured));
}

static void add_fix(struct partial *partial, const struct replay *replay, const struct fix *fix) {
  AUTO(outcome_free) struct outcome outcome = scenario_replay(replay, &fix->scenario);
  AUTO(text_list_free) text_list words = {0};
  AUTO_BUFFER joined = {0};
  scenario_add_words(&fix->scenario, &words);
  ARRAY_EACH (word, words) buffer_format(&joined, "%s\n", *word);
  TALLY_ADD(&partial->tallies[FIXES], partial_text(partial, span_of(fix->description)),
            partial_text(partial, buffer_span(&joined)), 1, gain_ppm(outcome.measured, outcome.predicted));
  TALLY_ADD(&partial->tallies[REPLAYS], 0, 0, outcome.measured, replay->inputs.items->is_whole_run,
            fix->scenario.hides_communication ? gain_ppm(outcome.measured, outcome.replayed) : 0);
}

static bool has_modules(const struct trace *trace) {
  for (string_id id = 1; id < strings_count(&trace->strings); id++)
    if (module_in_name(trace_span(trace, id)).size) return true;
  return false;
}

// Every fix concerns the host, communication or a cost.
static bool could_be_fixed(const struct trace *trace) {
  ARRAY_EACH (work, trace->work)
    if (work->launch != NONE || work->facts.bytes != UNKNOWN || work->facts.flops != UNKNOWN ||
        work->facts.kind == KIND_COMMUNICATION)
      return true;
  return trace->host_calls.count;
}

// A selection leaves out what the rest waited for.
static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  if (trace->is_narrowed || !could_be_fixed(trace)) return;
  AUTO(replay_free) struct replay replay = replay_build(trace, 1);
  AUTO(fixes_free) struct fixes fixes = likely_fixes(&replay);
  ARRAY_EACH (fix, fixes.list)
    if (replay.unexplained <= UNEXPLAINED_LIMIT) add_fix(partial, &replay, fix);
  TALLY_ADD(&partial->tallies[REPLAYS], 0, 1, 0, 0, 0, has_modules(trace));
}

static void add_row(struct table *table, const int64_t *all, struct cell description, struct cell words,
                    int64_t gain) {
  TABLE_ADD_ROW(table, description, words, cell_ratio(gain, MILLION), cell_int(all[MEASURED]),
                cell_int(all[IS_WHOLE_RUN]), cell_int(all[REPLAYED]), cell_ratio(all[WAITING_PPM], MILLION),
                cell_int(all[HAS_MODULES]));
}

// There is always a row for no change.
static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(description, COLUMN_TEXT), COLUMN(words, COLUMN_TEXT),
                    COLUMN(gain, COLUMN_SHARE), COLUMN(measured_ns, COLUMN_TIME),
                    COLUMN(is_whole_run, COLUMN_COUNT), COLUMN(inputs, COLUMN_COUNT),
                    COLUMN(waiting, COLUMN_SHARE), COLUMN(has_modules, COLUMN_COUNT));
  TALLY_EACH (all, &partial->tallies[REPLAYS]) {
    add_row(table, all, (struct cell){0}, (struct cell){0}, 0);
    TALLY_EACH (row, &partial->tallies[FIXES])
      if (row[INPUTS] == all[REPLAYED])
        add_row(table, all, partial_cell(partial, row[DESCRIPTION]), partial_cell(partial, row[WORDS]),
                row[GAIN_PPM]);
  }
  TABLE_SORT(table, DOWN(gain), UP(description));
}

const struct report gains_report = {
    .name = "gains",
    .title = "Gains",
    .needs = NEED_WORK | NEED_COSTS,
    .shape = {{{KEY_TEXT, KEY_TEXT, VALUE_SUM, VALUE_MIN},
               {KEY_NUMBER, VALUE_SUM, VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX}}},
    .may_be_absent = true,
    .fold = fold,
    .folds_slowly = true,
    .finish = finish,
};

static void add_sentence(const struct composer *composer, const struct gains_row *row, const char *bound) {
  int64_t measured = row->measured_ns.integer;
  buffer *text = finding_list_add(composer->findings, "what_if");
  buffer_add_text(text, "With ");
  composer->shorten(text, row->description.text);
  buffer_format(text, ", %s would take %s%s less: %s in place of %s.",
                row->is_whole_run.integer ? "the run" : "a step", bound, format_share(row->gain.real).text,
                format_duration(saturating_round((double)measured * (1 - row->gain.real))).text,
                format_duration(measured).text);
  struct summary_finding *finding = &ARRAY_LAST(*composer->findings);
  finding->is_closing = true;
  for (struct span words = row->words.text; words.size;)
    ARRAY_PUSH(finding->what_if, span_copy(span_take_until(&words, '\n')));
}

// No rank alone shows what a straggler costs. It is at most what the others lose in collectives.
static struct gains_row without_straggler(const struct composer *composer) {
  const struct ranks_row *latest = ranks_row(table_of(composer, RANKS), 0);
  struct gains_row row = *gains_row(table_of(composer, GAINS), 0);
  row.description = cell_text(SPAN("no straggler"));
  row.words = cell_text(SPAN("--no-stragglers"));
  row.gain = cell_real(latest->straggler.integer ? MIN(row.waiting.real, latest->behind_share.real) : 0);
  return row;
}

void compose_gains(const struct composer *composer) {
  const struct table *gains = table_of(composer, GAINS);
  struct gains_row straggler = without_straggler(composer);
  for (size_t shown = 0, next = 0; shown < SHOWN_FIXES && next < table_rows(gains); shown++) {
    const struct gains_row *row = gains_row(gains, next);
    if (MAX(row->gain.real, straggler.gain.real) < LEAST_GAIN) return;
    if (straggler.gain.real > row->gain.real) {
      add_sentence(composer, &straggler, "at most ");
      straggler.gain.real = 0;
    } else {
      add_sentence(composer, row, row->inputs.integer > 1 ? "at least " : "");
      next++;
    }
  }
}
