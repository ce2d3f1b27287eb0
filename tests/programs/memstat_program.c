// memstat_program BLOCKS exit|crash|wait|tidy [OPTION REPORT]
// `wait` and `tidy` make the file `ready` and sleep. On SIGINT, `tidy` takes a moment and then exits
// normally.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void stand_in_use_block(void);
__attribute__((weak)) void rocsparse_memstat_report(const char *name);

int main(int count, char **words) {
  if (count > 4) rocsparse_memstat_report(words[4]);
  for (long left = strtol(words[1], NULL, 10); left > 0; left--) stand_in_use_block();
  if (strcmp(words[2], "exit") == 0) return 0;
  if (strcmp(words[2], "crash") == 0) raise(SIGKILL);
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  if (strcmp(words[2], "tidy") == 0) sigprocmask(SIG_BLOCK, &interrupt, NULL);
  fclose(fopen("ready", "w"));
  if (strcmp(words[2], "wait") == 0) pause();
  sigwait(&interrupt, &(int){0});
  usleep(700000);
  return 0;
}
