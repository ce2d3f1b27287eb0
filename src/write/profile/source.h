// Bringing one trace's stacks into a profile.
#pragma once

#include "write/profile/profile.h"

// A trace's stack as the profile has it, under the name of the last thread that it was seen in.
struct made_stack {
  uint32_t id;
  string_id comm;
};

// Ids on the left of each map are the trace's.
struct source {
  struct profile *profile;
  const struct trace *trace;
  u32_array strings, modules, frames;
  ARRAY(struct made_stack) stacks;
  u32_array path;
  u32_array metrics; // by event
};

struct source source_open(struct profile *profile, const struct trace *trace);
uint32_t source_add_frame(struct source *source, uint32_t id);
// The trace's stack, under a frame with the name that `comm` has in the trace.
uint32_t source_add_stack(struct source *source, uint32_t stack, string_id comm);
void source_close(struct source *source);

// states.c
void source_add_states(struct source *source);
