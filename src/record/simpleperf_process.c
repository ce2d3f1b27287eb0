#include "record/simpleperf_process.h"

#include "base/files.h"
#include "base/units.h"
#include "record/interrupt.h"

#define START_TIMEOUT (60 * SECOND)
#define FINISH_TIMEOUT (600 * SECOND)
#define POLL_INTERVAL (20 * MILLISECOND)
#define LIST_EVENTS "`adb shell simpleperf list` shows the events there are; cpu-clock works everywhere"

extern const char embedded_simpleperf_sh[];

// Its status is 1 whatever went wrong, so its words are matched.
static const struct cause {
  const char *clue, *fix;
} causes[] = {
    {"Unknown event_type", LIST_EVENTS},
    {"is not supported", LIST_EVENTS},
    {"needs root", "run `adb root`, which takes a userdebug build, or record one application with --app"},
    {"perf_harden", "allow profiling: adb shell setprop security.perf_harden 0"},
    {"Permission denied", "name an application with --app; another user's process needs `adb root`"},
    {"No space left", "free some space on the phone, or lower --frequency"},
};

bool simpleperf_call(struct source_run *run, const char *const *words, buffer *output, struct error *error) {
  return device_call(run->device, embedded_simpleperf_sh, words, output, error);
}

bool simpleperf_read_state(struct source_run *run, int *state, struct error *error) {
  AUTO_BUFFER output = {0};
  if (!simpleperf_call(run, WORDS("simpleperf_state", run->work), &output, error)) return false;
  struct span word = span_trim(buffer_span(&output));
  int64_t status;
  *state = span_to_int(word, &status)   ? (int)status
           : span_is(word, "recording") ? SIMPLEPERF_RECORDING
                                        : SIMPLEPERF_STARTING;
  return true;
}

bool simpleperf_read_log(struct source_run *run, buffer *log, struct error *error) {
  AUTO_FREE char *path = path_join(run->work, "current/log");
  return simpleperf_call(run, WORDS("cat", path), log, error);
}

bool simpleperf_launch(struct source_run *run, const char *attempt, const text_list *command, int *state,
                       struct error *error) {
  if (!device_call_with(run->device, embedded_simpleperf_sh,
                        WORDS("simpleperf_start", run->device->folder, run->work, attempt), command->items,
                        command->count, DEVICE_CALL_TIMEOUT, NULL, error))
    return FAIL_IN(error, "cannot start simpleperf");
  for (int64_t deadline = time_now(CLOCK_MONOTONIC) + START_TIMEOUT; time_now(CLOCK_MONOTONIC) < deadline;) {
    if (!simpleperf_read_state(run, state, error)) return false;
    if (*state != SIMPLEPERF_STARTING) return true;
    if (interrupt_arrived()) return FAIL(error, "interrupted before the recording began");
    time_sleep(POLL_INTERVAL);
  }
  error_set(error, "simpleperf did not begin to record within %s", format_duration(START_TIMEOUT).text);
  return run->plan->app && FAIL_FIX(error, "check that %s still runs", run->plan->app);
}

static bool signal_and_wait(struct source_run *run, const char *signal, int64_t timeout, int *state,
                            struct error *error) {
  if (!simpleperf_call(run, WORDS("simpleperf_signal", run->work, signal), NULL, error)) return false;
  for (int64_t deadline = time_now(CLOCK_MONOTONIC) + timeout; simpleperf_read_state(run, state, error);) {
    if (*state >= 0 || time_now(CLOCK_MONOTONIC) > deadline) return true;
    time_sleep(POLL_INTERVAL);
  }
  return false;
}

bool simpleperf_end(struct source_run *run, int *status, struct error *error) {
  return signal_and_wait(run, "TERM", FINISH_TIMEOUT, status, error) &&
         (*status >= 0 || signal_and_wait(run, "KILL", 10 * SECOND, status, error)) &&
         (*status >= 0 || FAIL(error, "simpleperf does not end, even after SIGKILL"));
}

// Its lines begin "simpleperf E cmd_record.cpp:12] ", where I and W mark those that are no complaint.
static void add_complaint(buffer *out, struct span log) {
  enum { MOST_LINES = 3 };
  for (int lines = 0; log.size && lines < MOST_LINES;) {
    struct span line = span_trim(span_take_until(&log, '\n'));
    if (span_starts_with(line, "simpleperf I ") || span_starts_with(line, "simpleperf W ")) continue;
    if (span_starts_with(line, "simpleperf ") && span_contains(line, "] ")) span_take_until(&line, ']');
    line = span_trim(line);
    if (line.size) buffer_format(out, "%s%.*s", lines++ ? "; " : ": ", SPAN_FORMAT(line));
  }
}

bool simpleperf_explain_failure(struct source_run *run, struct span log, int status, struct error *error) {
  AUTO_BUFFER complaint = {0};
  add_complaint(&complaint, log);
  struct span said = buffer_span(&complaint);
  if (run->plan->app && (span_contains(said, "profileable") || span_contains(said, "debuggable"))) {
    error_set(error, "%s is neither debuggable nor profileable", run->plan->app);
    return FAIL_FIX(error,
                    "add <profileable android:shell=\"true\"/> to its manifest, install a debug build, "
                    "or run `adb root`");
  }
  if (!complaint.count) buffer_format(&complaint, " with status %d", status);
  error_set(error, "simpleperf failed%s", buffer_text(&complaint));
  for (size_t i = 0; i < COUNT_OF(causes); i++)
    if (span_contains(buffer_span(&complaint), causes[i].clue)) return FAIL_FIX(error, "%s", causes[i].fix);
  return false;
}
