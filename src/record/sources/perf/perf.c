// The source that drives Linux perf. perf.sh is its half on the device.
#include "record/sources/perf/perf.h"
#include "base/units.h"
#include "record/sources/perf/options.h"
#include "record/sources/perf/sampler.h"

#define STOP_PATIENCE (30 * SECOND) // for an answer to the control FIFO, before a signal is tried

extern const char embedded_perf_check_sh[];

enum { ENDED_BY_SIGINT = 130, ENDED_BY_SIGTERM = 143 };

static bool check_version(struct source_run *run, struct error *error) {
  AUTO_BUFFER output = {0};
  if (!sampler_call(run, WORDS("perf_version"), &output, error))
    return !device_is_lost(run->device) &&
           FAIL_FIX(error, "install it: sudo apt-get install linux-perf (on Ubuntu, linux-tools-generic)");
  struct span version = span_trim(buffer_span(&output));
  span_take_prefix(&version, "perf version ");
  run->entry.version = span_copy(version);
  int64_t major, minor;
  if (!span_to_int(span_take_until(&version, '.'), &major) ||
      !span_to_int(span_take_until(&version, '.'), &minor) || major > 5 || (major == 5 && minor >= 12))
    return true;
  error_set(error, "perf %s is too old to say when it is recording", run->entry.version);
  return FAIL_FIX(error, "install perf 5.12 or later, which also works on older kernels");
}

static bool check(struct device *device, findings *list, struct error *error) {
  struct source_run run = {.device = device};
  bool usable = check_version(&run, error);
  if (usable) findings_add(list, "perf", memory_format("version %s", run.entry.version), NULL);
  free(run.entry.version);
  return (usable || findings_add_failure(list, device, "perf", error)) &&
         findings_ask(list, device, embedded_perf_check_sh, WORDS("perf_check"), error);
}

static bool read_limits(struct source_run *run, struct error *error) {
  AUTO_BUFFER output = {0};
  if (!device_call(run->device, embedded_perf_check_sh, WORDS("perf_limits"), &output, error)) return false;
  struct span lines = buffer_span(&output);
  perf_state(run)->may_sample_kernel = span_is(span_take_until(&lines, '\n'), "kernel");
  if (!span_to_int(span_trim(lines), &perf_state(run)->processors)) perf_state(run)->processors = 1;
  return true;
}

static bool prepare(struct source_run *run, struct error *error) {
  if (run->plan->app) {
    error_set(error, "--app names an Android application, and this target is not Android");
    return FAIL_FIX(error, "give --pid, or --on adb://");
  }
  return check_version(run, error) && source_run_check_pids(run, "pgrep", error) && read_limits(run, error);
}

static bool end_perf(struct source_run *run, int *state, struct error *error) {
  bool rotates = run->plan->rotate;
  return (!rotates || sampler_call(run, WORDS("perf_hold_chunks", run->work), NULL, error)) &&
         sampler_call(run, WORDS("perf_control", run->work, "stop"), NULL, error) &&
         sampler_await_end(run, STOP_PATIENCE, state, error) &&
         (*state >= 0 || sampler_end(run, state, error)) &&
         (!rotates || sampler_call(run, WORDS("perf_rescue_chunk", run->work), NULL, error));
}

// Succeeds once perf is recording or has ended.
static bool launch(struct source_run *run, unsigned number, int *state, buffer *log, struct error *error) {
  AUTO_FREE char *attempt = memory_format("attempt%u", number);
  if (!sampler_launch(run, attempt, &run->entry.command, error)) {
    perf_explain_full_disk(run, SPAN(""), error);
    return false;
  }
  return sampler_await_start(run, state, error) &&
         (*state == SAMPLER_RECORDING || sampler_read_log(run, log, error));
}

// perf sets the alarm for its first chunk as it starts, ignores one that rings before it is recording, and
// sets the next only when it closes a chunk. After a slow start it would never close one.
static bool ensure_rotation(struct source_run *run, int64_t launched, struct error *error) {
  return !run->plan->rotate || time_now(CLOCK_MONOTONIC) - launched < run->plan->rotate / SECOND * SECOND ||
         sampler_call(run, WORDS("sampler_signal", run->work, "ALRM"), NULL, error);
}

// A thread that sleeps leaves no record, so only this says for how long it was recorded.
static bool read_time(struct source_run *run, int64_t *time, struct error *error) {
  struct device_time now;
  if (!text_list_contains(&run->entry.command, "--switch-events")) return true;
  if (!device_read_clocks(run->device, &now, error)) return false;
  *time = MAX(now.monotonic, 0);
  return true;
}

static bool start(struct source_run *run, struct error *error) {
  AUTO_BUFFER log = {0};
  int state;
  struct concessions concessions = {0};
  unsigned attempts = 0;
  int64_t launched = time_now(CLOCK_MONOTONIC);
  if (perf_unwinds_when_stored(run) &&
      !sampler_call(run, WORDS("perf_mark_for_unwinding", run->work), NULL, error)) {
    perf_explain_full_disk(run, SPAN(""), error);
    return false;
  }
  do {
    perf_build_command(run, concessions);
    log.count = 0;
    if (!launch(run, attempts++, &state, &log, error)) return false;
  } while (state > 0 && perf_concede(run, buffer_span(&log), &concessions));
  if (state == SAMPLER_RECORDING)
    return ensure_rotation(run, launched, error) && perf_begin_counting_switches(run, error) &&
           (plan_samples_command(run->plan) || read_time(run, &run->entry.began, error));
  // Status 0 is a whole recording of a process that ended straight away.
  return state == 0 || perf_explain_failure(run, buffer_span(&log), state, error);
}

static bool open_window(struct source_run *run, struct error *error) {
  return sampler_call(run, WORDS("perf_control", run->work, "enable"), NULL, error) &&
         read_time(run, &run->entry.began, error);
}

static bool poll_perf(struct source_run *run, bool *ended, struct error *error) {
  AUTO_BUFFER chunks = {0};
  int state;
  if (!sampler_read_state(run, &state, &chunks, error)) return false;
  *ended = state >= 0;
  return (*ended || (perf_limit_wait_stacks(run, error) && perf_poll_command_lines(run, error))) &&
         perf_claim_jit_maps(run, NULL, error) && perf_store_files(run, buffer_span(&chunks), error);
}

static bool stop(struct source_run *run, struct error *error) {
  AUTO_BUFFER log = {0};
  int status;
  bool is_cut_short =
      !run->ended && (!plan_samples_command(run->plan) || run->command->state == COMMAND_RUNNING);
  if (is_cut_short && !read_time(run, &run->entry.ended, error)) return false;
  if (run->plan->delay && !run->entry.began) run->entry.began = run->entry.ended;
  if (!end_perf(run, &status, error) || !sampler_read_log(run, &log, error)) return false;
  perf_note_warnings(buffer_span(&log), &run->entry.notes);
  bool signalled = status == ENDED_BY_SIGINT || status == ENDED_BY_SIGTERM;
  NOTE(&run->entry.notes, source_signalled, signalled,
       "perf was ended by a signal, so the end of the run may be missing");
  return status == 0 || signalled || perf_explain_failure(run, buffer_span(&log), status, error);
}

static bool fetch(struct source_run *run, struct error *error) {
  AUTO_BUFFER names = {0};
  return sampler_call(run, WORDS("sampler_list_all", run->work), &names, error) &&
         perf_store_files(run, buffer_span(&names), error) && sampler_store_log(run, error) &&
         perf_finish_storing(run, error);
}

static void free_state(void *opaque) {
  struct perf_state *state = opaque;
  strings_free(&state->symbols_tried);
  strings_free(&state->quiet_chunks);
}

extern const struct source simpleperf_source;

const struct source perf_source = {
    .name = "perf",
    .description = "samples of stacks, from Linux perf or Android's simpleperf",
    .options = &sampling_options,
    .on_android = &simpleperf_source,
    .state_size = sizeof(struct perf_state),
    .free_state = free_state,
    .check_plan = sampling_check_plan,
    .check = check,
    .prepare = prepare,
    .environment = perf_runtime_environment,
    .start = start,
    .open_window = open_window,
    .poll = poll_perf,
    .stop = stop,
    .fetch = fetch,
};
