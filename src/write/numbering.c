#include "write/numbering.h"

enum { LINUX_PID_LIMIT = 4194304 };

static bool take(struct numbering *numbering, enum id_kind kind, uint32_t id) {
  size_t count = numbering->taken.list.count;
  return keys_add(&numbering->taken, kind, id) == count;
}

uint32_t numbering_take(struct numbering *numbering, enum id_kind kind, int64_t wanted) {
  // Viewers take 0 for the idle task, and hide it.
  if (wanted > 0 && wanted <= INT32_MAX && take(numbering, kind, (uint32_t)wanted)) return (uint32_t)wanted;
  while (!take(numbering, kind, LINUX_PID_LIMIT + ++numbering->invented)) {
  }
  return LINUX_PID_LIMIT + numbering->invented;
}

void numbering_free(struct numbering *numbering) { keys_free(&numbering->taken); }

char *title_in_input(const struct trace *trace, const char *name, bool among_several) {
  return among_several ? memory_format("%s (%s)", name, trace_text(trace, trace->name))
                       : memory_copy_text(name);
}
