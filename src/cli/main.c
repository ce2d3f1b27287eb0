// The only place where the program ends, but for a want of memory.
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "cli/dispatch.h"
#include "cli/exhaustion.h"
#include "cli/interruption.h"
#include "device/process.h"
#include "wire/database_memory.h"

static sigset_t ending_signals;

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
  exhaustion_install(words);
  database_memory_install();
  // Left alone, glibc raises this limit as blocks are freed, and then copies large arrays to grow them.
  mallopt(M_MMAP_THRESHOLD, MEMORY_MAPPED_SIZE);
  // That also fixes this one, so low that the heap would shrink and grow again all the time.
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  // A closed pipe and a file size limit then show up as failed writes.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  signal(SIGCHLD, SIG_DFL); // ignoring it would discard the statuses of children
  const struct command *command = count > 1 ? command_called(words[1]) : NULL;
  if (command && !command->handles_signals) watch_ending_signals();
  int status = command_run(words + (count > 0));
  scratch_remove_all();
  return status;
}
