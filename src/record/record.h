// One recording, from a plan to a capture folder.
#pragma once

#include "model/notes.h"
#include "record/plan.h"

struct record_result {
  char *folder;    // the capture, or NULL when the recording never began
  int status;      // the command's; 0 when there was none, it still runs, or its time was up
  note_list notes; // the same as in the capture
};

// The result must be freed either way. After a failure the capture holds what could be saved.
bool record_run(const struct record_plan *plan, struct record_result *result, struct error *error);
void record_result_free(struct record_result *result);
