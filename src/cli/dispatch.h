// The table of commands, and running a command line.
#pragma once

#include "cli/command.h"

#define COMMANDS(X)                                                                                          \
  X(record)                                                                                                  \
  X(stop)                                                                                                    \
  X(restore)                                                                                                 \
  X(doctor)                                                                                                  \
  X(report) X(what_if) X(annotate) X(diff) X(query) X(convert) X(view) X(summarize) X(compat) X(help)

#define AS_COMMAND_DECLARATION(name) extern const struct command name##_command;
COMMANDS(AS_COMMAND_DECLARATION)
extern const struct command session_command; // which no help lists
// Ends with NULL.
extern const struct command *const commands[];

choice_lister list_commands;
// NULL when there is none.
const struct command *command_called(const char *name);
// Returns the exit status.
int command_run(char **words);
