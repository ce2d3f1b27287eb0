#include "base/threads.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/workers.h"

unsigned threads_available(void) {
  cpu_set_t allowed;
  long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                   : sysconf(_SC_NPROCESSORS_ONLN);
  return (unsigned)MIN(MAX(count, 1), THREADS_LIMIT);
}

bool task_start(struct task *task, void *(*function)(void *), void *context) {
  task->running = pthread_create(&task->thread, NULL, function, context) == 0;
  return task->running;
}

void task_wait(struct task *task) {
  if (task->running) pthread_join(task->thread, NULL);
  task->running = false;
}

struct shared_loop {
  atomic_size_t next;
  size_t count;
  void (*work)(void *, size_t);
  void *context;
};

static void take_turns(void *argument) {
  struct shared_loop *loop = argument;
  for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
    loop->work(loop->context, index);
}

void threads_for_each(unsigned threads, size_t count, void (*work)(void *, size_t), void *context) {
  struct shared_loop loop = {.count = count, .work = work, .context = context};
  struct background helpers[THREADS_LIMIT];
  size_t wanted = MIN(MIN(threads, THREADS_LIMIT), count), started = 0;
  while (started + 1 < wanted && background_start(&helpers[started], take_turns, &loop)) started++;
  take_turns(&loop);
  for (size_t i = 0; i < started; i++) background_wait(&helpers[i]);
}

void threads_side_by_side(unsigned threads, void (*first)(void *), void (*second)(void *), void *context) {
  struct background helper = {0};
  bool is_helped = threads > 1 && background_start(&helper, second, context);
  first(context);
  if (!is_helped) second(context);
  background_wait(&helper);
}

struct range_loop {
  size_t rows;
  void (*work)(void *, struct row_range);
  void *context;
};

static void take_range(void *context, size_t number) {
  const struct range_loop *loop = context;
  loop->work(loop->context, (struct row_range){number, (uint32_t)(number * RANGE_ROWS),
                                               (uint32_t)MIN((number + 1) * RANGE_ROWS, loop->rows)});
}

void threads_for_ranges(unsigned threads, size_t rows, void (*work)(void *, struct row_range),
                        void *context) {
  threads_for_each(threads, count_ranges(rows), take_range, &(struct range_loop){rows, work, context});
}

struct fresh_rows {
  char *start;
  size_t row_size;
};

static void prefault_range(void *context, struct row_range range) {
  const struct fresh_rows *rows = context;
  memory_prefault(rows->start + range.first * rows->row_size, (range.end - range.first) * rows->row_size);
}

void *threads_allocate(unsigned threads, size_t rows, size_t row_size) {
  struct fresh_rows fresh = {memory_zeroed(rows, row_size), row_size};
  threads_for_ranges(threads, rows, prefault_range, &fresh);
  return fresh.start;
}
