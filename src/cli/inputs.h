// The inputs of a command: loading them with a progress bar, and printing their warnings.
#pragma once

#include "cli/options/reading.h"
#include "cli/progress_bar.h"

// It points into itself, so it stays where it was opened. A zeroed one can be closed.
struct command_inputs {
  struct reading_settings settings;
  struct loader loader;
  struct progress_bar bar;
  size_t warnings; // printed so far
};

// Both print any error, and return the exit status. The first only takes the options, and checks that there
// are paths.
int command_inputs_prepare(struct command_inputs *inputs, const struct arguments *arguments,
                           size_t path_count);
int command_inputs_open(struct command_inputs *inputs, const struct arguments *arguments, char *const *paths,
                        size_t count, bool takes_summaries);
// Lets one later command that is opened on the same paths, to be read in the same way, take over what
// `inputs` has loaded ahead.
void command_inputs_offer(struct command_inputs *inputs, char *const *paths);
// As load_answers and load_timeline.
bool command_inputs_answer(struct command_inputs *inputs, answer_list *answers, unsigned needs,
                           struct timeline *kept, struct error *error);
bool command_inputs_merge(struct command_inputs *inputs, unsigned needs, struct timeline *timeline,
                          struct error *error);
// Returns the command's exit status: `status`, unless that is success and --strict objects.
int command_inputs_close(struct command_inputs *inputs, int status);
