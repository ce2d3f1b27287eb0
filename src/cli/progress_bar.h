// A bar on standard error, if that is a terminal and the work turns out to be long.
#pragma once

#include <semaphore.h>

#include "base/progress.h"
#include "base/threads.h"

struct progress_bar {
  struct progress progress;
  const char *label;
  struct task painter;
  sem_t stop;
};

void progress_bar_start(struct progress_bar *bar, const char *label);
// Wipes the bar. Nothing else may be printed before this.
void progress_bar_stop(struct progress_bar *bar);
