// Process and thread ids for timeline formats. Real ones are kept where they can be; but ranks reuse ids,
// and some producers have words or 64-bit numbers for them.
#pragma once

#include "model/trace.h"

// For a whole timeline. A zeroed one has given out nothing.
struct numbering {
  struct keys taken;
  uint32_t invented;
};

enum id_kind { ID_PROCESS, ID_THREAD };

// `wanted` if it fits and is free, and otherwise an id above any that Linux gives out.
uint32_t numbering_take(struct numbering *numbering, enum id_kind kind, int64_t wanted);
void numbering_free(struct numbering *numbering);

// A name, with its input's when there are several. The caller frees it.
char *title_in_input(const struct trace *trace, const char *name, bool among_several);
