// sonde record
#include "record/record.h"

#include "cli/command.h"
#include "cli/messages.h"
#include "record/source.h"

enum { LARGEST_STACK_COPY = 65528 }; // the kernel's limit

static const struct option recording_options[] = {
    {"output", 'o', "DIR", "the capture folder, which must not exist (default: sonde-DATE-TIME)"},
    {"on", 0, "TARGET", "where to record (default: local)"},
    {"with", 0, "SOURCE,...", "the profilers to drive (default: perf)"},
    {"duration", 0, "T", "end the recording after this long, such as 10s"},
    {"keep-running", 0, NULL, "leave COMMAND running when the recording ends before it"},
    {"quiet", 'q', NULL, "print only warnings and errors, and no summary"},
};

static const struct option sampling_options[] = {
    {"pid", 'p', "PID,...", "sample these running processes in place of COMMAND"},
    {"all-cpus", 'a', NULL, "sample everything that runs"},
    {"event", 'e', "EVENT", "what to sample, as in `perf list`; may be repeated (default: cycles)"},
    {"frequency", 'F', "HZ", "samples per second (default: 4000)"},
    {"call-graph", 0, "HOW", "fp (default), dwarf, dwarf,BYTES or none"},
};

static const struct option_group recording_group = OPTION_GROUP("Recording", recording_options),
                                 sampling_group = OPTION_GROUP("Sampling", sampling_options);

static bool read_target(const struct arguments *arguments, struct record_plan *plan, struct error *error) {
  text_list given = {0}, forms = {0};
  arguments_values(arguments, "on", false, &given);
  for (size_t i = 0; i < transport_count; i++) text_list_add(&forms, transports[i]->form);
  plan->address = given.count ? arguments_value(arguments, "on") : local_transport.form;
  bool ok = (given.count <= 1 || FAIL(error, "--on can be given only once")) &&
            (transport_for(plan->address) || fail_unknown(error, "target", plan->address, &forms));
  text_list_free(&given);
  text_list_free(&forms);
  return ok;
}

static bool read_sources(const struct arguments *arguments, struct record_plan *plan, struct error *error) {
  text_list given = {0}, names = {0};
  arguments_values(arguments, "with", true, &given);
  if (!given.count) text_list_add(&given, sources[0]->name);
  for (size_t i = 0; i < source_count; i++) {
    text_list_add(&names, sources[i]->name);
    if (text_list_contains(&given, sources[i]->name)) ARRAY_PUSH(plan->sources, sources[i]);
  }
  bool ok = true;
  ARRAY_EACH (name, given)
    ok = ok && (text_list_contains(&names, *name) || fail_unknown(error, "source", *name, &names));
  text_list_free(&given);
  text_list_free(&names);
  return ok;
}

static bool read_pids(const struct arguments *arguments, struct record_plan *plan, struct error *error) {
  text_list given = {0};
  arguments_values(arguments, "pid", true, &given);
  bool ok = given.count || !arguments_value(arguments, "pid") || FAIL(error, "--pid needs a process id");
  ARRAY_EACH (text, given) {
    int64_t pid;
    if (span_to_int(span_of(*text), &pid) && pid > 0 && pid <= INT32_MAX)
      ARRAY_PUSH(plan->pids, pid);
    else
      ok = FAIL(error, "--pid: \"%s\" is not a process id", *text);
  }
  text_list_free(&given);
  return ok;
}

static bool read_call_graph(const char *given, struct record_plan *plan, struct error *error) {
  struct span size = span_of(given);
  if (!given || span_is(size, "fp")) return true;
  plan->call_graph = span_is(size, "none") ? CALL_GRAPH_NONE : CALL_GRAPH_DWARF;
  if (span_is(size, "none") || span_is(size, "dwarf")) return true;
  if (span_take_prefix(&size, "dwarf,") && span_to_int(size, &plan->stack_size) && plan->stack_size > 0 &&
      plan->stack_size <= LARGEST_STACK_COPY)
    return true;
  error_set(error, "--call-graph: \"%s\" is not a way to record stacks", given);
  return FAIL_FIX(error, "give fp, dwarf, none, or dwarf,BYTES with up to %d bytes", LARGEST_STACK_COPY);
}

static bool check_plan(const struct arguments *arguments, const struct record_plan *plan,
                       struct error *error) {
  if (plan->all_cpus && plan->pids.count) return FAIL(error, "--pid and --all-cpus cannot be combined");
  if (arguments_value(arguments, "duration") && plan->duration <= 0)
    return FAIL(error, "--duration must be more than zero");
  if (plan->command || plan->all_cpus || plan->pids.count) return true;
  error_set(error, "there is nothing to record");
  return FAIL_FIX(error, "give a command after --, or --pid, or --all-cpus");
}

static void tell_nobody(const char *format, ...) { (void)format; }

static bool read_plan(const struct arguments *arguments, struct record_plan *plan, struct error *error) {
  *plan = (struct record_plan){.output = arguments_value(arguments, "output"),
                               .command = arguments->operands.count ? arguments->operands.items : NULL,
                               .keep_running = arguments_value(arguments, "keep-running"),
                               .all_cpus = arguments_value(arguments, "all-cpus"),
                               .tell = arguments_value(arguments, "quiet") ? tell_nobody : print_status};
  arguments_values(arguments, "event", false, &plan->events);
  return read_target(arguments, plan, error) && read_sources(arguments, plan, error) &&
         read_pids(arguments, plan, error) &&
         read_call_graph(arguments_value(arguments, "call-graph"), plan, error) &&
         arguments_int(arguments, "frequency", 1, INT32_MAX, &plan->frequency, error) &&
         arguments_duration(arguments, "duration", &plan->duration, error) &&
         check_plan(arguments, plan, error);
}

static int record_and_show(const struct record_plan *plan, bool quiet) {
  struct record_result result;
  struct error error;
  bool ok = record_run(plan, &result, &error);
  // The summary prints the capture's warnings itself. The recording stands even if it cannot be shown.
  if (ok && !quiet)
    report_print_summary(result.folder);
  else
    print_warnings(NULL, &result.notes);
  int status = ok ? result.status : print_error(EXIT_RECORDING_FAILED, &error);
  if (!ok && result.folder) print_status("what could be saved is in %s", result.folder);
  record_result_free(&result);
  return status;
}

static int run(const struct arguments *arguments) {
  struct record_plan plan;
  struct error error;
  int status = read_plan(arguments, &plan, &error)
                   ? record_and_show(&plan, arguments_value(arguments, "quiet"))
                   : print_error(EXIT_USAGE, &error);
  ARRAY_FREE(plan.sources);
  ARRAY_FREE(plan.pids);
  text_list_free(&plan.events);
  return status;
}

const struct command record_command = {
    .name = "record",
    .summary = "record a program, a running process or the whole machine",
    .operands = "[-- COMMAND...]",
    .examples = "sonde record -o run -- ./program\n"
                "sonde record --pid 1234 --duration 10s\n"
                "sonde record --all-cpus --call-graph dwarf -- make",
    .groups = {&recording_group, &sampling_group},
    .runs_program = true,
    .run = run,
};
