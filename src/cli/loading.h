// What the commands that read share: their options, finding the inputs, and loading them side by side.
#pragma once

#include "capture/inputs.h"
#include "cli/options.h"
#include "model/selection.h"
#include "model/timeline.h"
#include "report/report.h"

extern const struct option_group selection_options, reading_options;

struct loading {
  struct input_list list;
  struct read_options options;
  struct selection selection;
  bool strict;
  size_t warnings; // printed so far
};

// Takes the operands as inputs. Prints any error, and returns the exit status. Close it either way.
int loading_open(struct loading *loading, const struct arguments *arguments);
// Both print the inputs' warnings.
// Folds each input into the answers and lets it go, then finishes them.
bool loading_answer(struct loading *loading, answer_list *answers, struct error *error);
// Keeps all inputs, on one clock.
bool loading_merge(struct loading *loading, unsigned needs, struct timeline *timeline, struct error *error);
// Fails when writing to `path` would replace an input.
bool loading_spares(const struct loading *loading, const char *path, struct error *error);
// Returns the command's exit status: `status`, unless that is success and --strict objects.
int loading_close(struct loading *loading, int status);
