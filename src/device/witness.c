#include "device/witness.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/system.h"
#include "device/children.h"

void witness_start(struct witness *witness) {
  pid_t parent = getpid(), pid = children_fork();
  witness->pid = MAX(pid, 0);
  if (pid != 0) return;
  // Under its parent's name, pkill would reach it too.
  prctl(PR_SET_NAME, "signal-witness");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  descriptors_close_from(0, false);
  while (getppid() == parent) pause();
  _exit(0);
}

static uint64_t pending_signals(pid_t pid) {
  AUTO_FREE char *path = memory_format("/proc/%d/status", pid);
  AUTO_BUFFER status = {0};
  struct error ignored;
  uint64_t pending = 0;
  file_read(path, &status, &ignored);
  for (struct span lines = buffer_span(&status); lines.size;) {
    struct span line = span_take_until(&lines, '\n');
    if (span_take_prefix(&line, "ShdPnd:")) span_to_hex(span_trim(line), &pending);
  }
  return pending;
}

// Only a new child has nothing pending.
bool witness_take(struct witness *witness, int number) {
  if (!witness->pid) return false;
  struct witness old = *witness;
  witness_start(witness);
  uint64_t seen = old.seen | pending_signals(old.pid), bit = UINT64_C(1) << (number - 1);
  witness_stop(&old);
  witness->seen = seen & ~bit;
  return seen & bit;
}

void witness_stop(struct witness *witness) {
  if (!witness->pid) return;
  kill(witness->pid, SIGKILL);
  waitpid(witness->pid, NULL, 0);
  children_forget(witness->pid);
  witness->pid = 0;
}
