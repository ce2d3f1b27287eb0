#include "cli/exhaustion.h"

#include <unistd.h>

#include "base/files.h"
#include "base/scratch.h"
#include "cli/dispatch.h"
#include "read/reader.h"
#include "record/loop/record.h"

static char *const *command_line;

static bool was_given(const char *flag) {
  for (char *const *word = command_line; *word; word++)
    if (span_starts_with(span_of(*word), flag)) return true;
  return false;
}

static void say(const char *text) { descriptor_write_all(STDERR_FILENO, span_of(text)); }

static void advise_reading(const struct command *command, bool has_several) {
  if (has_several && !was_given("--threads")) say("read one input at a time (--threads 1), or ");
  if (command == &report_command && !was_given("-r") && !was_given("--report"))
    say("ask for one report (-r), or ");
  bool selects = was_given("--step") || was_given("--from") || was_given("--until");
  if (command != &convert_command)
    say("cut out a step or a window with sonde convert, or ");
  else if (!selects)
    say("select a part (--step, or --from and --until), or ");
  say("give it more memory\n");
}

static void exit_for_memory(void) {
  scratch_end(); // only one thread gets past this
  const struct command *command = command_line[0] && command_line[1] ? command_called(command_line[1]) : NULL;
  struct reading_state reading = inputs_state();
  say("sonde: error: ");
  if (*reading.name) {
    say(reading.name);
    say(": ");
  }
  say("out of memory\n  fix: ");
  if (command == &restore_command || record_is_under_way()) {
    say("free some memory, and run sonde restore\n");
    _exit(EXIT_NEEDS_RESTORE);
  }
  if (command == &record_command || command == &stop_command) {
    say("free some memory; sonde report reads the capture, if one was made\n");
    _exit(EXIT_RECORDING_FAILED);
  }
  advise_reading(command, reading.has_several);
  _exit(EXIT_FILE);
}

void exhaustion_install(char *const *words) {
  command_line = words;
  memory_on_exhaustion(exit_for_memory);
}
