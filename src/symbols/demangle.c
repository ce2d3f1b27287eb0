// Only libiberty's callback demanglers are used: their object files carry the linking exception.
#include "symbols/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

// A name can refer to its own parts, so each few bytes of it can double the result.
enum { DEMANGLED_LIMIT = 1 << 20 };

struct collector {
  buffer *out;
  size_t start;
  jmp_buf too_long; // the demanglers have no other way to be stopped
};

static void collect(const char *piece, size_t size, void *context) {
  struct collector *collector = context;
  if (collector->out->count - collector->start + size > DEMANGLED_LIMIT) longjmp(collector->too_long, 1);
  buffer_add(collector->out, (struct span){piece, size});
}

static bool try_demanglers(struct collector *collector, const char *mangled) {
  if (setjmp(collector->too_long)) return false;
  // Older Rust names are valid C++ names too, so Rust goes first.
  if (rust_demangle_callback(mangled, DMGL_NO_OPTS, collect, collector)) return true;
  collector->out->count = collector->start;
  return cplus_demangle_v3_callback(mangled, DMGL_NO_OPTS, collect, collector);
}

void demangle(buffer *out, struct span name) {
  // Android's loader puts this before each of its own names.
  if (span_take_prefix(&name, "__dl_")) buffer_add_text(out, "__dl_");
  if (!span_starts_with(name, "_Z") && !span_starts_with(name, "_R")) {
    buffer_add(out, name);
    return;
  }
  struct span suffix = name; // @plt, or a symbol version
  AUTO_FREE char *mangled = span_copy(span_take_until(&suffix, '@'));
  struct collector collector = {out, out->count};
  if (!try_demanglers(&collector, mangled)) {
    out->count = collector.start;
    buffer_add_text(out, mangled);
  }
  if (suffix.size) buffer_format(out, "@%.*s", SPAN_FORMAT(suffix));
}
