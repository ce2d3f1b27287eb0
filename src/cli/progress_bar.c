#include "cli/progress_bar.h"

#include <unistd.h>

#include "base/files.h"
#include "base/units.h"

enum { BAR_WIDTH = 30 };

static bool stopped_within(struct progress_bar *bar, int64_t wait) {
  int64_t deadline = time_now(CLOCK_REALTIME) + wait;
  return sem_timedwait(&bar->stop, &(struct timespec){deadline / SECOND, deadline % SECOND}) == 0;
}

// Work of unknown size, such as a pipe, gets a mark that moves.
static void paint(struct progress_bar *bar, size_t frame) {
  uint64_t done = bar->progress.done, total = bar->progress.total;
  double share = total ? MIN((double)done / (double)total, 1) : 0;
  AUTO_BUFFER line = {0};
  buffer_format(&line, "\r%s ", bar->label);
  for (size_t i = 0; i < BAR_WIDTH; i++)
    buffer_add_text(&line, (total ? (double)i < share * BAR_WIDTH : i == frame % BAR_WIDTH) ? "█" : "░");
  if (total) buffer_format(&line, " %3.0f%%", share * 100);
  descriptor_write_all(STDERR_FILENO, buffer_span(&line));
}

static void *keep_painting(void *context) {
  struct progress_bar *bar = context;
  if (stopped_within(bar, 400 * MILLISECOND)) return NULL;
  size_t frame = 0;
  do paint(bar, frame++);
  while (!stopped_within(bar, 100 * MILLISECOND));
  descriptor_write_all(STDERR_FILENO, SPAN("\r\x1b[K"));
  return NULL;
}

void progress_bar_start(struct progress_bar *bar, const char *label) {
  *bar = (struct progress_bar){.label = label};
  sem_init(&bar->stop, 0, 0);
  if (isatty(STDERR_FILENO)) task_start(&bar->painter, keep_painting, bar);
}

void progress_bar_stop(struct progress_bar *bar) {
  sem_post(&bar->stop);
  task_wait(&bar->painter);
  sem_destroy(&bar->stop);
}
