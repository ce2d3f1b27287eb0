#include "cli/command.h"

#include <unistd.h>

#include "base/files.h"
#include "cli/messages.h"

static const struct command *const commands[] = {
    &record_command, &stop_command,    &restore_command, &doctor_command,    &report_command, &diff_command,
    &query_command,  &convert_command, &view_command,    &summarize_command, &compat_command};

static const struct option help_option[] = {{"help", 'h', NULL, "show this help"}};
static const struct option_group help_options = OPTION_GROUP(NULL, help_option);

const struct command *command_named(const char *name) {
  for (size_t i = 0; name && i < COUNT_OF(commands); i++)
    if (strcmp(commands[i]->name, name) == 0) return commands[i];
  return NULL;
}

static void add_options(buffer *help, const struct option_group *group) {
  buffer_format(help, "\n%s:\n", group->title);
  for (const struct option *option = group->options; option < group->options + group->count; option++) {
    AUTO_BUFFER left = {0};
    if (option->letter) buffer_format(&left, "-%c, ", option->letter);
    buffer_format(&left, "--%s %s", option->name, option->argument ? option->argument : "");
    buffer_format(help, "  %-25s %s\n", buffer_text(&left), option->help);
  }
}

static void add_command_help(buffer *help, const struct command *command) {
  buffer_format(help, "sonde %s: %s\n\nUsage: sonde %s [OPTION...] %s\n", command->name, command->summary,
                command->name, command->operands);
  for (size_t i = 0; i < COUNT_OF(command->groups) && command->groups[i]; i++)
    add_options(help, command->groups[i]);
  if (command->add_help) command->add_help(help);
  buffer_add_text(help, "\nExamples:\n");
  for (struct span rest = span_of(command->examples); rest.size;) {
    struct span line = span_take_until(&rest, '\n');
    buffer_format(help, "  %.*s\n", SPAN_FORMAT(line));
  }
}

// With no command, the overview.
static int print_help(const struct command *command, int descriptor, int status) {
  AUTO_BUFFER help = {0};
  if (command) {
    add_command_help(&help, command);
  } else {
    buffer_add_text(
        &help,
        "Sonde records profiles, reads them, and says where the time went.\n\nUsage: sonde COMMAND ...\n\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
      buffer_format(&help, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    buffer_add_text(&help, "\nsonde COMMAND --help says more, and sonde --version gives the version.\n");
  }
  descriptor_write_all(descriptor, buffer_span(&help));
  return status;
}

static int run_one(const struct command *command, char **words) {
  const struct option_group *groups[COUNT_OF(command->groups) + 2] = {&help_options};
  memcpy(groups + 1, command->groups, sizeof command->groups);
  struct arguments arguments;
  struct error error;
  int status;
  if (!arguments_parse(&arguments, words, groups, command->runs_program, &error))
    status = print_error(EXIT_USAGE, &error);
  else if (arguments_value(&arguments, "help"))
    status = print_help(command, STDOUT_FILENO, EXIT_DONE);
  else
    status = command->run(&arguments);
  arguments_free(&arguments);
  return status;
}

int command_run(char **words) {
  if (!words[0]) return print_help(NULL, STDERR_FILENO, EXIT_USAGE);
  struct span first = span_of(words[0]);
  if (span_is(first, "help") || span_is(first, "--help") || span_is(first, "-h"))
    return print_help(command_named(words[1]), STDOUT_FILENO, EXIT_DONE);
  if (span_is(first, "--version"))
    return descriptor_write_all(STDOUT_FILENO, SPAN("sonde " SONDE_VERSION "\n")) ? EXIT_DONE : EXIT_FILE;
  const struct command *command = command_named(words[0]);
  if (command) return run_one(command, words + 1);
  text_list names = {0};
  for (size_t i = 0; i < COUNT_OF(commands); i++) text_list_add(&names, commands[i]->name);
  struct error error;
  fail_unknown(&error, "command", words[0], &names);
  text_list_free(&names);
  return print_error(EXIT_USAGE, &error);
}
