// Threads for computing, which are kept and woken again.
//
// Linux often queues a new thread behind its creator, for milliseconds, although another processor is idle. A
// thread that is woken goes to the idle one at once.
#pragma once

#include <stdbool.h>

// A function that a worker is running. A zeroed one is finished.
struct background {
  struct worker *worker;
};

// False when the system has no thread to give; the function has then not run.
bool background_start(struct background *background, void (*function)(void *), void *context);
void background_wait(struct background *background);
