#include "compat/printing.h"

#include <errno.h>
#include <unistd.h>

#include "base/terminal.h"
#include "read/reader.h"

void compat_close_input(struct stream *stream, note_list *notes) {
  input_note_damage(stream, notes);
  stream_close(stream);
}

// Whoever closed the pipe, as head does, has what they wanted.
bool compat_print(struct span text, struct error *error) {
  return terminal_safe_write(STDOUT_FILENO, text) || errno == EPIPE || FAIL_SYSTEM(error, "standard output");
}
