#include "record/sources/perf/options.h"

#include "abi/perf.h"
#include "model/schema/schema.h"

static bool take_call_graph(void *opaque, const char *given, struct error *error) {
  static const char *const names[] = {"auto", "fp", "dwarf", "none", NULL};
  struct sampling *sampling = opaque;
  struct span size = span_of(given);
  sampling->stack_size = 0;
  size_t choice = choice_named(names, size);
  sampling->call_graph = names[choice] ? (enum call_graph)choice : CALL_GRAPH_DWARF;
  if (names[choice] || (span_take_prefix(&size, "dwarf,") && span_to_int(size, &sampling->stack_size) &&
                        sampling->stack_size > 0 && sampling->stack_size <= PERF_LARGEST_STACK_COPY))
    return true;
  error_set(error, "--call-graph: \"%s\" is not a way to record stacks", given);
  return FAIL_FIX(error, "give auto, fp, dwarf, none, or dwarf,BYTES with up to %d bytes",
                  PERF_LARGEST_STACK_COPY);
}

static bool take_waits(void *opaque, const char *given, struct error *error) {
  static const char *const names[] = {"stacks", "times", "none", NULL};
  size_t choice = choice_named(names, span_of(given));
  ((struct sampling *)opaque)->waits = (enum waits)(WAITS_WITH_STACKS + choice);
  return names[choice] || FAIL(error, "--waits takes stacks, times or none, not '%s'", given);
}

// After a colon come either an event's modifiers or a tracepoint's name.
bool sampling_has_tracepoint(const struct sampling *sampling) {
  ARRAY_EACH (event, sampling->events)
    for (const char *colon = *event; (colon = strchr(colon, ':')); colon++)
      if (!strchr(",/}", colon[1 + strspn(colon + 1, "ukhIGHpPSDWeb")])) return true;
  return false;
}

bool sampling_check_plan(const struct record_plan *plan, struct error *error) {
  const struct sampling *sampling = sampling_of(plan);
  if (!(sampling->python || sampling->node) || plan_samples_command(plan)) return true;
  error_set(error, "--%s works only for a COMMAND that is sampled by itself",
            sampling->python ? "python" : "node");
  return FAIL_FIX(error, "start the process yourself with %s",
                  sampling->python ? "PYTHONPERFSUPPORT=1" : "node --perf-basic-prof");
}

static const struct option options[] = {
    {"event", 'e', "EVENT", "what to sample, as in `perf list`; may be repeated (default: cycles)",
     BIND(struct sampling, events)},
    {"frequency", 'F', "HZ", "samples per second (default: 999, or 4000 if --call-graph is not auto)",
     BIND_INTEGER(struct sampling, frequency, 1, INT32_MAX)},
    {"call-graph", 0, "HOW", "auto (default), fp, dwarf, dwarf,BYTES or none", BIND_PARSER(take_call_graph)},
    {"waits", 0, "stacks|times|none", "what to record of waiting (default: stacks, but none with --all-cpus)",
     BIND_PARSER(take_waits)},
    {"python", 0, NULL, "name Python's functions (3.12 and later), which slows its calls",
     BIND(struct sampling, python)},
    {"node", 0, NULL, "name Node's functions, even if COMMAND does not mention node",
     BIND(struct sampling, node)},
};
static const struct sampling defaults;
const struct option_group sampling_options = OWN_OPTION_GROUP("Sampling", options, defaults);
