// The sources that drive a Python framework's own profiler, through a sitecustomize that PYTHONPATH leads to.
#include "base/units.h"
#include "record/sources/python/outcomes.h"

// A process that holds Python's lock does not hear that the window has closed. One that has heard needs
// about a second for each 25 MB of trace.
#define HEARING_PATIENCE (30 * SECOND)
#define SAVING_PATIENCE (600 * SECOND)

extern const char embedded_python_sh[], embedded_sitecustomize_py[], embedded_sonde_recorder_py[],
    embedded_sonde_torch_py[], embedded_sonde_jax_py[];

struct python_state {
  bool has_told; // that the command runs on
};

struct listing {
  buffer text;
  python_outcomes outcomes;
  bool is_present;
};

static void listing_free(struct listing *listing) {
  buffer_free(&listing->text);
  ARRAY_FREE(listing->outcomes);
}

static bool call(struct source_run *run, const char *const *words, buffer *output, struct error *error) {
  return device_call(run->device, embedded_python_sh, words, output, error);
}

static bool list(struct source_run *run, struct listing *listing, struct error *error) {
  listing_free(listing);
  if (!call(run, WORDS("python_list", run->work), &listing->text, error)) return false;
  struct span lines = buffer_span(&listing->text);
  listing->is_present = span_is(span_take_until(&lines, '\n'), "present");
  listing->outcomes = python_outcomes_parse(lines);
  return true;
}

static bool any_alive_in(const struct listing *listing, const char *state) {
  ARRAY_EACH (outcome, listing->outcomes)
    if (outcome->is_alive && python_outcome_is(outcome, state)) return true;
  return false;
}

static bool prepare(struct source_run *run, struct error *error) {
  if (run->plan->command) return true;
  error_set(error, "%s can be recorded only from inside its process, so it needs a command",
            run->source->name);
  return FAIL_FIX(error, "give the command after --");
}

static void put_first_in_path(text_list *settings, const char *work, const char *inherited) {
  static const char name[] = "PYTHONPATH=";
  char **setting = NULL;
  ARRAY_EACH (other, *settings)
    if (span_starts_with(span_of(*other), name)) setting = other;
  const char *rest = setting ? *setting + strlen(name) : inherited;
  char *joined = memory_format("%s%s/hook%s%s", name, work, *rest ? ":" : "", rest);
  if (setting) {
    free(*setting);
    *setting = joined;
  } else {
    ARRAY_PUSH(*settings, joined);
  }
}

static bool environment(struct source_run *run, text_list *settings, struct error *error) {
  AUTO_FREE char *options = python_settings_text(run->plan),
                 *module = memory_format("hook/sonde_%s.py", run->source->name);
  AUTO_BUFFER inherited = {0};
  if (!call(run,
            WORDS("python_install", run->work, "settings", options, "hook/framework", run->source->name,
                  "hook/sitecustomize.py", embedded_sitecustomize_py, "hook/sonde_recorder.py",
                  embedded_sonde_recorder_py, module,
                  run->source == &torch_source ? embedded_sonde_torch_py : embedded_sonde_jax_py),
            &inherited, error))
    return false;
  put_first_in_path(settings, run->work, buffer_text(&inherited));
  return true;
}

static bool open_window(struct source_run *run, struct error *error) {
  return call(run, WORDS("python_tell", run->work, "begin"), NULL, error);
}

static bool start(struct source_run *run, struct error *error) {
  return run->plan->delay || open_window(run, error);
}

static bool store_traces(struct source_run *run, const struct listing *listing, struct error *error) {
  ARRAY_EACH (outcome, listing->outcomes) {
    if (!python_outcome_is(outcome, "saved")) continue;
    AUTO_FREE char *name = span_copy(outcome->file);
    if (!run->entry.version) run->entry.version = span_copy(outcome->version);
    if (!source_run_store(run, run->work, name, true, error)) return false;
  }
  return true;
}

// Training can go on for days after its few steps, so each trace is stored as soon as it is whole.
static bool poll(struct source_run *run, bool *ended UNUSED, struct error *error) {
  struct python_state *state = run->state;
  AUTO(listing_free) struct listing listing = {0};
  if (!list(run, &listing, error) || !store_traces(run, &listing, error)) return false;
  if (state->has_told || !run->entry.version || !any_alive_in(&listing, "saved") ||
      any_alive_in(&listing, "recording") || any_alive_in(&listing, "saving"))
    return true;
  run->plan->tell("the trace of %s is in %s; the command runs on", run->source->name, run->folder);
  state->has_told = true;
  return true;
}

// The command is not signalled before every process has had the time to write its trace.
static bool stop(struct source_run *run, struct error *error) {
  AUTO(listing_free) struct listing listing = {0};
  if (!call(run, WORDS("python_tell", run->work, "end"), NULL, error)) return false;
  for (int64_t began = time_now(CLOCK_MONOTONIC); list(run, &listing, error); time_sleep(50 * MILLISECOND)) {
    int64_t patience = any_alive_in(&listing, "saving") ? SAVING_PATIENCE
                       : any_alive_in(&listing, "recording") || any_alive_in(&listing, "waiting")
                           ? HEARING_PATIENCE
                           : 0;
    if (time_now(CLOCK_MONOTONIC) - began >= patience)
      return python_outcomes_check(&listing.outcomes, listing.is_present, run, error);
  }
  return false;
}

static bool fetch(struct source_run *run, struct error *error) {
  AUTO(listing_free) struct listing listing = {0};
  if (!list(run, &listing, error) || !store_traces(run, &listing, error)) return false;
  // Without any trace, the error has said why.
  ARRAY_EACH (outcome, listing.outcomes)
    if (run->entry.version) python_outcome_note(outcome, run, &run->entry.notes);
  return true;
}

static bool check_torch(struct device *device, findings *found, struct error *error) {
  return device->is_android ||
         findings_ask(found, device, embedded_python_sh, WORDS("python_check", "torch"), error);
}

static bool check_jax(struct device *device, findings *found, struct error *error) {
  return device->is_android ||
         findings_ask(found, device, embedded_python_sh, WORDS("python_check", "jax"), error);
}

#define SHARED_MEMBERS                                                                                       \
  .state_size = sizeof(struct python_state), .options = &python_options, .check_plan = python_check_plan,    \
  .prepare = prepare, .environment = environment, .start = start, .open_window = open_window, .poll = poll,  \
  .stop = stop, .fetch = fetch

const struct source torch_source = {"torch",
                                    "a few steps of an unchanged PyTorch program, by its own profiler",
                                    .check = check_torch, SHARED_MEMBERS};
const struct source jax_source = {"jax", "a few seconds of an unchanged JAX program, by its own profiler",
                                  .check = check_jax, SHARED_MEMBERS};
