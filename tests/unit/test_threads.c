#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/pipeline.h"
#include "base/threads.h"
#include "support.h"

static const unsigned thread_counts[] = {0, 1, 2, 3, 8, 64};

// cmocka cannot fail on another thread, so the steps only record what they see.
struct line {
  uint32_t jobs, failing_fill, failing_commit;
  uint32_t filled;
  u64_array results;
};

struct job {
  uint32_t number;
  uint64_t result;
  char *kept; // leaks unless the job is released
};

static atomic_int unreleased;

static enum pipeline_fill fill(void *context, void *opaque, struct error *error) {
  struct line *line = context;
  struct job *job = opaque;
  if (!job->kept) {
    job->kept = NEW(char, 1);
    unreleased++;
  }
  if (line->filled == line->failing_fill) {
    error_set(error, "fill %u", line->filled);
    return PIPELINE_FAILED;
  }
  if (line->filled == line->jobs) return PIPELINE_END;
  job->number = line->filled++;
  return PIPELINE_FILLED;
}

static void work(void *context, void *opaque) {
  (void)context;
  struct job *job = opaque;
  if (job->number % 7 == 0) usleep(50); // lets later jobs finish first
  job->result = hash_pair(job->number, 1);
}

static bool commit(void *context, void *opaque, struct error *error) {
  struct line *line = context;
  const struct job *job = opaque;
  if (job->number == line->failing_commit) return FAIL(error, "commit %u", job->number);
  ARRAY_PUSH(line->results, job->result);
  return true;
}

static void release(void *opaque) {
  struct job *job = opaque;
  unreleased -= job->kept != NULL;
  free(job->kept);
}

static void check_line(struct line line, unsigned threads) {
  struct error error = {0}, expected = {0};
  uint32_t filled = MIN(line.jobs, line.failing_fill);
  if (line.failing_commit < filled)
    error_set(&expected, "commit %u", line.failing_commit);
  else if (line.failing_fill <= line.jobs)
    error_set(&expected, "fill %u", line.failing_fill);

  struct pipeline pipeline = {&line, sizeof(struct job), fill, work, commit, release};
  assert_int_equal(pipeline_run(&pipeline, threads, &error), !*expected.message);
  assert_string_equal(error.message, expected.message);
  assert_int_equal(line.results.count, MIN(filled, line.failing_commit));
  for (size_t i = 0; i < line.results.count; i++) assert_int_equal(line.results.items[i], hash_pair(i, 1));
  assert_int_equal(unreleased, 0);
  ARRAY_FREE(line.results);
}

TEST(jobs_are_committed_in_order_on_any_number_of_threads) {
  const uint32_t job_counts[] = {0, 1, 2, 17, 1000};
  for (size_t i = 0; i < COUNT_OF(thread_counts); i++)
    for (size_t j = 0; j < COUNT_OF(job_counts); j++)
      check_line((struct line){job_counts[j], NONE, NONE}, thread_counts[i]);
}

TEST(the_first_failure_in_job_order_is_reported) {
  for (int round = 0; round < 300; round++) {
    struct line line = {random_below(40)};
    line.failing_fill = random_below(40);
    line.failing_commit = random_below(40);
    check_line(line, RANDOM_ITEM(thread_counts));
  }
}

static void visit(void *context, size_t index) { ((atomic_int *)context)[index]++; }

TEST(a_loop_visits_each_index_once) {
  for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
    atomic_int visits[5001] = {0};
    threads_for_each(thread_counts[i], 0, visit, visits);
    threads_for_each(thread_counts[i], 5000, visit, visits);
    for (size_t at = 0; at < COUNT_OF(visits); at++) assert_int_equal(visits[at], at < 5000);
  }
}

static void visit_range(void *context, struct row_range range) {
  for (uint32_t row = range.first; row < range.end; row++)
    ((uint8_t *)context)[row] += (uint8_t)(range.number + 1);
}

TEST(ranges_cover_each_row_once) {
  static const size_t sizes[] = {0, 1, RANGE_ROWS, RANGE_ROWS + 1, 3 * RANGE_ROWS - 1};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    AUTO_FREE uint8_t *visits = threads_allocate(3, sizes[i] + 1, 1);
    threads_for_ranges(3, sizes[i], visit_range, visits);
    for (size_t row = 0; row <= sizes[i]; row++)
      assert_int_equal(visits[row], row < sizes[i] ? row / RANGE_ROWS + 1 : 0);
  }
}

#ifndef __SANITIZE_THREAD__ // which refuses new threads after such a fork
TEST(a_child_does_not_wait_for_its_parents_workers) {
  atomic_int visits[100] = {0};
  threads_for_each(4, COUNT_OF(visits), visit, visits);
  pid_t child = fork();
  if (child == 0) {
    alarm(60);
    threads_for_each(4, COUNT_OF(visits), visit, visits);
    _exit(visits[99]);
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, W_EXITCODE(2, 0));
}
#endif

TEST(available_threads_follow_affinity) {
  cpu_set_t before, one = {0};
  assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
  CPU_SET((size_t)sched_getcpu(), &one);
  assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
  assert_int_equal(threads_available(), 1);
  assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
  assert_int_equal(threads_available(), MIN(CPU_COUNT(&before), THREADS_LIMIT));
}
