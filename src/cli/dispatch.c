#include "cli/dispatch.h"

#include <unistd.h>

#include "base/files.h"
#include "cli/help/help.h"
#include "cli/options/choices.h"
#include "write/messages.h"

#define AS_ROW(name) &name##_command,
const struct command *const commands[] = {COMMANDS(AS_ROW) NULL};

static const struct option help_option[] = {{"help", 'h', NULL, "show this help"}};
static const struct option_group help_options = OPTION_GROUP(NULL, help_option);

void list_commands(choice_list *choices, const struct arguments *given UNUSED) {
  choices_add_commands(choices, commands);
}

static int print_help(const struct command *command) {
  AUTO_BUFFER help = {0};
  help_add_command(&help, command);
  return command_print(buffer_span(&help));
}

static int ask_for_command(void) {
  AUTO_BUFFER help = {0};
  help_add_overview(&help, commands);
  descriptor_write_all(STDERR_FILENO, buffer_span(&help));
  return EXIT_USAGE;
}

static int run_one(const struct command *command, char **words) {
  struct option_groups groups = command_groups(command);
  option_groups_add(&groups, &help_options);
  AUTO(arguments_free) struct arguments arguments;
  struct error error;
  if (!arguments_parse(&arguments, words, groups.items, command->runs_program, &error))
    return print_error(EXIT_USAGE, &error);
  return options_first_given(&help_options, &arguments) ? print_help(command) : command->run(&arguments);
}

const struct command *command_called(const char *name) {
  return strcmp(name, session_command.name) == 0 ? &session_command : command_named(commands, name);
}

int command_run(char **words) {
  if (!words[0]) return ask_for_command();
  struct span first = span_of(words[0]);
  if (span_is(first, "--help") || span_is(first, "-h")) return run_one(&help_command, words + 1);
  if (span_is(first, "--version")) return command_print(SPAN("sonde " SONDE_VERSION "\n"));
  const struct command *command = command_called(words[0]);
  if (command) return run_one(command, words + 1);
  struct error error;
  fail_unlisted(&error, "command", words[0], list_commands);
  if (span_is(first, "version")) error_set_fix(&error, "did you mean '--version'?");
  if (span_starts_with(first, "-"))
    error_set_fix(&error, "options follow a command; only --help and --version stand alone");
  if (path_is_file(words[0])) error_set_fix(&error, "to read it: sonde report %s", words[0]);
  return print_error(EXIT_USAGE, &error);
}
