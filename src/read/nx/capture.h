// The JSON documents of a folder that Arm's neural statistics layer wrote, in their own terms.
//
// Every path here has been checked: it is a regular file inside the capture, reached through no link. A file
// that fails a check is left out, as NULL, and `faults` says why.
#pragma once

#include "base/arena.h"
#include "model/notes.h"

struct nx_dispatch {
  int64_t id, executed_index;
  const char *statistics; // never empty
};

struct nx_pipeline {
  int64_t id, vendor;
  const char *name, *device; // may be empty
  const char *database, *info, *spirv;
  ARRAY(struct nx_dispatch) dispatches; // those that have statistics, from all its sessions
};

struct nx_capture {
  const char *status; // complete, incomplete or error
  const char *error;  // the layer's reason for giving up, or empty
  int mode;
  text_list warnings;        // the layer's own
  note_list faults;          // what is missing, damaged or inconsistent
  bool has_compressed_files; // which gzip has renamed
  size_t dispatch_count, dispatches_with_statistics;
  ARRAY(struct nx_pipeline) pipelines;
  struct arena texts;
};

// Whether a file that starts so is a capture.json.
bool nx_capture_recognises(struct span head);
// `path` is the folder or its capture.json. Fails only when that file cannot be used; errors give the cause
// alone. The capture must be freed whatever the result.
bool nx_capture_load(struct nx_capture *capture, const char *path, struct error *error);
void nx_capture_free(struct nx_capture *capture);
