#include "record/sources/perf/sampler.h"

#include "base/files.h"
#include "base/units.h"
#include "record/interrupt.h"

#define START_TIMEOUT (120 * SECOND)
#define FINISH_TIMEOUT (600 * SECOND)
#define POLL_INTERVAL (10 * MILLISECOND)
#define LOG "current/log"

extern const char embedded_sampler_sh[], embedded_perf_sh[], embedded_simpleperf_sh[];

static const char *name_of(const struct source_run *run) {
  return run->device->is_android ? "simpleperf" : "perf";
}

static char *library_of(const struct source_run *run) {
  return memory_format("%s\n%s", embedded_sampler_sh,
                       run->device->is_android ? embedded_simpleperf_sh : embedded_perf_sh);
}

bool sampler_call(struct source_run *run, const char *const *words, buffer *output, struct error *error) {
  AUTO_FREE char *library = library_of(run);
  return device_call(run->device, library, words, output, error);
}

bool sampler_call_with(struct source_run *run, const char *const *words, char *const *more, buffer *output,
                       struct error *error) {
  AUTO_FREE char *library = library_of(run);
  size_t count = 0;
  while (more[count]) count++;
  return device_call_with(run->device, library, words, more, count, DEVICE_CALL_TIMEOUT, output, error);
}

bool sampler_launch(struct source_run *run, const char *attempt, const text_list *command,
                    struct error *error) {
  AUTO_FREE char *library = library_of(run), *function = memory_format("%s_start", name_of(run));
  return device_call_with(run->device, library, WORDS(function, run->device->folder, run->work, attempt),
                          command->items, command->count, DEVICE_CALL_TIMEOUT, NULL, error) ||
         FAIL_IN(error, "cannot start %s", name_of(run));
}

bool sampler_read_state(struct source_run *run, int *state, buffer *chunks, struct error *error) {
  AUTO_BUFFER output = {0};
  if (!sampler_call(run, WORDS("sampler_state", run->work), &output, error)) return false;
  struct span lines = buffer_span(&output), word = span_take_until(&lines, '\n');
  int64_t status;
  *state = span_to_int(word, &status)   ? (int)status
           : span_is(word, "recording") ? SAMPLER_RECORDING
                                        : SAMPLER_STARTING;
  if (chunks) buffer_add(chunks, lines);
  return true;
}

bool sampler_await_start(struct source_run *run, int *state, struct error *error) {
  for (int64_t deadline = time_now(CLOCK_MONOTONIC) + START_TIMEOUT; time_now(CLOCK_MONOTONIC) < deadline;) {
    if (!sampler_read_state(run, state, NULL, error)) return false;
    if (*state != SAMPLER_STARTING) return true;
    if (interrupt_arrived()) return FAIL(error, "interrupted before the recording began");
    time_sleep(POLL_INTERVAL);
  }
  error_set(error, "%s did not begin to record within %s", name_of(run), format_duration(START_TIMEOUT).text);
  return run->plan->app && FAIL_FIX(error, "check that %s still runs", run->plan->app);
}

bool sampler_await_end(struct source_run *run, int64_t timeout, int *state, struct error *error) {
  for (int64_t deadline = time_now(CLOCK_MONOTONIC) + timeout; sampler_read_state(run, state, NULL, error);) {
    if (*state >= 0 || time_now(CLOCK_MONOTONIC) > deadline) return true;
    time_sleep(POLL_INTERVAL);
  }
  return false;
}

static bool signal_and_wait(struct source_run *run, const char *signal, int64_t timeout, int *state,
                            struct error *error) {
  return sampler_call(run, WORDS("sampler_signal", run->work, signal), NULL, error) &&
         sampler_await_end(run, timeout, state, error);
}

bool sampler_end(struct source_run *run, int *status, struct error *error) {
  return signal_and_wait(run, "TERM", FINISH_TIMEOUT, status, error) &&
         (*status >= 0 || signal_and_wait(run, "KILL", 10 * SECOND, status, error)) &&
         (*status >= 0 || FAIL(error, "%s does not end, even after SIGKILL", name_of(run)));
}

bool sampler_read_log(struct source_run *run, buffer *log, struct error *error) {
  AUTO_FREE char *path = path_join(run->work, LOG);
  return device_call(run->device, "", WORDS("cat", path), log, error);
}

bool sampler_store_log(struct source_run *run, struct error *error) {
  AUTO_FREE char *from = path_join(run->work, LOG), *to = memory_format("%s/%s.log", run->logs, name_of(run));
  return device_download(run->device, from, to, error) != DOWNLOAD_FAILED;
}

bool sampler_fail(const struct source_run *run, struct span complaint, int status,
                  const struct sampler_cause *causes, struct error *error) {
  if (!complaint.size) return FAIL(error, "%s failed with status %d", name_of(run), status);
  error_set(error, "%s failed: %.*s", name_of(run), SPAN_FORMAT(complaint));
  for (; causes->clue; causes++)
    if (span_contains(complaint, causes->clue)) return FAIL_FIX(error, "%s", causes->fix);
  return false;
}

void sampler_note_fallback(struct source_run *run, const char *clock, bool cycles_were_named) {
  AUTO_FREE char *message =
      memory_format("the target cannot count cycles, so %s fell back to %s", name_of(run), clock);
  notes_add(&run->entry.notes, cycles_were_named ? NOTE_event_replaced : NOTE_event_fell_back, 1, "%s",
            message);
  // Warnings are shown at the end, which for a long recording is too late.
  if (!cycles_were_named || run->plan->rotate) run->plan->tell("%s", message);
}
