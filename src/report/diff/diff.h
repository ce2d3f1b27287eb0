// Comparing two runs. Each side is folded into answers, and the comparison is made from their partials alone.
#pragma once

#include "report/diff/contrast.h"
#include "report/summary/summary.h"

// With each key of their reports, these are all the partials that a comparison can use.
extern const struct diff_subject diff_subjects[];
extern const size_t diff_subject_count;

struct diff_options {
  bool picks;      // shows only the subjects that fit the data
  bool narrowed;   // by name or place, so the steps' own lengths say nothing about what was selected
  bool whole_runs; // even where there are steps
  bool readable;   // tables hold text for people, and leave out rows that say nothing
  bool gated;
  double limit; // of the gate, as a share of the figure before
  name_shortener *shorten;
};

struct diff_table {
  const char *name, *title;
  struct table table;
};

struct diff {
  struct diff_options options;
  ARRAY(struct contrast) contrasts;
  ARRAY(struct diff_table) tables; // the totals first
  buffer lines;                    // the sentences that lead them
  bool failed;                     // the gate
  buffer verdict;                  // why it passed or failed, with no capital and no full stop
  struct strings texts;
};

// Both lists hold the same requests, and must outlive the result.
struct diff diff_compare(const answer_list *before, const answer_list *after, struct diff_options options);
void diff_free(struct diff *diff);
