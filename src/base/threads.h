// Worker threads.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { THREADS_LIMIT = 256 };

// The processors that this process may run on.
unsigned threads_available(void);

// Calls `work(context, index)` for each index below `count`, in any order, on up to `threads` threads.
void threads_for_each(unsigned threads, size_t count, void (*work)(void *, size_t), void *context);

// Calls both, at the same time if there are threads for that.
void threads_side_by_side(unsigned threads, void (*first)(void *), void (*second)(void *), void *context);

// As threads_for_each, for the rows of a large table, in ranges of RANGE_ROWS, which are numbered from 0.
enum { RANGE_ROWS = 1 << 15 };
struct row_range {
  size_t number;
  uint32_t first, end;
};
static inline size_t count_ranges(size_t rows) { return (rows + RANGE_ROWS - 1) / RANGE_ROWS; }
void threads_for_ranges(unsigned threads, size_t rows, void (*work)(void *, struct row_range), void *context);

// As memory_zeroed_present, for a table so large that bringing its pages in is worth sharing.
void *threads_allocate(unsigned threads, size_t rows, size_t row_size);
// Gives an empty ARRAY that many such rows.
#define ARRAY_ALLOCATE(array, rows, threads)                                                                 \
  (free((array).items), (array).items = threads_allocate(threads, (rows) + 1, sizeof *(array).items),        \
   (array).count = (rows), (array).capacity = (rows) + 1)

// A function on a thread of its own, for one that mostly waits; see workers.h for one that computes. A zeroed
// task is finished.
struct task {
  pthread_t thread;
  bool running;
};

// False when the system has no thread to give; the function has then not run.
bool task_start(struct task *task, void *(*function)(void *), void *context);
void task_wait(struct task *task);
