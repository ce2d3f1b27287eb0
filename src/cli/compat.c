// sonde compat
#include "compat/compat.h"

#include "cli/command.h"
#include "cli/messages.h"

static void add_help(buffer *help) {
  buffer_add_text(help, "\nTools, which take their originals' arguments:\n");
  for (size_t i = 0; i < compat_tool_count; i++)
    buffer_format(help, "  %-25s %s\n", compat_tools[i].name, compat_tools[i].summary);
}

static int run(const struct arguments *arguments) {
  struct error error;
  if (!arguments->operands.count) {
    error_set(&error, "compat needs the name of a tool");
    error_set_fix(&error, "sonde compat --help lists them");
    return print_error(EXIT_USAGE, &error);
  }
  char **words = arguments->operands.items;
  const struct compat_tool *tool = compat_tool_named(words[0]);
  if (tool) return tool->run(words + 1);
  text_list names = {0};
  for (size_t i = 0; i < compat_tool_count; i++) text_list_add(&names, compat_tools[i].name);
  fail_unknown(&error, "tool", words[0], &names);
  text_list_free(&names);
  return print_error(EXIT_USAGE, &error);
}

const struct command compat_command = {
    .name = "compat",
    .summary = "stand in for a vendor's script",
    .operands = "TOOL [ARGUMENT...]",
    .examples = "sonde compat machine-perf-trace analyze machine_trace_perf_data_0.json\n",
    .runs_program = true,
    .add_help = add_help,
    .run = run,
};
