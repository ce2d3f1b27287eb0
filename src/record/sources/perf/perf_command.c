// perf's command line.
#include <inttypes.h>

#include "abi/perf.h"
#include "base/units.h"
#include "record/sources/perf/options.h"
#include "record/sources/perf/perf.h"
#include "record/sources/perf/sampler.h"

enum {
  // Chunks cannot be compressed on the device, since only the first could be read by itself.
  ROTATING_FREQUENCY = 99,
  ROTATING_COPY = 32768,
  SMALL_COPY = 8192, // for events that can come far more often than samples
  BUFFER_PAGES = 1024,
  MOST_HALVINGS = 3,
  // perf's one thread can compress the copies of this many busy processors.
  PROCESSORS_AT_FULL_RATE = 12,
};

// Copies of a whole machine's stacks would expose everyone's memory.
bool perf_unwinds_when_stored(const struct source_run *run) {
  const char *machine = run->device->architecture;
  return sampling_of(run->plan)->call_graph == CALL_GRAPH_AUTO && !run->plan->all_cpus &&
         (strcmp(machine, "x86_64") == 0 || strcmp(machine, "aarch64") == 0);
}

static bool copies_stacks(const struct source_run *run) {
  return perf_unwinds_when_stored(run) || sampling_of(run->plan)->call_graph == CALL_GRAPH_DWARF;
}

// 0 leaves it to perf.
static int64_t frequency_of(const struct source_run *run) {
  const struct sampling *sampling = sampling_of(run->plan);
  if (sampling->frequency || sampling->call_graph != CALL_GRAPH_AUTO || sampling_has_tracepoint(sampling))
    return sampling->frequency;
  if (!perf_unwinds_when_stored(run)) return AUTO_FREQUENCY;
  if (run->plan->rotate) return ROTATING_FREQUENCY;
  int64_t processors = MAX(perf_state(run)->processors, PROCESSORS_AT_FULL_RATE);
  return MAX(AUTO_FREQUENCY * (int64_t)PROCESSORS_AT_FULL_RATE / processors, ROTATING_FREQUENCY);
}

static int64_t copy_size_of(const struct source_run *run) {
  if (!perf_unwinds_when_stored(run)) return sampling_of(run->plan)->stack_size;
  if (sampling_has_tracepoint(sampling_of(run->plan))) return SMALL_COPY;
  return run->plan->rotate ? ROTATING_COPY : PERF_LARGEST_STACK_COPY;
}

static void add_stacks(text_list *words, const struct source_run *run, struct concessions concessions) {
  if (copy_size_of(run))
    ARRAY_PUSH(*words, memory_format("--call-graph=dwarf,%" PRId64, copy_size_of(run)));
  else if (sampling_of(run->plan)->call_graph != CALL_GRAPH_NONE)
    text_list_add(words, copies_stacks(run) ? "--call-graph=dwarf" : "--call-graph=fp");
  if (concessions.no_kernel_callers) text_list_add(words, "--user-callchains");
  if (!perf_unwinds_when_stored(run)) return;
  // Past the last halving, perf takes what the kernel allows.
  if (concessions.buffer_halvings < MOST_HALVINGS)
    ARRAY_PUSH(*words, memory_format("--mmap-pages=%d", BUFFER_PAGES >> concessions.buffer_halvings));
  if (!run->plan->rotate && !concessions.no_compression) text_list_add(words, "--compression-level=1");
}

static enum waits waits_of(const struct record_plan *plan) {
  const struct sampling *sampling = sampling_of(plan);
  enum waits waits = sampling->waits ? sampling->waits : plan->all_cpus ? WAITS_NONE : WAITS_WITH_STACKS;
  return waits == WAITS_WITH_STACKS && sampling->call_graph == CALL_GRAPH_NONE ? WAITS_TIMED : waits;
}

// A precise event's address is from an earlier moment than its copy of the stack, so the two may not unwind.
static void add_events(text_list *words, struct source_run *run, struct concessions concessions) {
  const struct sampling *sampling = sampling_of(run->plan);
  struct perf_state *state = perf_state(run);
  enum waits waits = concessions.no_switches ? WAITS_NONE : waits_of(run->plan);
  bool wants_stacks = waits == WAITS_WITH_STACKS;
  state->records_wait_stacks = wants_stacks && state->may_sample_kernel && !concessions.no_kernel_callers;
  ARRAY_EACH (event, sampling->events) ARRAY_PUSH(*words, memory_format("--event=%s", *event));
  if (!sampling->events.count && (state->records_wait_stacks || perf_unwinds_when_stored(run)))
    text_list_add(words, perf_unwinds_when_stored(run) ? "--event=cycles" : "--event=cycles:P");
  if (frequency_of(run)) ARRAY_PUSH(*words, memory_format("--freq=%" PRId64, frequency_of(run)));
  if (waits != WAITS_NONE) text_list_add(words, "--switch-events");
  if (state->records_wait_stacks)
    ARRAY_PUSH(*words,
               copies_stacks(run)
                   ? memory_format("--event=context-switches/period=1,name=" PERF_WAITS_EVENT
                                   ",call-graph=dwarf,stack-size=%d/",
                                   SMALL_COPY)
                   : memory_copy_text("--event=context-switches/period=1,name=" PERF_WAITS_EVENT "/"));
  if (wants_stacks && !state->records_wait_stacks &&
      !notes_find(&run->entry.notes, NOTE_wait_stacks_forbidden))
    NOTE(
        &run->entry.notes, wait_stacks_forbidden, 1,
        "waits have times but no stacks, since this user may not sample the kernel. To allow it: sudo sysctl "
        "kernel.perf_event_paranoid=1");
}

static void add_subject(text_list *words, const struct source_run *run) {
  if (run->plan->all_cpus) {
    text_list_add(words, "--all-cpus");
    return;
  }
  AUTO_FREE char *pids = source_run_pids(run);
  ARRAY_PUSH(*words, memory_format("--pid=%s", pids));
}

// While one event has the kernel put build ids into a process's mappings, many kernels mark those of every
// other recording as holding one too, and the perf that reads them can crash. So only the command that Sonde
// itself starts is asked for them. Other binaries are known by inode.
static bool asks_for_build_ids(const struct record_plan *plan, struct concessions concessions) {
  return !plan->all_cpus && !plan->pids.count && !concessions.no_build_ids;
}

void perf_build_command(struct source_run *run, struct concessions concessions) {
  static const char *const fixed[] = {
      "perf", "record", ("--output=" SAMPLER_DATA), "--no-buildid-cache", "--no-bpf-event", "--clockid=mono"};
  const struct record_plan *plan = run->plan;
  text_list *words = &run->entry.command;
  text_list_free(words);
  for (size_t i = 0; i < COUNT_OF(fixed); i++) text_list_add(words, fixed[i]);
  // Either way it is spelled out, since the default depends on perf's version and on ~/.perfconfig.
  text_list_add(words, asks_for_build_ids(plan, concessions) ? "--buildid-mmap" : "--no-buildid-mmap");
  // perf's own table has the builds that are there at the end, which need not be those that ran.
  text_list_add(words, "--no-buildid");
  add_events(words, run, concessions);
  if (plan->rotate) ARRAY_PUSH(*words, memory_format("--switch-output=%" PRId64 "s", plan->rotate / SECOND));
  if (plan->delay) text_list_add(words, "--delay=-1");
  add_stacks(words, run, concessions);
  add_subject(words, run);
}

static bool give_up(bool *concession) {
  bool is_new = !*concession;
  *concession = true;
  return is_new;
}

bool perf_concede(const struct source_run *run, struct span log, struct concessions *concessions) {
  if (span_contains(log, "build id in mmap") || span_contains(log, "build id in kernel mmap"))
    return give_up(&concessions->no_build_ids);
  if (span_contains(log, "unknown option `compression-level")) return give_up(&concessions->no_compression);
  if (span_contains(log, "recording context switch events")) return give_up(&concessions->no_switches);
  if (span_contains(log, "error mapping pages") || span_contains(log, "failed to mmap with 12"))
    return perf_unwinds_when_stored(run) && concessions->buffer_halvings++ < MOST_HALVINGS;
  return span_contains(log, "perf_event_paranoid") && sampling_of(run->plan)->call_graph != CALL_GRAPH_NONE &&
         give_up(&concessions->no_kernel_callers);
}
