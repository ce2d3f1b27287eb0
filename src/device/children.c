#include "device/children.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static ARRAY(pid_t) started;

pid_t children_fork(void) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_mutex_lock(&lock);
  ARRAY_RESERVE(started, started.count + 1);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t pid = fork();
  if (pid == 0) return 0;
  int cause = errno;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (pid > 0) ARRAY_PUSH(started, pid);
  pthread_mutex_unlock(&lock);
  errno = cause;
  return pid;
}

static pid_t *find(pid_t pid) {
  ARRAY_EACH (child, started)
    if (*child == pid) return child;
  return NULL;
}

void children_forget(pid_t pid) {
  pthread_mutex_lock(&lock);
  pid_t *child = find(pid);
  if (child) *child = started.items[--started.count];
  pthread_mutex_unlock(&lock);
}

void children_hold(buffer *list) {
  pthread_mutex_lock(&lock);
  ARRAY_EACH (child, started) buffer_format(list, "%d ", *child);
}

void children_release(void) { pthread_mutex_unlock(&lock); }

void children_adopt_orphans(void) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

// An ended child that has an owner stops the search, until that has waited for it.
void children_collect_orphans(void) {
  pthread_mutex_lock(&lock);
  for (siginfo_t ended = {0};
       waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid && !find(ended.si_pid);
       ended.si_pid = 0)
    waitpid(ended.si_pid, NULL, 0);
  pthread_mutex_unlock(&lock);
}
