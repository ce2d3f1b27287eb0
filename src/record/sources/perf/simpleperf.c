// The source that drives Android's simpleperf in perf's place. simpleperf.sh is its half on the phone.
#include <inttypes.h>

#include "record/sources/perf/options.h"
#include "record/sources/perf/sampler.h"
#include "record/sources/perf/simpleperf.h"

extern const char embedded_perf_check_sh[];

enum {
  FIRST_API_WITH_META_INFO = 31,
  DEFAULT_STACK_SIZE = 65528, // the largest, which it refuses to be told
};

// What can be given up when the phone refuses it. Their combinations are tried in numerical order, since some
// phones say that an event is not supported when they only forbid counting it in the kernel.
enum concession { NO_KERNEL = 1, NO_CYCLES = 2, ALL_CONCESSIONS = NO_KERNEL | NO_CYCLES };

// `path` may be NULL.
static bool find_simpleperf(struct source_run *run, buffer *path, struct error *error) {
  return sampler_call(run, WORDS("simpleperf_find"), path, error) ||
         (!device_is_lost(run->device) &&
          FAIL_FIX(error, "use a phone whose system has /system/bin/simpleperf, as Android 9 and later do"));
}

static bool check(struct device *device, findings *list, struct error *error) {
  AUTO_BUFFER path = {0};
  if (!find_simpleperf(&(struct source_run){.device = device}, &path, error))
    return findings_add_failure(list, device, "simpleperf", error);
  findings_add(list, "simpleperf", span_copy(span_trim(buffer_span(&path))), NULL);
  return findings_ask(list, device, embedded_perf_check_sh, WORDS("simpleperf_check"), error);
}

// simpleperf itself would wait for the application for ever.
static bool check_app(struct source_run *run, const char *app, struct error *error) {
  AUTO_BUFFER output = {0};
  if (span_is_word(span_of(app), ".") &&
      !sampler_call(run, WORDS("simpleperf_app_state", app), &output, error))
    return false;
  struct span state = span_trim(buffer_span(&output));
  if (span_is(state, "running")) return true;
  if (span_is(state, "stopped")) {
    error_set(error, "%s is not running", app);
    return FAIL_FIX(error, "start it first, by hand or with `adb shell monkey -p %s 1`", app);
  }
  error_set(error, "no package named \"%s\" is installed", app);
  return FAIL_FIX(error, "`adb shell pm list packages` shows those that are");
}

static bool prepare(struct source_run *run, struct error *error) {
  if (run->plan->rotate) {
    error_set(error, "--rotate does not work on Android, where simpleperf writes one file");
    return FAIL_FIX(error, "leave it out, or make several recordings with --duration");
  }
  const struct sampling *sampling = sampling_of(run->plan);
  if (sampling->python || sampling->node || sampling->waits == WAITS_WITH_STACKS ||
      sampling->waits == WAITS_TIMED) {
    error_set(error, "--waits, --python and --node need Linux perf, and Android has simpleperf");
    return FAIL_FIX(error, "leave them out");
  }
  return find_simpleperf(run, NULL, error) && source_run_check_pids(run, "adb shell pidof", error) &&
         (!run->plan->app || check_app(run, run->plan->app, error));
}

// Takes over `value`.
static void add_option(text_list *words, const char *name, char *value) {
  text_list_add(words, name);
  ARRAY_PUSH(*words, value);
}

// `list` is as perf takes it, "cycles:u,instructions".
static void add_events(text_list *words, struct span list, unsigned concessions) {
  while (list.size) {
    struct span event = span_take_until(&list, ','), rest = event, name = span_take_until(&rest, ':');
    rest = span_after(event, name.size);
    if (span_is(name, "cycles") || span_is(name, "cpu-cycles"))
      name = concessions & NO_CYCLES ? SPAN("cpu-clock") : SPAN("cpu-cycles");
    if (!rest.size && concessions & NO_KERNEL) rest = SPAN(":u");
    add_option(words, "-e", memory_format("%.*s%.*s", SPAN_FORMAT(name), SPAN_FORMAT(rest)));
  }
}

static void add_subject(text_list *words, const struct source_run *run) {
  if (run->plan->all_cpus)
    text_list_add(words, "-a");
  else if (run->plan->app)
    add_option(words, "--app", memory_copy_text(run->plan->app));
  else
    add_option(words, "-p", source_run_pids(run));
}

static void build_command(text_list *words, const struct source_run *run, struct clock_point tie,
                          unsigned concessions) {
  static const char *const fixed[] = {"simpleperf",           "record", "-o", SAMPLER_DATA,
                                      "--start_profiling_fd", "3"};
  const struct record_plan *plan = run->plan;
  text_list_free(words);
  for (size_t i = 0; i < COUNT_OF(fixed); i++) text_list_add(words, fixed[i]);
  if (tie.wall)
    add_option(words, "--add-meta-info",
               memory_format("sonde_clock=%" PRId64 ",%" PRId64, tie.time, tie.wall));
  if (!sampling_of(plan)->events.count) add_events(words, SPAN("cycles"), concessions);
  ARRAY_EACH (event, sampling_of(plan)->events) add_events(words, span_of(*event), concessions);
  // simpleperf unwinds on the phone, and keeps no copies.
  enum call_graph call_graph = sampling_of(plan)->call_graph;
  int64_t frequency = sampling_of(plan)->frequency;
  if (call_graph == CALL_GRAPH_AUTO && !frequency && !sampling_has_tracepoint(sampling_of(plan)))
    frequency = AUTO_FREQUENCY;
  if (call_graph == CALL_GRAPH_AUTO)
    call_graph = plan->all_cpus ? CALL_GRAPH_FRAME_POINTERS : CALL_GRAPH_DWARF;
  if (frequency) add_option(words, "-f", memory_format("%" PRId64, frequency));
  int64_t stack_size =
      (sampling_of(plan)->stack_size + 7) / 8 * 8; // perf rounds it up too, and simpleperf does not
  if (stack_size && stack_size < DEFAULT_STACK_SIZE)
    add_option(words, "--call-graph", memory_format("dwarf,%" PRId64, stack_size));
  else if (call_graph != CALL_GRAPH_NONE)
    add_option(words, "--call-graph", memory_copy_text(call_graph == CALL_GRAPH_DWARF ? "dwarf" : "fp"));
  add_subject(words, run);
}

static bool concession_may_help(struct span log) {
  return span_contains(log, "Can't record kernel samples") ||
         span_contains(log, "is not supported on the device");
}

static void note_concessions(struct source_run *run, unsigned concessions) {
  if (concessions & NO_CYCLES)
    sampler_note_fallback(run, "cpu-clock", sampling_of(run->plan)->events.count > 0);
  NOTE(&run->entry.notes, kernel_not_sampled, (concessions & NO_KERNEL) != 0,
       "time in the kernel was not sampled. To allow it: adb root");
}

static bool read_version(struct source_run *run, int64_t *api_level, struct error *error) {
  AUTO_BUFFER output = {0};
  if (!sampler_call(run, WORDS("simpleperf_version"), &output, error)) return false;
  struct span lines = buffer_span(&output);
  run->entry.version = span_copy(span_trim(span_take_until(&lines, '\n')));
  if (!span_to_int(span_trim(lines), api_level)) *api_level = 0;
  return true;
}

static bool tie_clock(struct source_run *run, struct clock_point *tie, struct error *error) {
  int64_t api_level;
  if (!read_version(run, &api_level, error) ||
      (api_level >= FIRST_API_WITH_META_INFO && !simpleperf_measure_clock(run, tie, error)))
    return false;
  NOTE(&run->entry.notes, wall_time_unknown, !tie->wall,
       "the samples are not tied to wall time, so they do not line up with other inputs");
  return true;
}

static bool launch(struct source_run *run, struct clock_point tie, struct error *error) {
  AUTO_BUFFER log = {0};
  for (unsigned concessions = 0;; concessions++) {
    AUTO_FREE char *attempt = memory_format("attempt%u", concessions);
    int state;
    build_command(&run->entry.command, run, tie, concessions);
    if (!sampler_launch(run, attempt, &run->entry.command, error) || !sampler_await_start(run, &state, error))
      return false;
    // Status 0 is a whole recording of a process that ended straight away.
    if (state <= 0) {
      note_concessions(run, concessions);
      return true;
    }
    if (!sampler_read_log(run, &log, error)) return false;
    if (concessions == ALL_CONCESSIONS || !concession_may_help(buffer_span(&log)))
      return simpleperf_explain_failure(run, buffer_span(&log), state, error);
  }
}

static bool start(struct source_run *run, struct error *error) {
  if (!sampler_call(run, WORDS("simpleperf_watch", run->device->folder), NULL, error))
    return span_contains(span_of(error->message), " is held by ") &&
           FAIL_FIX(error, "wait for that recording to end; if it is dead, run sonde restore");
  struct clock_point tie = {0};
  return tie_clock(run, &tie, error) && launch(run, tie, error) &&
         sampler_call(run, WORDS("simpleperf_settle", run->device->folder), NULL, error);
}

static bool poll_simpleperf(struct source_run *run, bool *ended, struct error *error) {
  int state;
  if (!sampler_read_state(run, &state, NULL, error)) return false;
  *ended = state >= 0;
  return true;
}

static bool stop(struct source_run *run, struct error *error) {
  AUTO_BUFFER log = {0};
  int status;
  if (!sampler_end(run, &status, error) || !sampler_read_log(run, &log, error)) return false;
  simpleperf_note_losses(buffer_span(&log), &run->entry.notes);
  return status == 0 || simpleperf_explain_failure(run, buffer_span(&log), status, error);
}

// The file holds its own symbols.
static bool fetch(struct source_run *run, struct error *error) {
  AUTO_BUFFER names = {0};
  return sampler_call(run, WORDS("sampler_list_all", run->work), &names, error) &&
         (!names.count || source_run_store(run, run->work, SAMPLER_DATA, true, error)) &&
         sampler_store_log(run, error);
}

const struct source simpleperf_source = {
    .name = "perf",
    .check = check,
    .prepare = prepare,
    .start = start,
    .poll = poll_simpleperf,
    .stop = stop,
    .fetch = fetch,
};
