#include "base/threads.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/error.h"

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

static void *take_turns(void *argument) {
  struct shared_loop *loop = argument;
  for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
    loop->work(loop->context, index);
  return NULL;
}

void threads_for_each(unsigned threads, size_t count, void (*work)(void *, size_t), void *context) {
  struct shared_loop loop = {.count = count, .work = work, .context = context};
  struct task helpers[THREADS_LIMIT];
  size_t wanted = MIN(MIN(threads, THREADS_LIMIT), count), started = 0;
  while (started + 1 < wanted && task_start(&helpers[started], take_turns, &loop)) started++;
  take_turns(&loop);
  for (size_t i = 0; i < started; i++) task_wait(&helpers[i]);
}
