// The record of whatever was dropped, repaired or assumed. A zeroed list is empty.
#pragma once

#include "base/array.h"

enum severity {
  SEVERITY_INFO,    // an oddity that is normal for its producer
  SEVERITY_WARNING, // a figure may be wrong or incomplete
};

struct note {
  const char *code; // a literal; scripts match on it, so it never changes
  enum severity severity;
  int64_t count;
  char *message; // of the first occurrence
};

typedef ARRAY(struct note) note_list;

// Notes with one code and severity add up to one entry. A count of zero adds nothing.
void notes_add(note_list *notes, enum severity severity, const char *code, int64_t count, const char *format,
               ...) PRINTF_LIKE(5);
#define NOTE_WARNING(notes, ...) notes_add(notes, SEVERITY_WARNING, __VA_ARGS__)
#define NOTE_INFO(notes, ...) notes_add(notes, SEVERITY_INFO, __VA_ARGS__)

void notes_merge(note_list *notes, const note_list *others);
void notes_free(note_list *notes);
const char *severity_name(enum severity severity);
