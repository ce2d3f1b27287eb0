// sonde stop
#include "base/files.h"
#include "cli/command.h"
#include "cli/detached.h"
#include "cli/messages.h"

static const struct option options[] = {{"quiet", 'q', NULL, "print no summary"}};
static const struct option_group stop_options = OPTION_GROUP("Options", options);

// The recording's own errors are the end of its log.
static void repeat_errors(const char *folder) {
  AUTO_FREE char *path = path_join(folder, DETACHED_LOG);
  AUTO_BUFFER log = {0};
  struct error ignored;
  file_read(path, &log, &ignored);
  bool in_errors = false;
  for (struct span rest = buffer_span(&log); rest.size;) {
    struct span line = span_take_until(&rest, '\n');
    in_errors |= span_starts_with(line, "sonde: error: ");
    span_take_prefix(&line, "sonde: ");
    if (in_errors) print_status("%.*s", SPAN_FORMAT(line));
  }
}

static int run(const struct arguments *arguments) {
  struct error error;
  if (arguments->operands.count != 1) {
    error_set(&error, "stop takes one capture folder");
    return print_error(EXIT_USAGE, &error);
  }
  const char *folder = arguments->operands.items[0];
  int status;
  if (!detached_stop(folder, &status, &error)) return print_error(EXIT_RECORDING_FAILED, &error);
  if (status < 0) {
    error_set(&error, "%s: its recording was killed", folder);
    error_set_fix(&error, "sonde restore fetches its data and puts the device back");
    return print_error(EXIT_NEEDS_RESTORE, &error);
  }
  if (status != EXIT_DONE)
    repeat_errors(folder);
  else if (!arguments_value(arguments, "quiet"))
    report_print_summary(folder);
  return status;
}

const struct command stop_command = {
    .name = "stop",
    .summary = "end a detached recording",
    .operands = "DIR",
    .description =
        "Ends the recording that sonde record --detach is making in DIR, and waits for its data.\n",
    .examples = "sonde record --detach --all-cpus -o run && sonde stop run\n",
    .groups = {&stop_options},
    .run = run,
};
