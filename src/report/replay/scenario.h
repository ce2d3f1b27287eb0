// Changes to a run, and what they would make of it.
#pragma once

#include "report/replay/replay.h"

struct speedup {
  const char *glob;
  double factor;
};

typedef ARRAY(struct speedup) speedup_list;

// A zeroed one changes nothing.
struct scenario {
  speedup_list named; // work and host slices, and the work of operators
  speedup_list by_op; // only the last
  double host_factor; // or 0
  bool at_roofline, no_stragglers, hides_communication, no_loading;
  const char *roofline_op; // a glob that limits `at_roofline`, or NULL
};

// From this time on, the host's time passes at this rate.
struct pace {
  int64_t time;
  double elapsed, rate; // the first is the new time since the first pace
};

typedef ARRAY(struct pace) pace_list;

struct outcome {
  int64_t *shifts;        // by node
  ARRAY(pace_list) paces; // by input and then by lane
  int64_t measured, predicted;
  int64_t replayed;  // the second, before hidden transfers are given their time
  bool *has_matched; // by speedup, the named ones first
  bool changes_anything;
};

struct outcome scenario_replay(const struct replay *replay, const struct scenario *scenario);
void outcome_free(struct outcome *outcome);
// What the host's time between two moments becomes.
double paced_length(const pace_list *paces, int64_t from, int64_t until);
// As the options of `sonde what-if` that ask for it.
void scenario_add_words(const struct scenario *scenario, text_list *words);

// Moves an input's slices, and all else that has a time, to where the outcome has them.
void outcome_retime(const struct outcome *outcome, const struct replay *replay, size_t index,
                    struct trace *trace);

// The fixes that people most often try, where they would change anything.
struct fix {
  struct scenario scenario;
  const char *description; // such as "no straggler"
};

struct fixes {
  ARRAY(struct fix) list;
  struct strings texts;
};

struct fixes likely_fixes(const struct replay *replay);
void fixes_free(struct fixes *fixes);
