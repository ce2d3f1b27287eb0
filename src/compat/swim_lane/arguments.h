// The command line of draw_swim_lane.py.
#pragma once

#include <stdint.h>

#include "base/error.h"

// Any other number means LABEL_LETTERS, as it does to the script.
enum { LABEL_LETTERS, LABEL_SEMANTIC, LABEL_BOTH };

struct swim_arguments {
  const char *tasks, *topology;
  const char *program, *pipes, *signals; // NULL when not given
  int64_t tick_rate, label_type;
  bool wants_execution, wants_help;
};

extern const char swim_usage[];

bool swim_arguments_parse(char **words, struct swim_arguments *arguments, struct error *error);
