// What a stand-in for a Python script prints, and how it ends.
#pragma once

#include "base/span.h"
#include "model/notes.h"
#include "wire/stream.h"

// As Python ends on an exception, and on bad arguments.
enum { COMPAT_FAILED = 1, COMPAT_USAGE = 2 };

// Notes any damage to its compression, after which it ended early.
void compat_close_input(struct stream *stream, note_list *notes);

bool compat_print(struct span text, struct error *error);
// These go to standard error.
void compat_print_message(const char *prefix, const char *text);
// Returns `status`.
int compat_print_error(int status, const struct error *error);
void compat_print_warnings(const char *subject, const note_list *notes);
