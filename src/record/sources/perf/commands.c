// The command lines of the processes that are recorded. Copies of stacks give most, however brief the
// process. A quarter of all processes have a page in their stack that was never touched, where the kernel
// stops copying, so the device's /proc is asked too.
#include <fcntl.h>
#include <unistd.h>

#include "abi/perf.h"
#include "base/files.h"
#include "read/perf/stacks/command_lines.h"
#include "record/sources/perf/perf.h"
#include "record/sources/perf/sampler.h"

bool perf_store_command_lines(const struct source_run *run, struct span lines, struct error *error) {
  if (!lines.size) return true;
  AUTO_FREE char *path = path_join(run->symbols, PERF_COMMAND_LINES_FILE);
  int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, CAPTURE_FILE_MODE);
  bool ok = (descriptor >= 0 && descriptor_write_all(descriptor, lines)) ||
            FAIL_SYSTEM(error, "%s: cannot write it", path);
  if (descriptor >= 0) close(descriptor);
  return ok;
}

// Without the environment, a secret in an argument could not be told.
bool perf_poll_command_lines(struct source_run *run, struct error *error) {
  if (!perf_unwinds_when_stored(run)) return true;
  AUTO_FREE char *pids = source_run_pids(run);
  AUTO_BUFFER output = {0}, lines = {0};
  if (!sampler_call(run, WORDS("perf_commands_poll", run->work, pids), &output, error)) return false;
  for (struct span rest = buffer_span(&output); rest.size;) {
    struct span name = span_take_until(&rest, '\n'), pid = span_take_until(&name, '\t');
    struct span arguments = span_take_until(&rest, '\n'), environment = span_take_until(&rest, '\n');
    if (!arguments.size || !environment.size) continue;
    buffer_format(&lines, "%.*s\t=%.*s\t", SPAN_FORMAT(pid), SPAN_FORMAT(name));
    command_line_of_words(arguments, environment, &lines);
    buffer_add_char(&lines, '\n');
  }
  return perf_store_command_lines(run, buffer_span(&lines), error);
}
