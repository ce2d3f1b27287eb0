#include "base/workers.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "base/memory.h"

struct worker {
  sem_t given, done;
  void (*function)(void *);
  void *context;
  struct worker *next_idle;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct worker *idle;

static void await(sem_t *semaphore) {
  while (sem_wait(semaphore) != 0) continue; // a signal's handler ran
}

_Noreturn static void *serve(void *argument) {
  // It outlives its creator's signal mask, so it must not take a signal that is later waited for.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  for (struct worker *worker = argument;; worker->function(worker->context)) {
    sem_post(&worker->done);
    await(&worker->given);
  }
}

// A child has none of its parent's threads.
static void forget_workers(void) {
  pthread_mutex_init(&lock, NULL);
  idle = NULL;
}

static void watch_forks(void) { pthread_atfork(NULL, NULL, forget_workers); }

static struct worker *new_worker(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);
  struct worker *worker = NEW(struct worker, 1);
  sem_init(&worker->given, 0, 0);
  sem_init(&worker->done, 0, 0);
  pthread_t thread;
  if (pthread_create(&thread, NULL, serve, worker) != 0) {
    free(worker);
    return NULL;
  }
  pthread_detach(thread);
  await(&worker->done); // so that its first work wakes it too
  return worker;
}

bool background_start(struct background *background, void (*function)(void *), void *context) {
  pthread_mutex_lock(&lock);
  struct worker *worker = idle;
  if (worker) idle = worker->next_idle;
  pthread_mutex_unlock(&lock);
  if (!worker && !(worker = new_worker())) return false;
  worker->function = function;
  worker->context = context;
  background->worker = worker;
  sem_post(&worker->given);
  return true;
}

void background_wait(struct background *background) {
  struct worker *worker = background->worker;
  if (!worker) return;
  await(&worker->done);
  background->worker = NULL;
  pthread_mutex_lock(&lock);
  worker->next_idle = idle;
  idle = worker;
  pthread_mutex_unlock(&lock);
}
