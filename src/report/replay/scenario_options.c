#include "report/replay/scenario_options.h"

#define LEAST_FACTOR 1e-3
#define GREATEST_FACTOR 1e9

static bool take_factor(const char *flag, const char *given, double *factor, struct error *error) {
  char *end;
  *factor = strtod(given, &end);
  if (end != given && (!*end || strcmp(end, "x") == 0) && *factor >= LEAST_FACTOR &&
      *factor <= GREATEST_FACTOR)
    return true;
  error_set(error, "--%s takes a factor from %g to %g, not '%s'", flag, LEAST_FACTOR, GREATEST_FACTOR, given);
  return FAIL_FIX(error, "give 2 for twice as fast, or 0.5 for twice as slow");
}

static bool take_speedup(struct scenario_request *request, speedup_list *list, const char *flag,
                         const char *given, struct error *error) {
  const char *sign = strrchr(given, '=');
  if (!sign || sign == given)
    return FAIL(error, "--%s takes GLOB=FACTOR, such as '*gemm*=2', not '%s'", flag, given);
  ARRAY_PUSH(*list, (struct speedup){strings_text(&request->globs,
                                                  strings_add(&request->globs, span_between(given, sign)))});
  return take_factor(flag, sign + 1, &ARRAY_LAST(*list).factor, error);
}

static bool take_named(void *request, const char *given, struct error *error) {
  return take_speedup(request, &((struct scenario_request *)request)->scenario.named, "faster", given, error);
}

static bool take_by_op(void *request, const char *given, struct error *error) {
  return take_speedup(request, &((struct scenario_request *)request)->scenario.by_op, "faster-op", given,
                      error);
}

static bool take_host(void *request, const char *given, struct error *error) {
  return take_factor("host-faster", given, &((struct scenario_request *)request)->scenario.host_factor,
                     error);
}

static const struct option options[] = {
    {"faster", 0, "GLOB=FACTOR", "divide the time of such kernels, operators or host slices; may be repeated",
     BIND_PARSER(take_named)},
    {"faster-op", 0, "GLOB=FACTOR", "the same for only the work that such operators launch",
     BIND_PARSER(take_by_op)},
    {"host-faster", 0, "FACTOR", "divide all of the host's own time", BIND_PARSER(take_host)},
    {"at-roofline", 0, NULL, "run operators as fast as the hardware's peaks allow",
     BIND(struct scenario_request, scenario.at_roofline)},
    {"op", 0, "GLOB", "with --at-roofline: only these operators",
     BIND(struct scenario_request, scenario.roofline_op)},
    {"hide-communication", 0, NULL, "overlap every transfer with other work",
     BIND(struct scenario_request, scenario.hides_communication)},
    {"no-data-loading", 0, NULL, "have each step's input ready",
     BIND(struct scenario_request, scenario.no_loading)},
    {"no-stragglers", 0, NULL, "do not wait for ranks that are usually late",
     BIND(struct scenario_request, scenario.no_stragglers)},
};
const struct option_group scenario_options = OPTION_GROUP("Options", options);

bool scenario_request_take(struct scenario_request *request, const struct arguments *arguments,
                           struct error *error) {
  return options_take(&scenario_options, arguments, request, error) &&
         (!request->scenario.roofline_op || request->scenario.at_roofline ||
          FAIL(error, "--op needs --at-roofline"));
}

void scenario_request_free(struct scenario_request *request) {
  ARRAY_FREE(request->scenario.named);
  ARRAY_FREE(request->scenario.by_op);
  strings_free(&request->globs);
}

void scenario_note_unmatched(const struct scenario *scenario, const struct outcome *outcome,
                             note_list *notes) {
  const speedup_list *lists[] = {&scenario->named, &scenario->by_op};
  const bool *has_matched = outcome->has_matched;
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    ARRAY_EACH (speedup, *lists[i])
      NOTE(notes, change_unmatched, !*has_matched++,
           "'%s' matches nothing that is replayed; sonde report -r %s lists the names", speedup->glob,
           i ? "work --by op" : "slices");
  NOTE(notes, change_unmatched, scenario->at_roofline && !outcome->changes_anything,
       "no such operator has both a cost and a peak; sonde report -r roofline says what is missing");
}
