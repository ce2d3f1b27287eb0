// The source that records PJRT plugins, by preloading libsonde-probe into the command.
#include "abi/preload.h"
#include "base/files.h"
#include "base/units.h"
#include "record/source.h"

#define PROBE_NAME "libsonde-probe.so.1"
#define COLLECT_TIMEOUT (600 * SECOND)

extern const char embedded_pjrt_sh[];

static const struct pjrt_settings {
  text_list pairs; // KEY=VALUE
} defaults;

static const struct option own_options[] = {
    {"pjrt-option", 0, "KEY=VALUE",
     "host_level, device_level, or an advanced key of the plugin; may be repeated",
     BIND(struct pjrt_settings, pairs)}};
static const struct option_group pjrt_options = OWN_OPTION_GROUP("PJRT plugins", own_options, defaults);

static const text_list *plugin_options(const struct record_plan *plan) {
  return &((const struct pjrt_settings *)settings_of(&plan->settings, &pjrt_options))->pairs;
}

static bool check_plugin_option(const char *option, struct error *error) {
  struct span value = span_of(option), key = span_take_until(&value, '=');
  int64_t level, highest = span_is(key, "host_level") ? 3 : span_is(key, "device_level") ? 1 : 0;
  if (!key.size || !strchr(option, '=') || strchr(option, '\n'))
    return FAIL(error, "--pjrt-option: \"%s\" is not KEY=VALUE", option);
  return !highest || (span_to_int(value, &level) && level >= 0 && level <= highest) ||
         FAIL(error, "--pjrt-option: %.*s goes from 0 to %d", SPAN_FORMAT(key), (int)highest);
}

static bool check_plan(const struct record_plan *plan, struct error *error) {
  size_t size = 0;
  ARRAY_EACH (option, *plugin_options(plan)) {
    if (!check_plugin_option(*option, error)) return false;
    size += strlen(*option) + 1;
  }
  return size <= PRELOAD_OPTIONS_LIMIT ||
         FAIL(error, "--pjrt-option: the probe takes up to %d bytes of them in all", PRELOAD_OPTIONS_LIMIT);
}

static bool call(struct source_run *run, const char *const *words, buffer *output, struct error *error) {
  return device_call(run->device, embedded_pjrt_sh, words, output, error);
}

// Beside the program, as in a build folder, or where an installation puts libraries.
static char *find_own_probe(void) {
  static const char *const places[] = {".", SONDE_LIBRARIES_FROM_PROGRAM};
  AUTO_FREE char *program = realpath("/proc/self/exe", NULL), *folder = path_folder(program ? program : "");
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    char *path = memory_format("%s/%s/" PROBE_NAME, folder, places[i]);
    if (path_is_file(path)) return path;
    free(path);
  }
  return NULL;
}

// This machine's probe is sent along. If the device cannot load that, it may have its own installed.
static bool choose_probe(struct source_run *run, char **probe, struct error *error) {
  AUTO_FREE char *own = find_own_probe(), *sent = path_join(run->work, PROBE_NAME);
  struct error cause;
  error_set(&cause, "there is none beside this program");
  if (!call(run, WORDS("mkdir", "-p", run->work), NULL, error) ||
      (own && !device_upload(run->device, own, sent, error)))
    return false;
  if (own && call(run, WORDS("pjrt_check", run->work, sent), NULL, &cause))
    *probe = memory_copy_text(sent);
  else if (call(run, WORDS("pjrt_check", run->work, PROBE_NAME), NULL, error))
    *probe = memory_copy_text(PROBE_NAME);
  if (*probe || device_is_lost(run->device)) return *probe != NULL;
  error_set(error, "the target cannot load Sonde's probe (%s)", cause.message);
  return FAIL_FIX(error,
                  "build Sonde for the target (%s, glibc 2.34 or later) and install its " PROBE_NAME
                  " there, where ldconfig finds it. "
                  "If the run's folder is mounted noexec or has a space in its path, set SONDE_RUN_ROOT",
                  run->device->architecture);
}

static bool prepare(struct source_run *run, struct error *error) {
  if (run->plan->command) return true;
  error_set(error,
            "a PJRT plugin can be recorded only from inside its process, so --with pjrt needs a command");
  return FAIL_FIX(error, "give the command after --");
}

// The program's own preloads stay first. AddressSanitizer's check of that order would refuse even so.
static bool environment(struct source_run *run, text_list *settings, struct error *error) {
  AUTO_FREE char *probe = NULL;
  AUTO_BUFFER inherited = {0}, options = {0};
  if (!choose_probe(run, &probe, error) || !call(run, WORDS("pjrt_inherited"), &inherited, error))
    return false;
  struct span lines = buffer_span(&inherited), preloads = span_take_until(&lines, '\n'),
              sanitizer = span_take_until(&lines, '\n');
  ARRAY_EACH (option, *plugin_options(run->plan)) buffer_format(&options, "%s\n", *option);
  ARRAY_PUSH(*settings,
             memory_format("LD_PRELOAD=%.*s%s%s", SPAN_FORMAT(preloads), preloads.size ? ":" : "", probe));
  ARRAY_PUSH(*settings, memory_format("ASAN_OPTIONS=%.*s%sverify_asan_link_order=0", SPAN_FORMAT(sanitizer),
                                      sanitizer.size ? ":" : ""));
  ARRAY_PUSH(*settings, memory_format(PRELOAD_FOLDER_VARIABLE "=%s", run->work));
  ARRAY_PUSH(*settings, memory_format(PRELOAD_OPTIONS_VARIABLE "=%s", buffer_text(&options)));
  return true;
}

static bool open_window(struct source_run *run, struct error *error) {
  return call(run, WORDS("pjrt_tell", run->work, PRELOAD_BEGIN), NULL, error);
}

static bool start(struct source_run *run, struct error *error) {
  return run->plan->delay || open_window(run, error);
}

// One plugin in one process.
struct outcome {
  struct span name, state, plugin, message;
  bool alive;
};

static bool take_outcome(struct span *lines, struct outcome *outcome) {
  if (!lines->size) return false;
  struct span line = span_take_until(lines, '\n');
  outcome->name = span_take_until(&line, '\t');
  outcome->alive = span_is(span_take_until(&line, '\t'), "alive");
  outcome->state = span_take_until(&line, '\t');
  outcome->plugin = span_take_until(&line, '\t');
  outcome->message = span_trim(line);
  return true;
}

static bool is_collecting(struct span lines) {
  struct outcome outcome;
  for (span_take_until(&lines, '\n'); take_outcome(&lines, &outcome);)
    if (outcome.alive && span_is(outcome.state, STATE_RECORDING)) return true;
  return false;
}

static enum note_code explain_loss(const struct outcome *outcome, struct error *why) {
  if (span_is(outcome->state, STATE_UNSUPPORTED)) {
    error_set(why, "the plugin %.*s has no profiler", SPAN_FORMAT(outcome->plugin));
    error_set_fix(why, "use a release of the plugin that has PJRT's profiler extension");
    return NOTE_pjrt_no_profiler;
  }
  if (span_is(outcome->state, STATE_UNINITIALIZED)) {
    error_set(why, "process %.*s loaded %.*s, but its profiler could not start: %.*s",
              SPAN_FORMAT(outcome->name), SPAN_FORMAT(outcome->plugin), SPAN_FORMAT(outcome->message));
    error_set_fix(why, "check that the program sets this plugin up before the recording ends; JAX does so at "
                       "its first use of a device, unless JAX_PLATFORMS leaves the plugin out");
    return NOTE_pjrt_uninitialized;
  }
  if (span_is(outcome->state, STATE_RECORDING)) {
    error_set(why, "process %.*s %s before its capture was collected", SPAN_FORMAT(outcome->name),
              outcome->alive ? "stopped answering" : "died");
    error_set_fix(
        why,
        "a crash, SIGKILL, _exit or exec leaves no chance to collect; end the window sooner with --duration");
    return NOTE_pjrt_died;
  }
  if (span_is(outcome->state, STATE_WAITING) || span_is(outcome->state, STATE_MISSED)) {
    error_set(why, "process %.*s had its plugin ready only outside the window", SPAN_FORMAT(outcome->name));
    error_set_fix(why, "shorten --delay, or lengthen --duration");
    return NOTE_pjrt_outside_window;
  }
  bool empty = span_is(outcome->state, STATE_EMPTY);
  error_set(why, "%.*s in process %.*s: %.*s", SPAN_FORMAT(outcome->plugin), SPAN_FORMAT(outcome->name),
            SPAN_FORMAT(outcome->message));
  if (empty) error_set_fix(why, "check that the program uses this plugin while the window is open");
  return empty ? NOTE_pjrt_empty : NOTE_pjrt_failed;
}

static bool store_capture(struct source_run *run, const struct outcome *outcome, struct error *error) {
  AUTO_FREE char *name = memory_format("%.*s.xplane.pb", SPAN_FORMAT(outcome->name));
  bool lacks_device = span_is(outcome->message, PRELOAD_NO_DEVICE);
  NOTE(&run->entry.notes, pjrt_no_device, lacks_device,
       "the capture of process %.*s has only the host's events: no device worked in the window, or %.*s "
       "could not trace it",
       SPAN_FORMAT(outcome->name), SPAN_FORMAT(outcome->plugin));
  NOTE(&run->entry.notes, pjrt_failed, outcome->message.size > 0 && !lacks_device,
       "the capture of process %.*s may be incomplete: %.*s", SPAN_FORMAT(outcome->name),
       SPAN_FORMAT(outcome->message));
  return source_run_store(run, run->work, name, true, error);
}

static bool fail_for_no_plugin(bool probe_was_loaded, struct error *error) {
  if (probe_was_loaded) {
    error_set(error, "the command loaded no PJRT plugin");
    return FAIL_FIX(error, "check that it runs on the accelerator: JAX's CPU backend is built in, and is no "
                           "plugin; --with jax records that");
  }
  error_set(error, "the command did not load Sonde's probe");
  return FAIL_FIX(error,
                  "a static or setuid program ignores LD_PRELOAD; call libsonde-probe's API from it instead");
}

// An empty capture is never a success. While one process has a capture, the others' losses are warnings.
// Programs load plugins that they do not use, so any other loss is the better explanation.
static bool check_any_saved(struct span lines, struct error *error) {
  fail_for_no_plugin(span_is(span_take_until(&lines, '\n'), "present"), error);
  bool explained = false;
  for (struct outcome outcome; take_outcome(&lines, &outcome); explained = true) {
    if (span_is(outcome.state, STATE_SAVED)) return true;
    if (!explained || !span_is(outcome.state, STATE_UNINITIALIZED)) explain_loss(&outcome, error);
  }
  return false;
}

// The command is not signalled before every process has had the time to save its capture.
static bool stop(struct source_run *run, struct error *error) {
  AUTO_BUFFER listing = {0};
  if (!call(run, WORDS("pjrt_tell", run->work, PRELOAD_END), NULL, error)) return false;
  for (int64_t deadline = time_now(CLOCK_MONOTONIC) + COLLECT_TIMEOUT;
       call(run, WORDS("pjrt_list", run->work), &listing, error);) {
    if (!is_collecting(buffer_span(&listing)) || time_now(CLOCK_MONOTONIC) > deadline)
      return check_any_saved(buffer_span(&listing), error);
    time_sleep(20 * MILLISECOND);
  }
  return false;
}

static bool fetch(struct source_run *run, struct error *error) {
  AUTO_BUFFER listing = {0};
  if (!call(run, WORDS("pjrt_list", run->work), &listing, error)) return false;
  struct span lines = buffer_span(&listing);
  span_take_until(&lines, '\n');
  for (struct outcome outcome; take_outcome(&lines, &outcome);) {
    struct error why;
    bool saved = span_is(outcome.state, STATE_SAVED);
    if (saved && !store_capture(run, &outcome, error)) return false;
    if (saved) continue;
    enum note_code code = explain_loss(&outcome, &why);
    notes_add(&run->entry.notes, code, 1, "%s", why.message);
  }
  return true;
}

const struct source pjrt_source = {
    .name = "pjrt",
    .description = "device traces from a PJRT plugin for TPU, CUDA or ROCm, as under JAX",
    .options = &pjrt_options,
    .check_plan = check_plan,
    .prepare = prepare,
    .environment = environment,
    .start = start,
    .open_window = open_window,
    .stop = stop,
    .fetch = fetch,
};
