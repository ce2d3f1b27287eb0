// The device buffers that libsonde-probe saved, decoded into the two files that its dump would have written.
#pragma once

#include "model/notes.h"
#include "wire/stream.h"

bool pypto_raw_recognises(struct span head);
// Appends the task file and the machine trace of all rounds. The trace has a lane for every core in use, with
// the tick rate, even if no round was traced. Errors give the cause alone.
bool pypto_raw_decode(struct stream *stream, buffer *task_json, buffer *machine_json, note_list *notes,
                      struct error *error);
