// What driving perf and simpleperf have in common: one process on the device at a time, and what it says.
// The device decides which of the two it is. sampler.sh is the half on the device.
#pragma once

#include "record/source.h"

#define SAMPLER_DATA "perf.data"

// A state is one of these, or the status with which the sampler ended.
enum { SAMPLER_STARTING = -2, SAMPLER_RECORDING = -1 };

// Calls a function of sampler.sh, or of perf.sh or simpleperf.sh.
bool sampler_call(struct source_run *run, const char *const *words, buffer *output, struct error *error);
// `more` ends with NULL too.
bool sampler_call_with(struct source_run *run, const char *const *words, char *const *more, buffer *output,
                       struct error *error);
// `attempt` names a folder, and is new each time.
bool sampler_launch(struct source_run *run, const char *attempt, const text_list *command,
                    struct error *error);
// Succeeds once it is recording or has ended.
bool sampler_await_start(struct source_run *run, int *state, struct error *error);
// `chunks`, if given, receives the names of those that are finished, one to a line.
bool sampler_read_state(struct source_run *run, int *state, buffer *chunks, struct error *error);
// Succeeds after `timeout` too.
bool sampler_await_end(struct source_run *run, int64_t timeout, int *state, struct error *error);
// Lets it finish its file, and kills it if it never does.
bool sampler_end(struct source_run *run, int *status, struct error *error);

bool sampler_read_log(struct source_run *run, buffer *log, struct error *error);
bool sampler_store_log(struct source_run *run, struct error *error);

// A sampler's status says little, so its words are matched. A table of these ends with a zeroed one.
struct sampler_cause {
  const char *clue, *fix;
};

// Fills `error` with the complaint, or without one the status, and the first fix that fits. Returns false.
bool sampler_fail(const struct source_run *run, struct span complaint, int status,
                  const struct sampler_cause *causes, struct error *error);
// Notes that `clock` was sampled in place of cycles.
void sampler_note_fallback(struct source_run *run, const char *clock, bool cycles_were_named);
