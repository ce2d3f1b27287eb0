// Worker threads.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { THREADS_LIMIT = 256 };

// The processors that this process may run on.
unsigned threads_available(void);

// Calls `work(context, index)` for each index below `count`, in any order, on up to `threads` threads.
void threads_for_each(unsigned threads, size_t count, void (*work)(void *, size_t), void *context);

// One function running in the background. A zeroed task is finished.
struct task {
  pthread_t thread;
  bool running;
};

// False when the system has no thread to give; the function has then not run.
bool task_start(struct task *task, void *(*function)(void *), void *context);
void task_wait(struct task *task);
