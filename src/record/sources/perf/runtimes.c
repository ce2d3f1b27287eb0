// Having Node.js and Python name the code that they generate. Each process then writes /tmp/perf-PID.map.
#include "base/files.h"
#include "record/sources/perf/options.h"
#include "record/sources/perf/perf.h"
#include "record/sources/perf/sampler.h"

#define JIT_MAPS "/tmp/perf-*.map"
// Plain --perf-basic-prof misses interpreted functions, and leaves a log in the working folder.
#define NODE_FLAGS "--perf-basic-prof-only-functions --interpreted-frames-native-stack"

bool perf_runtime_environment(struct source_run *run, text_list *settings, struct error *error) {
  const struct sampling *sampling = sampling_of(run->plan);
  if (!plan_samples_command(run->plan)) return true;
  AUTO_BUFFER options = {0};
  if (!sampler_call_with(run, WORDS("perf_node_options", sampling->node ? "yes" : "no", NODE_FLAGS),
                         run->plan->command, &options, error))
    return false;
  if (options.count) ARRAY_PUSH(*settings, memory_format("NODE_OPTIONS=%s", buffer_text(&options)));
  if (sampling->python) text_list_add(settings, "PYTHONPERFSUPPORT=1");
  perf_state(run)->has_jit_maps = options.count || sampling->python;
  AUTO_FREE char *destination = path_join(run->work, COLLECTED_JIT_MAPS);
  return !perf_state(run)->has_jit_maps ||
         device_call(run->device, "",
                     WORDS("journal_expect_pid_files", run->device->folder, JIT_MAPS, destination), NULL,
                     error);
}

// `sonde restore` has no plan, and leaves it to the journal to know whether there are any.
bool perf_claim_jit_maps(struct source_run *run, const struct trace *trace, struct error *error) {
  const char *folder = run->device->folder;
  if (run->rebooted || (!perf_state(run)->has_jit_maps && run->plan->sources.count)) return true;
  AUTO_BUFFER others = {0}, own = {0};
  AUTO_FREE char *command = path_join(folder, "command");
  if (!device_call(run->device, "", WORDS("journal_claim_family_files", folder, JIT_MAPS, command), &others,
                   error))
    return false;
  if (!trace) return true;
  AUTO(keys_free) struct keys recorded = {0};
  ARRAY_EACH (group, trace->groups) keys_add(&recorded, (uint64_t)group->pid, 0);
  for (struct span rest = buffer_span(&others); rest.size;) {
    struct span line = span_take_until(&rest, '\n');
    int64_t pid;
    if (span_to_int(line, &pid) && keys_find(&recorded, (uint64_t)pid, 0) != NONE)
      buffer_format(&own, " %.*s", SPAN_FORMAT(line));
  }
  return !own.count ||
         device_call(run->device, "", WORDS("journal_claim_pid_files", folder, JIT_MAPS, buffer_text(&own)),
                     NULL, error);
}
