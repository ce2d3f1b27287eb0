// A capture folder's manifest.json: what was recorded, where, and how it ended. docs/recording/recording.md
// describes the stored form. A zeroed manifest is empty, and owns every string that is put in it.
#pragma once

#include "model/notes.h"

// A capture holds command lines, stack contents and kernel addresses, so it is its owner's alone.
enum { CAPTURE_FOLDER_MODE = 0700, CAPTURE_FILE_MODE = 0600 };

#define MANIFEST_NAME "manifest.json"

// Raised only for a change that an older Sonde would misread. Readers pass over members they do not know.
enum { MANIFEST_VERSION = 1 };

enum capture_status {
  CAPTURE_RECORDING, // still running, or Sonde was killed
  CAPTURE_COMPLETE,
  CAPTURE_FAILED, // it holds what could be saved
};

#define CLOCK_UNREAD INT64_MIN

// A target's clocks and the recording host's, read at one instant.
struct clock_reading {
  int64_t monotonic, wall; // either may be CLOCK_UNREAD
  int64_t host_wall;
  int64_t uncertainty; // of host_wall, either way
};

struct manifest_boot {
  char *id;
  ARRAY(struct clock_reading) clock;
};

// One source's files. A source that starts again after a reboot can have another entry.
struct manifest_source {
  char *name, *version, *boot;
  char *folder, *symbols; // relative to the capture; `symbols` may be NULL
  char *unfetched;        // the folder on the target, while the data is only there
  text_list command;      // how the profiler was run
  note_list notes;
  int64_t began, ended; // on the target's monotonic clock, where its files do not show them; otherwise 0
};

// What became of the command on one target.
struct manifest_outcome {
  enum {
    OUTCOME_ABSENT,    // there was no command, or the recording never got that far
    OUTCOME_FINISHED,  // by itself, while it was recorded
    OUTCOME_CUT_SHORT, // the recording ended first, or both were interrupted
  } kind;
  int64_t elapsed; // once finished; or UNKNOWN
  int64_t status;  // once finished: as a shell gives it
};

struct manifest_target {
  char *name;    // of its folder
  char *address; // as given to --on
  char *model, *system, *kernel, *architecture;
  ARRAY(struct manifest_boot) boots;
  ARRAY(struct manifest_source) sources;
  struct manifest_outcome outcome;
};

struct manifest {
  enum capture_status status;
  text_list command;
  ARRAY(struct manifest_target) targets;
};

// Whether the file is, or the folder has, a manifest of Sonde's, even a damaged or a newer one.
bool manifest_is_at(const char *path);
bool manifest_present(const char *folder);
// The manifest must be freed whatever the result. Errors name the file.
bool manifest_load(struct manifest *manifest, const char *folder, struct error *error);
bool manifest_save(const struct manifest *manifest, const char *folder, struct error *error);
struct manifest_source manifest_source_copy(const struct manifest_source *source);
void manifest_source_free(struct manifest_source *source);
void manifest_free(struct manifest *manifest);
