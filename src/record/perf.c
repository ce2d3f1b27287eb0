// The source that drives Linux perf. perf.sh is its half on the device.
#include <inttypes.h>

#include "base/files.h"

#include "base/units.h"

#include "record/interrupt.h"
#include "record/perf_fetch.h"
#include "record/perf_messages.h"

#define DATA_NAME "perf.data"
#define START_TIMEOUT (120 * SECOND)
#define POLL_INTERVAL (10 * MILLISECOND)

extern const char embedded_perf_sh[], embedded_perf_check_sh[];

// A state is one of these, or the status with which perf ended.
enum { STARTING = -2, RECORDING = -1, ENDED_BY_SIGINT = 130, ENDED_BY_SIGTERM = 143 };

// What can be given up when the kernel refuses it.
enum concession {
  NO_BUILD_IDS_IN_MAPS = 1, // before Linux 5.12. perf then looks them up when it ends
  NO_KERNEL_CALLERS = 2,    // some kernels refuse these to a user even when the kernel is not sampled
};

static bool call(struct source_run *run, const char *const *words, buffer *output, struct error *error) {
  return device_call(run->device, embedded_perf_sh, words, output, error);
}

static bool check_version(struct source_run *run, struct error *error) {
  AUTO_BUFFER output = {0};
  if (!call(run, WORDS("perf_version"), &output, error))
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

static bool prepare(struct source_run *run, struct error *error) {
  if (run->plan->app) {
    error_set(error, "--app names an Android application, and this target is not Android");
    return FAIL_FIX(error, "give --pid, or --on adb://");
  }
  return check_version(run, error) && source_run_check_pids(run, "pgrep", error);
}

static void add_subject(text_list *words, const struct source_run *run) {
  if (run->plan->all_cpus) {
    text_list_add(words, "--all-cpus");
    return;
  }
  AUTO_FREE char *pids = source_run_pids(run);
  ARRAY_PUSH(*words, memory_format("--pid=%s", pids));
}

static void build_command(text_list *words, const struct source_run *run, unsigned concessions) {
  static const char *const fixed[] = {"perf",
                                      "record",
                                      "--control=fifo:current/ctl,current/ack",
                                      ("--output=" DATA_NAME),
                                      "--no-buildid-cache",
                                      "--no-bpf-event",
                                      "--clockid=mono"};
  const struct record_plan *plan = run->plan;
  text_list_free(words);
  for (size_t i = 0; i < COUNT_OF(fixed); i++) text_list_add(words, fixed[i]);
  // ~/.perfconfig can ask for build ids in maps, or for none. Looking them up would stall each rotation.
  text_list_add(words, concessions & NO_BUILD_IDS_IN_MAPS ? "--no-buildid-mmap" : "--buildid-mmap");
  if (concessions & NO_BUILD_IDS_IN_MAPS && !plan->rotate) text_list_add(words, "--no-no-buildid");
  if (concessions & NO_KERNEL_CALLERS) text_list_add(words, "--user-callchains");
  ARRAY_EACH (event, plan->events) ARRAY_PUSH(*words, memory_format("--event=%s", *event));
  if (plan->rotate) ARRAY_PUSH(*words, memory_format("--switch-output=%" PRId64 "s", plan->rotate / SECOND));
  if (plan->delay) text_list_add(words, "--delay=-1");
  if (plan->frequency) ARRAY_PUSH(*words, memory_format("--freq=%" PRId64, plan->frequency));
  if (plan->stack_size)
    ARRAY_PUSH(*words, memory_format("--call-graph=dwarf,%" PRId64, plan->stack_size));
  else if (plan->call_graph != CALL_GRAPH_NONE)
    text_list_add(words, plan->call_graph == CALL_GRAPH_DWARF ? "--call-graph=dwarf" : "--call-graph=fp");
  add_subject(words, run);
}

// `chunks`, if given, receives the names of those that are finished.
static bool read_state_and_chunks(struct source_run *run, int *state, buffer *chunks, struct error *error) {
  AUTO_BUFFER output = {0};
  if (!call(run, WORDS("perf_state", run->work), &output, error)) return false;
  struct span lines = buffer_span(&output), word = span_take_until(&lines, '\n');
  int64_t status;
  *state = span_to_int(word, &status) ? (int)status : span_is(word, "recording") ? RECORDING : STARTING;
  if (chunks) buffer_add(chunks, lines);
  return true;
}

static bool read_state(struct source_run *run, int *state, struct error *error) {
  return read_state_and_chunks(run, state, NULL, error);
}

static bool read_log(struct source_run *run, buffer *log, struct error *error) {
  AUTO_FREE char *path = path_join(run->work, "current/log");
  return call(run, WORDS("cat", path), log, error);
}

static bool await_end(struct source_run *run, int64_t timeout, int *state, struct error *error) {
  for (int64_t deadline = time_now(CLOCK_MONOTONIC) + timeout; read_state(run, state, error);) {
    if (*state >= 0 || time_now(CLOCK_MONOTONIC) > deadline) return true;
    time_sleep(POLL_INTERVAL);
  }
  return false;
}

// perf still finishes its file after SIGTERM, which takes long when it must search it for build ids.
static bool end_perf(struct source_run *run, int *state, struct error *error) {
  const int64_t patience = 30 * SECOND;
  const struct {
    const char *signal;
    int64_t wait;
  } steps[] = {{"TERM", 20 * patience}, {"KILL", 10 * SECOND}};
  if (!call(run, WORDS("perf_control", run->work, "stop"), NULL, error) ||
      !await_end(run, patience, state, error))
    return false;
  for (size_t i = 0; i < COUNT_OF(steps) && *state < 0; i++)
    if (!call(run, WORDS("perf_signal", run->work, steps[i].signal), NULL, error) ||
        !await_end(run, steps[i].wait, state, error))
      return false;
  return *state >= 0 || FAIL(error, "perf does not end, even after SIGKILL");
}

static bool await_start(struct source_run *run, int *state, struct error *error) {
  for (int64_t deadline = time_now(CLOCK_MONOTONIC) + START_TIMEOUT; read_state(run, state, error);) {
    if (*state != STARTING) return true;
    if (interrupt_arrived()) return FAIL(error, "interrupted before the recording began");
    if (time_now(CLOCK_MONOTONIC) > deadline)
      return FAIL(error, "perf did not begin to record within %s", format_duration(START_TIMEOUT).text);
    time_sleep(POLL_INTERVAL);
  }
  return false;
}

// Succeeds once perf is recording or has ended.
static bool launch(struct source_run *run, unsigned concessions, int *state, buffer *log,
                   struct error *error) {
  build_command(&run->entry.command, run, concessions);
  AUTO_FREE char *attempt = memory_format("attempt%u", concessions);
  if (!device_call_with(
          run->device, embedded_perf_sh, WORDS("perf_start", run->device->folder, run->work, attempt),
          run->entry.command.items, run->entry.command.count, DEVICE_CALL_TIMEOUT, NULL, error)) {
    if (!perf_explain_full_disk(run, SPAN(""), error)) error_set_subject(error, "cannot start perf");
    return false;
  }
  return await_start(run, state, error) && (*state == RECORDING || read_log(run, log, error));
}

static unsigned concession_for(const struct record_plan *plan, struct span log) {
  if (span_contains(log, "build id in mmap")) return NO_BUILD_IDS_IN_MAPS;
  return span_contains(log, "perf_event_paranoid") && plan->call_graph != CALL_GRAPH_NONE ? NO_KERNEL_CALLERS
                                                                                          : 0;
}

// perf sets the alarm for its first chunk as it starts, ignores one that rings before it is recording, and
// sets the next only when it closes a chunk. After a slow start it would never close one.
static bool ensure_rotation(struct source_run *run, int64_t launched, struct error *error) {
  return !run->plan->rotate || time_now(CLOCK_MONOTONIC) - launched < run->plan->rotate / SECOND * SECOND ||
         call(run, WORDS("perf_signal", run->work, "ALRM"), NULL, error);
}

static bool start(struct source_run *run, struct error *error) {
  AUTO_BUFFER log = {0};
  int state;
  unsigned concessions = 0, tried;
  int64_t launched = time_now(CLOCK_MONOTONIC);
  do {
    tried = concessions;
    if (!launch(run, concessions, &state, &log, error)) return false;
    if (state > 0) concessions |= concession_for(run->plan, buffer_span(&log));
  } while (concessions != tried);
  if (state == RECORDING) return ensure_rotation(run, launched, error);
  // Status 0 is a whole recording of a process that ended straight away.
  return state == 0 || perf_explain_failure(run, buffer_span(&log), state, error);
}

static bool open_window(struct source_run *run, struct error *error) {
  return call(run, WORDS("perf_control", run->work, "enable"), NULL, error);
}

static bool poll_perf(struct source_run *run, bool *ended, struct error *error) {
  AUTO_BUFFER chunks = {0};
  int state;
  if (!read_state_and_chunks(run, &state, &chunks, error)) return false;
  *ended = state >= 0;
  return perf_store_files(run, buffer_span(&chunks), error);
}

static bool stop(struct source_run *run, struct error *error) {
  AUTO_BUFFER log = {0};
  int status;
  if (!end_perf(run, &status, error) || !read_log(run, &log, error)) return false;
  perf_note_warnings(buffer_span(&log), &run->entry.notes);
  bool signalled = status == ENDED_BY_SIGINT || status == ENDED_BY_SIGTERM;
  NOTE_WARNING(&run->entry.notes, "source_signalled", signalled,
               "perf was ended by a signal, so the end of the run may be missing");
  return status == 0 || signalled || perf_explain_failure(run, buffer_span(&log), status, error);
}

// Chunks of a whole machine each describe every process. Other chunks know of children only through earlier
// ones.
static bool fetch(struct source_run *run, struct error *error) {
  AUTO_BUFFER names = {0};
  AUTO_FREE char *log = path_join(run->work, "current/log"), *stored_log = path_join(run->logs, "perf.log");
  if (!call(run, WORDS("perf_list_all", run->work), &names, error)) {
    run->device->keep_folder = !device_is_lost(run->device);
    return false;
  }
  return perf_store_files(run, buffer_span(&names), error) &&
         device_download(run->device, log, stored_log, error) != DOWNLOAD_FAILED &&
         (text_list_contains(&run->entry.command, "--all-cpus") || perf_store_all_symbols(run, error));
}

const struct source perf_source = {
    .name = "perf",
    .description = "samples of stacks, from Linux perf or Android's simpleperf",
    .on_android = &simpleperf_source,
    .check = check,
    .prepare = prepare,
    .start = start,
    .open_window = open_window,
    .poll = poll_perf,
    .stop = stop,
    .fetch = fetch,
};
