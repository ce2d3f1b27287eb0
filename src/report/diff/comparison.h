// A comparison of two runs, and what its tables, sentences and gate share.
#pragma once

#include "base/units.h"
#include "report/diff/commands.h"
#include "report/diff/contrast.h"
#include "report/summary/findings.h"

// What the notes of one side's inputs say of how their recordings ended. A run may have left no profile.
struct run_notes {
  bool command_failed, recording_failed, cut_short;
};

void run_notes_add(struct run_notes *runs, const note_list *notes);

struct diff_options {
  bool picks;      // shows only the subjects that fit the data
  bool narrowed;   // by name or place, so the steps' own lengths say nothing about what was selected
  bool by_name;    // it is narrowed so
  bool windowed;   // a time or a step is selected
  bool whole_runs; // even where there are steps
  bool readable;   // tables hold text for people, and leave out rows that say nothing
  bool gated;
  double limit; // of the gate, as a share of the figure before
  name_shortener *shorten;
  struct run_notes runs[2];
};

struct diff_table {
  const char *name, *title;
  struct table table;
};

enum gate_result { GATE_PASSED, GATE_CANNOT_TELL, GATE_FAILED };

struct diff {
  struct diff_options options;
  struct renames renames;
  struct command_outcomes commands[2];
  ARRAY(struct contrast) contrasts;
  ARRAY(struct diff_table) tables; // the totals first
  buffer lines;                    // the sentences that lead them
  enum gate_result result;
  buffer verdict; // the reason for that, with no capital and no full stop
  struct strings texts;
};

void diff_make_tables(struct diff *diff);
void diff_judge(struct diff *diff);
void diff_compose(struct diff *diff);

bool diff_shows(const struct diff *diff, const struct report *report);
// A clause, where the commands' times would mislead; otherwise NULL.
const char *diff_why_no_elapsed_time(const struct diff *diff);
// Appends a clause and returns true, if a command or a recording of that side failed.
bool diff_add_failure(buffer *out, const struct diff *diff, int side);

static inline const char *side_word(int side) { return side == BEFORE ? "before" : "after"; }

struct readable diff_amount(double amount, enum diff_unit unit);
// Both with a sign. The second is "new" for a change from nothing.
struct readable diff_change(double change, enum diff_unit unit);
struct readable diff_percent(const struct contrast_row *row);
// "same", "added", "removed", "within noise", "changed", or "count changed" where the figure did not.
const char *diff_verdict(const struct contrast_row *row);
// Appends such as "Samples (CPU time)" or "Device work per step".
void diff_add_label(buffer *out, const struct contrast *contrast, const struct contrast_section *section);

// The totals that the sentences lead with and the gate judges.
static inline bool section_counts(const struct contrast_section *section) {
  return section_is_comparable(section) && !section_is_empty(section) && section->basis != OUTSIDE_REPEATS;
}

// What its rows are.
static inline const char *contrast_key_name(const struct contrast *contrast) {
  const struct report *report = contrast->subject->report;
  return report->keys[contrast->key]    ? report->keys[contrast->key]
         : report == &diff_leaks_report ? "site"
                                        : "name";
}

// Whether each section's only row is its total.
static inline bool contrast_is_only_totals(const struct contrast *contrast) {
  const struct report *report = contrast->subject->report;
  return report == &diff_steps_report || report == &diff_elapsed_report ||
         (report == &diff_memory_report && !contrast->key);
}
