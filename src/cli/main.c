// The only place where the program ends.
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

#include "base/files.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "cli/dispatch.h"
#include "cli/interruption.h"
#include "device/process.h"
#include "record/loop/record.h"
#include "wire/database_memory.h"

static sigset_t ending_signals;

static const struct command *command;

static void exit_for_memory(void) {
  scratch_end(); // only one thread gets past this
  const char *fix = "read fewer inputs at once (--threads 1), or ask for fewer reports\n";
  int status = EXIT_FILE;
  if (command == &restore_command || record_is_under_way()) {
    fix = "free some memory, and run sonde restore\n";
    status = EXIT_NEEDS_RESTORE;
  } else if (command == &record_command || command == &stop_command) {
    fix = "free some memory; sonde report reads the capture, if one was made\n";
    status = EXIT_RECORDING_FAILED;
  }
  descriptor_write_all(STDERR_FILENO, SPAN("sonde: error: out of memory\n  fix: "));
  descriptor_write_all(STDERR_FILENO, span_of(fix));
  _exit(status);
}

static void *clean_up_on_signal(void *unused) {
  int number;
  do {
    if (sigwait(&ending_signals, &number) != 0) return unused;
  } while (interruption_deliver());
  scratch_end();
  pthread_sigmask(SIG_UNBLOCK, &ending_signals, NULL);
  raise(number);
  return unused;
}

// An interrupted command leaves no half-written output. A thread waits for the signal, since a handler
// could not safely remove folders.
static void watch_ending_signals(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  sigemptyset(&ending_signals);
  for (size_t i = 0; i < COUNT_OF(numbers); i++) {
    struct sigaction current;
    if (sigaction(numbers[i], NULL, &current) == 0 && current.sa_handler != SIG_IGN)
      sigaddset(&ending_signals, numbers[i]);
  }
  pthread_sigmask(SIG_BLOCK, &ending_signals, NULL);
  struct task watcher;
  if (task_start(&watcher, clean_up_on_signal, NULL))
    pthread_detach(watcher.thread);
  else
    pthread_sigmask(SIG_UNBLOCK, &ending_signals, NULL);
}

int main(int count, char **words) {
  process_note_inheritance();
  memory_on_exhaustion(exit_for_memory);
  database_memory_install();
  // Left alone, glibc raises this limit as blocks are freed, and then copies large arrays to grow them.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  // A closed pipe and a file size limit then show up as failed writes.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  signal(SIGCHLD, SIG_DFL); // ignoring it would discard the statuses of children
  command = count > 1 ? command_called(words[1]) : NULL;
  if (command && !command->handles_signals) watch_ending_signals();
  int status = command_run(words + (count > 0));
  scratch_remove_all();
  return status;
}
