// What a capture folder holds, for reading it.
#pragma once

#include "model/trace.h"

// One source's files from one target.
struct captured {
  char *folder;                       // relative to the capture
  char *symbols;                      // likewise, or NULL
  struct clock_correction correction; // has no points when the target is the recording host
  struct command_run command;
  struct recording_window window;
  note_list notes; // what the recording itself dropped or assumed
};

typedef ARRAY(struct captured) captured_list;

bool capture_contents(const char *folder, captured_list *list, struct error *error);
void captured_list_free(captured_list *list);
