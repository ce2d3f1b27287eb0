// Backing off from the stacks of waits. Each costs its thread about 7 microseconds, which at the limit
// is 3.5% of a processor. The times of waits cost a fifth of that, and are always recorded.
#include "abi/perf.h"
#include "base/numbers.h"
#include "base/units.h"
#include "record/sources/perf/perf.h"
#include "record/sources/perf/sampler.h"

// Per second. With --rotate the copies reach the device's disk uncompressed.
enum { SWITCH_LIMIT = 5000, ROTATING_SWITCH_LIMIT = 500 };
#define SHORTEST_READING (400 * MILLISECOND) // a brief burst, as a pool of threads starts, costs little

static bool count_switches(struct source_run *run, bool of_machine, struct switch_count *now,
                           struct error *error) {
  AUTO_FREE char *pids = of_machine || run->plan->all_cpus ? NULL : source_run_pids(run);
  AUTO_BUFFER output = {0};
  if (!sampler_call(run, WORDS("perf_switches_poll", pids), &output, error)) return false;
  *now = (struct switch_count){0, time_now(CLOCK_MONOTONIC)};
  for (struct span rest = buffer_span(&output); rest.size;) {
    struct span line = span_take_until(&rest, '\n');
    span_take_until(&line, span_contains(line, ":") ? ':' : ' ');
    int64_t count;
    if (span_to_int(span_trim(line), &count)) now->count = saturating_add(now->count, count);
  }
  return true;
}

// Gives the rate since the last reading, which it replaces.
static bool read_rate(struct source_run *run, bool of_machine, int64_t *rate, struct error *error) {
  struct switch_count *last =
                          of_machine ? &perf_state(run)->machine_switches : &perf_state(run)->own_switches,
                      now;
  if (!count_switches(run, of_machine, &now, error)) return false;
  *rate = saturating_round((double)saturating_subtract(now.count, last->count) * SECOND /
                           (double)MAX(now.time - last->time, 1));
  *last = now;
  return true;
}

// A command that is still paused has hardly switched.
bool perf_begin_counting_switches(struct source_run *run, struct error *error) {
  struct perf_state *state = perf_state(run);
  state->own_switches.time = time_now(CLOCK_MONOTONIC);
  return !state->records_wait_stacks ||
         (count_switches(run, true, &state->machine_switches, error) &&
          (!run->plan->pids.count || count_switches(run, false, &state->own_switches, error)));
}

// Counting by thread is slow, so that is done only while the machine as a whole is past the limit.
bool perf_limit_wait_stacks(struct source_run *run, struct error *error) {
  int64_t rate, limit = run->plan->rotate ? ROTATING_SWITCH_LIMIT : SWITCH_LIMIT;
  if (!perf_state(run)->records_wait_stacks ||
      time_now(CLOCK_MONOTONIC) - perf_state(run)->machine_switches.time < SHORTEST_READING)
    return true;
  if (!read_rate(run, true, &rate, error) || (rate > limit && !read_rate(run, false, &rate, error)))
    return false;
  if (rate <= limit || (run->plan->delay && !run->entry.began)) return true;
  perf_state(run)->records_wait_stacks = false;
  NOTE(&run->entry.notes, wait_stacks_stopped, 1,
       "threads switched %s times a second, so later waits have times but no stacks",
       format_count(rate).text);
  // An event that fell back to a clock has no name until it is listed, and perf 6.1 crashes as it compares
  // names.
  return sampler_call(run, WORDS("perf_control", run->work, "evlist\ndisable " PERF_WAITS_EVENT), NULL,
                      error);
}
