// Whether the runs can be trusted, and then whether a total grew by more than the limit, and by more than
// noise.
#include <ctype.h>
#include <inttypes.h>
#include <signal.h>

#include "base/system.h"
#include "report/diff/comparison.h"

enum { SIGNALLED = 128 };
enum { RUNS_TO_MEASURE_NOISE = 4 }; // besides the first

enum outcome { NOTHING, WITHIN_LIMIT, WITHIN_NOISE, REGRESSED };

struct finding {
  enum outcome outcome;
  double growth;
  const struct contrast *contrast;
  const struct contrast_section *section;
};

// All the totals together.
struct judgement {
  struct finding worst;
  const struct contrast *lacking; // the first with nothing to compare
  size_t more_runs;               // on each side, to settle every total that is within its noise
  bool assumes_noise;             // for a total that is within it
};

bool diff_add_failure(buffer *out, const struct diff *diff, int side) {
  const struct command_outcomes *commands = &diff->commands[side];
  const struct run_notes *notes = &diff->options.runs[side];
  if (!commands->failures) {
    if (!notes->command_failed && !notes->recording_failed) return false;
    buffer_format(out, "a %s %s failed", notes->command_failed ? "run" : "recording", side_word(side));
    return true;
  }
  int64_t status = commands->failed_status;
  if (commands->runs == 1)
    buffer_format(out, "the run %s failed", side_word(side));
  else
    buffer_format(out, "%zu of the %zu runs %s failed", commands->failures, commands->runs, side_word(side));
  buffer_format(out, ": the command of %.*s exited with status %" PRId64, SPAN_FORMAT(commands->failed_input),
                status);
  const char *signal =
      status > SIGNALLED && status < SIGNALLED + NSIG ? signal_name((int)status - SIGNALLED) : NULL;
  if (signal) buffer_format(out, " (SIG%s)", signal);
  return true;
}

// Part of a run looks like an improvement on a whole one. Steps and windows of time still compare.
static bool compares_part_with_whole(const struct diff *diff) {
  const struct diff_options *options = &diff->options;
  if (!options->runs[AFTER].cut_short || options->runs[BEFORE].cut_short || !diff->commands[BEFORE].runs ||
      options->windowed)
    return false;
  ARRAY_EACH (contrast, diff->contrasts)
    ARRAY_EACH (section, contrast->sections)
      if (section_counts(section) && section->basis == PER_RUN) return true;
  return false;
}

static struct finding judge(const struct contrast *contrast, const struct contrast_section *section,
                            double limit) {
  const struct contrast_row *total = &section->total;
  double change = row_change(total), before = total->sides[BEFORE].mean;
  double growth = before > 0 ? change / before : change > 0 ? INFINITY : 0;
  enum outcome outcome = growth <= limit + 1e-12 ? WITHIN_LIMIT
                         : row_is_noise(total)   ? WITHIN_NOISE
                                                 : REGRESSED;
  return (struct finding){outcome, growth, contrast, section};
}

static void add_finding(struct judgement *judgement, struct finding found) {
  const struct finding *worst = &judgement->worst;
  if (found.outcome > worst->outcome || (found.outcome == worst->outcome && found.growth > worst->growth))
    judgement->worst = found;
  if (found.outcome != WITHIN_NOISE) return;
  const struct evidence evidence = contrast_evidence(found.contrast, found.section, &found.section->total);
  judgement->assumes_noise |= noise_is_assumed(&evidence);
  judgement->more_runs =
      MAX(judgement->more_runs, noise_runs_needed(&evidence, row_change(&found.section->total)));
}

static bool is_zero_with_zero(const struct contrast *contrast, const struct contrast_section *section) {
  const struct estimate *sides = section->total.sides;
  return !contrast->subject->zero_is_usual && sides[BEFORE].mean == 0 && sides[AFTER].mean == 0;
}

// What is found only before was more likely renamed, or not recorded, than made free. But a command that is
// known to have run may be too brief for a single sample.
static bool is_measured_after(const struct diff *diff, const struct contrast *contrast,
                              const struct contrast_row *total) {
  return total->present[AFTER] || (contrast->subject->sampled && row_is_noise(total) &&
                                   !diff->options.narrowed && diff_shows(diff, &diff_elapsed_report));
}

static void judge_contrast(const struct diff *diff, const struct contrast *contrast,
                           struct judgement *judgement) {
  bool measured = false, has_amounts = false;
  ARRAY_EACH (section, contrast->sections) {
    if (is_zero_with_zero(contrast, section)) continue;
    has_amounts = true;
    if (!section_counts(section)) continue;
    measured |= is_measured_after(diff, contrast, &section->total);
    add_finding(judgement, judge(contrast, section, diff->options.limit));
  }
  bool is_needed = !diff->options.picks || (has_amounts && !contrast->subject->is_extra);
  if (is_needed && !measured && !judgement->lacking) judgement->lacking = contrast;
}

static void add_runs_needed(buffer *out, const struct judgement *judgement) {
  size_t more = judgement->more_runs;
  if (more > MORE_RUNS_LIMIT)
    buffer_format(out, "; it would take over %s more runs on each side to settle it",
                  format_count(MORE_RUNS_LIMIT).text);
  else if (judgement->assumes_noise && more <= RUNS_TO_MEASURE_NOISE)
    buffer_format(out, "; %d more runs on each side would measure the noise, and may settle it",
                  RUNS_TO_MEASURE_NOISE);
  else
    buffer_format(out, "; about %zu more run%s on each side would settle it, if the change holds", more,
                  plural((int64_t)more));
}

static void explain(buffer *out, const struct judgement *judgement, double limit) {
  const struct finding *worst = &judgement->worst;
  const struct contrast_row *total = &worst->section->total;
  enum diff_unit unit = worst->section->unit;
  if (worst->outcome == WITHIN_LIMIT)
    buffer_format(out, "no total grew by more than %g%%; the nearest, ", limit * 100);
  size_t start = out->count;
  diff_add_label(out, worst->contrast, worst->section);
  out->items[start] = (char)tolower((unsigned char)out->items[start]);
  buffer_format(out, "%s changed by %s (%s)", worst->outcome == WITHIN_LIMIT ? "," : "",
                diff_change(row_change(total), unit).text, diff_percent(total).text);
  if (worst->outcome == WITHIN_LIMIT) {
    if (row_change(total) + total->noise > limit * total->sides[BEFORE].mean)
      buffer_format(out, ", though its noise of ±%s could hide more", diff_amount(total->noise, unit).text);
    return;
  }
  buffer_format(out, ", which is above %g%%", limit * 100);
  if (isnan(total->noise)) {
    buffer_add_text(out, "; there are no repeats to tell noise by");
    return;
  }
  const struct evidence evidence = contrast_evidence(worst->contrast, worst->section, total);
  buffer_format(out, " %s the %snoise of ±%s", worst->outcome == REGRESSED ? "and beyond" : "but within",
                noise_is_assumed(&evidence) ? "assumed " : "", diff_amount(total->noise, unit).text);
  if (worst->outcome == WITHIN_NOISE) add_runs_needed(out, judgement);
}

static enum gate_result judge_totals(const struct diff *diff, buffer *verdict) {
  struct judgement judgement = {0};
  ARRAY_EACH (contrast, diff->contrasts) judge_contrast(diff, contrast, &judgement);
  enum outcome outcome = judgement.worst.outcome;
  if (outcome != REGRESSED && compares_part_with_whole(diff)) {
    buffer_add_text(verdict, "a run after had not finished when its recording ended, and those before had");
  } else if (outcome != REGRESSED && judgement.lacking) {
    buffer_format(verdict,
                  "the two sides have nothing to compare in '%s'; check the inputs, -r and the selection",
                  judgement.lacking->subject->name);
  } else if (outcome == NOTHING) {
    buffer_add_text(verdict, "there is nothing to compare; check the inputs and the selection");
  } else {
    explain(verdict, &judgement, diff->options.limit);
    if (outcome != REGRESSED) return outcome == WITHIN_NOISE ? GATE_CANNOT_TELL : GATE_PASSED;
  }
  return GATE_FAILED;
}

void diff_judge(struct diff *diff) {
  bool run_failed =
      diff_add_failure(&diff->verdict, diff, AFTER) || diff_add_failure(&diff->verdict, diff, BEFORE);
  diff->result = run_failed ? GATE_FAILED : judge_totals(diff, &diff->verdict);
}
