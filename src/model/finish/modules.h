// The module of the model, and the phase of the step, that each of the host's slices is in.
#pragma once

#include "model/trace.h"

struct placing {
  string_id module; // its path
  uint8_t phase;
  bool recomputed;
};

// By slice, or NULL if the trace has no modules or phases. The caller frees it.
struct placing *find_placings(struct trace *trace, unsigned threads);
// Gives them to the work and to the host's calls.
void finish_modules(struct trace *trace, const struct placing *placings);
// The name of a module's class, for a path or one part of it: "Net_0/Linear_3" gives "Linear".
struct span module_class(struct span path);
// Makes sure that the trace has a string for each phase, kind and class of module that its work has.
void name_work_keys(struct trace *trace);
