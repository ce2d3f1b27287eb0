#include "device/stopwatch.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/array.h"
#include "base/system.h"
#include "base/units.h"

static void *await_end(void *context) {
  struct stopwatch *stopwatch = context;
  struct pollfd watched[] = {{stopwatch->child, POLLIN}, {stopwatch->stop, POLLIN}};
  while (poll(watched, COUNT_OF(watched), -1) < 0 && errno == EINTR) {
  }
  if (watched[0].revents) stopwatch->ended = time_now(CLOCK_MONOTONIC);
  return NULL;
}

static void close_descriptors(const struct stopwatch *stopwatch) {
  if (stopwatch->child >= 0) close(stopwatch->child);
  if (stopwatch->stop >= 0) close(stopwatch->stop);
}

void stopwatch_start(struct stopwatch *stopwatch, pid_t child) {
  *stopwatch =
      (struct stopwatch){.child = (int)syscall(SYS_pidfd_open, child, 0), .stop = eventfd(0, EFD_CLOEXEC)};
  if (stopwatch->child < 0 || stopwatch->stop < 0 || !task_start(&stopwatch->waiter, await_end, stopwatch))
    close_descriptors(stopwatch);
  stopwatch->began = time_now(CLOCK_MONOTONIC);
}

int64_t stopwatch_stop(struct stopwatch *stopwatch) {
  if (stopwatch->waiter.running) {
    eventfd_write(stopwatch->stop, 1);
    task_wait(&stopwatch->waiter);
    close_descriptors(stopwatch);
  }
  return MAX((stopwatch->ended ? stopwatch->ended : time_now(CLOCK_MONOTONIC)) - stopwatch->began, 0);
}
