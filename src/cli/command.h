// The table of commands.
#pragma once

#include "base/buffer.h"
#include "cli/options.h"

enum exit_status {
  EXIT_DONE = 0,
  EXIT_GATE_FAILED = 1,
  EXIT_USAGE = 2,
  EXIT_FILE = 3,
  EXIT_NEEDS_RESTORE = 123,
  EXIT_RECORDING_FAILED = 125,
};

struct command {
  const char *name;
  const char *summary;
  const char *operands; // for the usage line
  const char *examples; // one to a line
  const struct option_group *groups[6];
  bool runs_program;    // its operands are a program to run
  bool handles_signals; // itself, so they are not blocked for it
  // Optional: more for the help, after the options.
  void (*add_help)(buffer *help);
  // Returns the exit status.
  int (*run)(const struct arguments *arguments);
};

extern const struct command record_command, stop_command, restore_command, doctor_command, report_command,
    diff_command, query_command, convert_command, view_command, summarize_command, compat_command;

// NULL when there is none.
const struct command *command_named(const char *name);
// Runs a whole command line, and returns the exit status.
int command_run(char **words);
// Prints the default summary of one input to standard output, as `sonde report PATH` does.
int report_print_summary(const char *path);
// As `sonde report --fail-on-leak PATH`, with or without the summary. Returns its exit status.
int report_check_leaks(const char *path, bool with_summary);
