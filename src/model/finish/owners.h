// On whose behalf a host's slice ran: the operator, annotation, source line and shapes around it.
#pragma once

#include "model/trace.h"

enum context {
  AROUND_OPERATOR,
  AROUND_ANNOTATION,
  AROUND_BACKWARD,
  AROUND_SOURCE, // the user's own
  AROUND_ANY_SOURCE,
  AROUND_SHAPE,
  CONTEXT_COUNT
};

struct owners {
  const struct trace *trace;
  size_t contexts;                 // how many of them are needed
  uint32_t *around[CONTEXT_COUNT]; // by slice: itself or its innermost ancestor that gives each
  uint32_t *main_threads;          // by group: the track that would call a backward pass, or NONE
};

struct owners owners_find(const struct trace *trace, unsigned needs, unsigned threads);
// Fills in what the work lacks from around one of its launches. `hint` begins as 0, and speeds up the next
// call.
void owners_inherit(const struct owners *owners, uint32_t launch, struct work *work, uint32_t *hint);
void owners_free(struct owners *owners);
