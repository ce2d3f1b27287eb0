// sonde record
#include "record/loop/record.h"

#include <signal.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/commands/detached.h"
#include "cli/commands/report.h"
#include "cli/options/choices.h"
#include "cli/options/targets.h"
#include "record/interrupt.h"
#include "record/source.h"
#include "write/messages.h"

struct request {
  struct record_plan plan;
  const char *output;
  text_list sources, pids;
  bool quiet, fail_on_leak;
};

static const struct option recording_options[] = {
    {"output", 'o', "DIR", "the capture folder, which must not exist (default: sonde-DATE-TIME)",
     BIND(struct request, output)},
    {"with", 0, "SOURCE,...", "the profilers to drive (default: perf)", BIND(struct request, sources),
     list_sources},
    {"pid", 'p', "PID,...", "sample these running processes in place of COMMAND", BIND(struct request, pids)},
    {"all-cpus", 'a', NULL, "sample everything that runs", BIND(struct request, plan.all_cpus)},
    {"app", 0, "PACKAGE", "record this Android application", BIND(struct request, plan.app)},
    {"delay", 0, "T", "let COMMAND run this long before the recording begins",
     BIND_DURATION(struct request, plan.delay, 0)},
    {"duration", 0, "T", "end the recording after this long, such as 10s",
     BIND_DURATION(struct request, plan.duration, 1)},
    {"keep-running", 0, NULL, "leave COMMAND running when the recording ends before it",
     BIND(struct request, plan.keep_running)},
    {"detach", 0, NULL, "return once the recording has begun; sonde stop ends it",
     BIND(struct request, plan.detached)},
    {"rotate", 0, "T", "store a chunk this often, in whole seconds, and carry on after a reboot",
     BIND_DURATION(struct request, plan.rotate, 1)},
    {"on-chunk", 0, "COMMAND", "run this shell command for each stored chunk, which is its $1",
     BIND(struct request, plan.on_chunk)},
    {"lease", 0, "T", "how long to outlast a lost link (default: 30s, and 1h with --rotate)",
     BIND_DURATION(struct request, plan.lease, 1)},
    {"fail-on-leak", 0, NULL, "with memstat: exit with status 1 on a leak, or if leaks are unknown",
     BIND(struct request, fail_on_leak)},
    {"quiet", 'q', NULL, "print only warnings and errors, and no summary", BIND(struct request, quiet)},
};
static const struct option_group recording_group = OPTION_GROUP("Recording", recording_options);

// Neighbours can share their options.
static const struct option_group *options_first_of(size_t source) {
  return source && sources[source - 1]->options == sources[source]->options ? NULL : sources[source]->options;
}

static bool plan_takes(const struct record_plan *plan, const struct option_group *group) {
  ARRAY_EACH (source, plan->sources)
    if ((*source)->options == group) return true;
  return false;
}

static void add_source_groups(struct option_groups *groups) {
  for (size_t i = 0; i < source_count; i++) option_groups_add(groups, options_first_of(i));
}

static bool settle_timing(struct record_plan *plan, struct error *error) {
  if (!plan->lease) plan->lease = (plan->rotate ? 3600 : 30) * SECOND;
  if (plan->rotate % SECOND) return FAIL(error, "--rotate takes whole seconds, from 1s up");
  return plan->lease >= SECOND || FAIL(error, "--lease must be at least 1s");
}

static bool choose_sources(struct request *request, struct error *error) {
  if (!request->sources.count) text_list_add(&request->sources, sources[0]->name);
  size_t known = 0;
  ARRAY_EACH (name, request->sources) {
    for (known = 0; known < source_count && strcmp(*name, sources[known]->name) != 0;) known++;
    if (known == source_count) return fail_unlisted(error, "source", *name, list_sources);
  }
  for (size_t i = 0; i < source_count; i++)
    if (text_list_contains(&request->sources, sources[i]->name))
      ARRAY_PUSH(request->plan.sources, sources[i]);
  return true;
}

// The default source's options are allowed beside any other, so that one command line serves for all.
static bool take_source_options(struct record_plan *plan, const struct arguments *arguments,
                                struct error *error) {
  for (size_t i = 0; i < source_count; i++) {
    if (!options_first_of(i)) continue;
    const struct option *given = options_first_given(sources[i]->options, arguments);
    if (given && i > 0 && !plan_takes(plan, sources[i]->options))
      return FAIL(error, "--%s needs --with %s", given->name, sources[i]->name);
    if (!settings_take(&plan->settings, sources[i]->options, arguments, error)) return false;
  }
  ARRAY_EACH (source, plan->sources)
    if ((*source)->check_plan && !(*source)->check_plan(plan, error)) return false;
  return true;
}

static bool check_leak_gate(const struct request *request, struct error *error) {
  bool lists_leaks = false;
  ARRAY_EACH (source, request->plan.sources) lists_leaks |= (*source)->lists_leaks;
  if (request->fail_on_leak && !lists_leaks) return FAIL(error, "--fail-on-leak needs --with memstat");
  if (!request->fail_on_leak || !request->plan.detached) return true;
  error_set(error, "--fail-on-leak cannot be used with --detach");
  return FAIL_FIX(error, "after sonde stop, run: sonde report --fail-on-leak DIR");
}

static bool take_pids(struct request *request, struct error *error) {
  ARRAY_EACH (text, request->pids) {
    int64_t pid;
    if (!span_to_int(span_of(*text), &pid) || pid <= 0 || pid > INT32_MAX)
      return FAIL(error, "--pid: \"%s\" is not a process id", *text);
    ARRAY_PUSH(request->plan.pids, pid);
  }
  return true;
}

static bool check_subject(const struct record_plan *plan, struct error *error) {
  if (plan->all_cpus && plan->pids.count) return FAIL(error, "--pid and --all-cpus cannot be combined");
  if (plan->app && (plan->all_cpus || plan->pids.count))
    return FAIL(error, "--app cannot be combined with --pid or --all-cpus");
  if (plan->command || plan->all_cpus || plan->pids.count || plan->app) return true;
  ARRAY_EACH (source, plan->sources)
    if ((*source)->names_subject) return true;
  error_set(error, "there is nothing to record");
  return FAIL_FIX(error, "give a command after --, or --pid, --app or --all-cpus");
}

static void tell_nobody(const char *format UNUSED, ...) {}

static bool make_plan(struct request *request, const struct arguments *arguments, struct error *error) {
  struct record_plan *plan = &request->plan;
  struct targets targets;
  bool ok = targets_take(&targets, arguments, local_transport.form, error) &&
            options_take(&recording_group, arguments, request, error);
  plan->addresses = targets.addresses;
  plan->ssh_config = targets.ssh_config;
  plan->command = arguments->operands.count ? arguments->operands.items : NULL;
  plan->tell = request->quiet ? tell_nobody : print_status;
  plan->warn = print_status;
  plan->relay = descriptor_write_all;
  if (!request->quiet && plan->rotate) plan->show_status = print_live_status;
  return ok && choose_sources(request, error) && take_pids(request, error) && settle_timing(plan, error) &&
         take_source_options(plan, arguments, error) && check_leak_gate(request, error) &&
         check_subject(plan, error);
}

static int show_failures(const struct record_result *result, const char *folder) {
  int status = result->needs_restore ? EXIT_NEEDS_RESTORE : EXIT_RECORDING_FAILED;
  ARRAY_EACH (failure, result->failures) print_error(status, failure);
  if (result->kept) print_status("what could be saved is in %s", folder);
  if (result->needs_restore)
    print_status("not everything has been fetched and put back; to finish, run: sonde restore");
  return status;
}

static int record_and_show(const struct record_plan *plan, const char *folder, bool with_summary,
                           bool fail_on_leak, bool *failed) {
  AUTO(record_result_free) struct record_result result;
  if (plan->command) interrupt_catch_for_command();
  record_run(plan, folder, &result);
  interrupt_release();
  // Standard output is the command's alone.
  if (plan->command) dup2(STDERR_FILENO, STDOUT_FILENO);
  print_live_status("");
  *failed = result.failures.count > 0;
  // The summary prints the capture's warnings itself. The recording stands even if it cannot be shown.
  bool gate_failed = false;
  if (!*failed && fail_on_leak)
    gate_failed = report_check_leaks(folder, with_summary) != EXIT_DONE;
  else if (!*failed && with_summary)
    report_print_summary_of(folder, plan->command);
  else if (!*failed && !plan->detached)
    report_print_warnings(folder);
  else
    print_warnings(NULL, &result.notes);
  return *failed ? show_failures(&result, folder) : gate_failed ? EXIT_GATE_FAILED : result.status;
}

static int record_detached(struct record_plan *plan, const char *folder) {
  struct error error;
  bool in_background, failed;
  int status;
  if (!detach(folder, &in_background, &status, &error)) return print_error(EXIT_RECORDING_FAILED, &error);
  if (!in_background) {
    if (status == EXIT_DONE) plan->tell("recording into %s; `sonde stop %s` ends it", folder, folder);
    return status;
  }
  plan->began = detached_began;
  // `sonde stop` must not find the signal fatal once the recording is over.
  signal(SIGTERM, SIG_IGN);
  interrupt_catch();
  status = record_and_show(plan, folder, false, false, &failed);
  detached_ended(failed ? status : EXIT_DONE);
  return status;
}

static int record(struct request *request) {
  struct record_plan *plan = &request->plan;
  struct error error;
  AUTO_FREE char *folder = NULL;
  bool failed;
  ARRAY_EACH (source, plan->sources)
    if ((*source)->check_files && !(*source)->check_files(plan, &error))
      return print_error(EXIT_RECORDING_FAILED, &error);
  if (!plan->detached) interrupt_catch();
  if (!record_claim_folder(request->output, &folder, &error))
    return print_error(EXIT_RECORDING_FAILED, &error);
  return plan->detached ? record_detached(plan, folder)
                        : record_and_show(plan, folder, !request->quiet, request->fail_on_leak, &failed);
}

static int run(const struct arguments *arguments) {
  struct request request = {0};
  struct error error;
  int status = make_plan(&request, arguments, &error) ? record(&request) : print_error(EXIT_USAGE, &error);
  options_free(&recording_group, &request);
  text_list_free(&request.plan.addresses);
  ARRAY_FREE(request.plan.sources);
  ARRAY_FREE(request.plan.pids);
  settings_free(&request.plan.settings);
  return status;
}

const struct command record_command = {
    .name = "record",
    .summary = "record a program, a running process or the whole machine",
    .operands = "[-- COMMAND...]",
    .description =
        "Drives the profilers on each target, fetches their files into a capture folder, puts the target\n"
        "back as it was, and prints a summary: with a COMMAND, to standard error. Times carry a unit: ns,\n"
        "us, ms, s, m or h.\n",
    .examples = "sonde record -o run -- ./program\n"
                "sonde record --pid 1234 --duration 10s\n"
                "sonde record --all-cpus --call-graph dwarf -- make\n"
                "sonde record --with torch -- torchrun --nproc-per-node 8 train.py\n"
                "sonde record --with perf,jax -- python train.py\n"
                "sonde record --on ssh://dut --all-cpus --call-graph none --rotate 60s\n"
                "sonde record --on adb:// --with nx --workload model --layer libVkLayerNeuralStatistics.so\n",
    .groups = {&target_options, &recording_group},
    .add_groups = add_source_groups,
    .listing = {"Sources", list_sources},
    .runs_program = true,
    .handles_signals = true,
    .run = run,
};
