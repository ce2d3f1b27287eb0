#include "base/system.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"

void descriptors_close_from(int first, bool only_at_exec) {
  enum { AT_EXEC = 4, SEARCHED = 1024 };
  if (syscall(SYS_close_range, first, ~0U, only_at_exec ? AT_EXEC : 0) == 0) return;
  // Before Linux 5.11
  for (int descriptor = first; descriptor < SEARCHED; descriptor++)
    only_at_exec ? fcntl(descriptor, F_SETFD, FD_CLOEXEC) : close(descriptor);
}

const char *signal_name(int number) {
  static const char *const names[] = {NULL,     "HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",
                                      "FPE",    "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM",
                                      "STKFLT", "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",
                                      "XCPU",   "XFSZ", "VTALRM", "PROF", "WINCH", "POLL", "PWR",  "SYS"};
  return (size_t)number < COUNT_OF(names) ? names[number] : NULL;
}
