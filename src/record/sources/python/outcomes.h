// What each process of a Python program says of its recording, and that in words.
#pragma once

#include "record/sources/python/options.h"

// The fields of `report` in sonde_recorder.py.
struct python_outcome {
  struct span pid, state, ending, version, file, message;
  int64_t steps, slowdown_percent;
  bool is_alive;
};

typedef ARRAY(struct python_outcome) python_outcomes;

// From what python_list prints, after its first line.
python_outcomes python_outcomes_parse(struct span lines);
static inline bool python_outcome_is(const struct python_outcome *outcome, const char *state) {
  return span_is(outcome->state, state);
}
// Notes what a user should know of a trace, or of the lack of one.
void python_outcome_note(const struct python_outcome *outcome, const struct source_run *run,
                         note_list *notes);
// Fails with the best explanation unless some process saved a trace. `is_present` if any Python ran the hook.
bool python_outcomes_check(const python_outcomes *outcomes, bool is_present, const struct source_run *run,
                           struct error *error);
