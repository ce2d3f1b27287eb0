// Every thread takes whichever step is free, preferring commits, so no thread sits waiting for its turn.
#include "base/pipeline.h"

#include "base/memory.h"
#include "base/threads.h"
#include "base/workers.h"

enum { JOBS_PER_THREAD = 2, CACHE_LINE = 64 };

struct place {
  void *job;
  bool worked;
};

struct run {
  const struct pipeline *pipeline;
  size_t job_count;
  unsigned threads;
  struct error fill_error, commit_error;

  pthread_mutex_t lock; // guards the rest
  pthread_cond_t changed;
  struct place *ring;
  void **spare; // the job that was used last is taken first, since its memory is warm
  size_t spare_count;
  size_t filled, committed; // jobs so far; the ring holds those in between
  bool filling, committing, ended, fill_failed, commit_failed;
  struct background helpers[THREADS_LIMIT];
  unsigned helper_count;
};

static void take_steps(void *argument);

static struct place *place_of(const struct run *run, size_t number) {
  return &run->ring[number % run->job_count];
}

static void commit_next(struct run *run) {
  struct place *place = place_of(run, run->committed);
  run->committing = true;
  pthread_mutex_unlock(&run->lock);
  bool ok = run->pipeline->commit(run->pipeline->context, place->job, &run->commit_error);
  pthread_mutex_lock(&run->lock);
  run->committing = false;
  run->commit_failed = !ok;
  place->worked = false;
  run->spare[run->spare_count++] = place->job;
  run->committed++;
  pthread_cond_broadcast(&run->changed);
}

// Helpers start one by one as jobs appear, so a small input costs few threads.
static void add_helper(struct run *run) {
  if (run->helper_count + 1 < run->threads &&
      background_start(&run->helpers[run->helper_count], take_steps, run))
    run->helper_count++;
}

static void fill_and_work(struct run *run) {
  struct place *place = place_of(run, run->filled);
  void *job = place->job = run->spare[--run->spare_count];
  run->filling = true;
  pthread_mutex_unlock(&run->lock);
  enum pipeline_fill outcome = run->pipeline->fill(run->pipeline->context, job, &run->fill_error);
  pthread_mutex_lock(&run->lock);
  run->filling = false;
  run->ended = outcome != PIPELINE_FILLED;
  run->fill_failed = outcome == PIPELINE_FAILED;
  pthread_cond_broadcast(&run->changed);
  if (run->ended || run->commit_failed) return;
  run->filled++;
  add_helper(run);
  pthread_mutex_unlock(&run->lock);
  if (run->pipeline->work) run->pipeline->work(run->pipeline->context, job);
  pthread_mutex_lock(&run->lock);
  place->worked = true;
}

static void take_steps(void *argument) {
  struct run *run = argument;
  pthread_mutex_lock(&run->lock);
  while (!run->commit_failed && !(run->ended && run->committed == run->filled)) {
    if (!run->committing && place_of(run, run->committed)->worked)
      commit_next(run);
    else if (!run->filling && !run->ended && run->filled - run->committed < run->job_count)
      fill_and_work(run);
    else
      pthread_cond_wait(&run->changed, &run->lock);
  }
  pthread_mutex_unlock(&run->lock);
}

bool pipeline_run(const struct pipeline *pipeline, unsigned threads, struct error *error) {
  AUTO_FREE struct run *run = NEW(struct run, 1);
  run->pipeline = pipeline;
  run->threads = MIN(MAX(threads, 1), THREADS_LIMIT);
  run->job_count = run->threads == 1 ? 1 : (size_t)run->threads * JOBS_PER_THREAD;
  size_t stride = (pipeline->job_size / CACHE_LINE + 2) * CACHE_LINE;
  AUTO_FREE char *jobs = memory_zeroed(run->job_count, stride);
  run->ring = NEW(struct place, run->job_count);
  run->spare = NEW(void *, run->job_count);
  while (run->spare_count < run->job_count) {
    run->spare[run->spare_count] = jobs + run->spare_count * stride;
    run->spare_count++;
  }
  pthread_mutex_init(&run->lock, NULL);
  pthread_cond_init(&run->changed, NULL);

  take_steps(run);
  // No helper starts once the run has ended or failed, so the count is settled.
  for (unsigned i = 0; i < run->helper_count; i++) background_wait(&run->helpers[i]);

  for (size_t i = 0; pipeline->release && i < run->job_count; i++) pipeline->release(jobs + i * stride);
  pthread_cond_destroy(&run->changed);
  pthread_mutex_destroy(&run->lock);
  free(run->ring);
  free(run->spare);
  if (run->commit_failed)
    *error = run->commit_error;
  else if (run->fill_failed)
    *error = run->fill_error;
  return !run->commit_failed && !run->fill_failed;
}
