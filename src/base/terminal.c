#include "base/terminal.h"

#include <unistd.h>

#include "base/files.h"
#include "base/utf8.h"

// A carriage return alone could hide the start of its line.
static bool is_layout(struct span rest) {
  return rest.data[0] == '\n' || rest.data[0] == '\t' || span_starts_with(rest, "\r\n");
}

bool terminal_safe_write(int descriptor, struct span text) {
  if (!isatty(descriptor)) return descriptor_write_all(descriptor, text);
  AUTO_BUFFER safe = {0};
  while (text.size) {
    size_t size = 0;
    while (size < text.size && !is_layout(span_after(text, size))) size++;
    utf8_add_printable(&safe, (struct span){text.data, size});
    if (size < text.size) buffer_add_char(&safe, text.data[size++]);
    text = span_after(text, size);
  }
  return descriptor_write_all(descriptor, buffer_span(&safe));
}
