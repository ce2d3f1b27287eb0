#include "model/notes.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/numbers.h"

void notes_add(note_list *notes, enum severity severity, const char *code, int64_t count, const char *format,
               ...) {
  if (!count) return;
  ARRAY_EACH (note, *notes) {
    if (note->severity != severity || strcmp(note->code, code) != 0) continue;
    note->count = saturating_add(note->count, count);
    return;
  }
  char *message;
  va_list arguments;
  va_start(arguments, format);
  int size = vasprintf(&message, format, arguments);
  va_end(arguments);
  if (size < 0) memory_exhausted();
  ARRAY_PUSH(*notes, (struct note){code, severity, count, message});
}

void notes_merge(note_list *notes, const note_list *others) {
  ARRAY_EACH (note, *others) notes_add(notes, note->severity, note->code, note->count, "%s", note->message);
}

void notes_free(note_list *notes) {
  ARRAY_EACH (note, *notes) free(note->message);
  ARRAY_FREE(*notes);
}

const char *severity_name(enum severity severity) {
  return severity == SEVERITY_WARNING ? "warning" : "info";
}
