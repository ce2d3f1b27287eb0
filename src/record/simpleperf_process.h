// One simpleperf process on the phone at a time, and what it says.
#pragma once

#include "record/source.h"

// A state is one of these, or the status with which simpleperf ended.
enum { SIMPLEPERF_STARTING = -2, SIMPLEPERF_RECORDING = -1 };

// Calls a function of simpleperf.sh.
bool simpleperf_call(struct source_run *run, const char *const *words, buffer *output, struct error *error);
// Succeeds once it is recording or has ended. `attempt` names a folder, and is new each time.
bool simpleperf_launch(struct source_run *run, const char *attempt, const text_list *command, int *state,
                       struct error *error);
bool simpleperf_read_state(struct source_run *run, int *state, struct error *error);
bool simpleperf_read_log(struct source_run *run, buffer *log, struct error *error);
// Lets it finish its file, and kills it if it never does.
bool simpleperf_end(struct source_run *run, int *status, struct error *error);
// Fills `error` with why it ended badly and what to do. Returns false.
bool simpleperf_explain_failure(struct source_run *run, struct span log, int status, struct error *error);
