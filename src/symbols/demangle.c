// Only libiberty's callback demanglers are used: their object files carry the linking exception.
#include "symbols/demangle.h"

#include <libiberty/demangle.h>

static void collect(const char *piece, size_t size, void *out) {
  buffer_add(out, (struct span){piece, size});
}

void demangle(buffer *out, struct span name) {
  if (!span_starts_with(name, "_Z") && !span_starts_with(name, "_R")) {
    buffer_add(out, name);
    return;
  }
  struct span suffix = name; // @plt, or a symbol version
  AUTO_FREE char *mangled = span_copy(span_take_until(&suffix, '@'));
  size_t start = out->count;
  // Older Rust names are valid C++ names too, so Rust goes first.
  if (!rust_demangle_callback(mangled, DMGL_NO_OPTS, collect, out)) {
    out->count = start;
    if (!cplus_demangle_v3_callback(mangled, DMGL_NO_OPTS, collect, out)) {
      out->count = start;
      buffer_add_text(out, mangled);
    }
  }
  if (suffix.size) buffer_format(out, "@%.*s", SPAN_FORMAT(suffix));
}
