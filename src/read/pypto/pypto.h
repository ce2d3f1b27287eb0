// Ascend PyPTO's output folder: tasks on cores, their graph and labels, and the machine trace.
#pragma once

#include "read/reader.h"

// What the user says of the device. Each is 0 when not given.
struct pypto_settings {
  int64_t tick_rate; // of its counter, per second
  int64_t cube_cores, vector_cores;
};

extern const struct option_group pypto_options;

static inline const struct pypto_settings *pypto_settings(const struct read_options *options) {
  return settings_of(&options->settings, &pypto_options);
}

// NULL when it is not there, plain or compressed.
char *pypto_find_beside(const char *path, const char *name);
// Whether this is one of the traces that PyPTO's scripts make, with the file that it was made from beside it,
// or above it inside `root`.
bool pypto_made_trace(const char *path, const char *root);
