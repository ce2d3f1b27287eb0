// The table of profilers that Sonde can drive.
//
// A run is prepared, started, polled until it ends or is to end, stopped, and fetched. A start that fails
// leaves nothing running. A source reaches its device only through device/device.h.
#pragma once

#include "capture/manifest.h"
#include "device/device.h"
#include "record/plan.h"

// One source on one device.
struct source_run {
  const struct source *source;
  const struct record_plan *plan;
  struct device *device;
  struct manifest_source *entry;    // the source fills in its version, command and notes
  char *work;                       // its folder on the device, which it makes itself
  char *folder, *symbols, *logs;    // in the capture
  bool started, ended, end_noticed; // kept by the recording loop
};

struct source {
  const char *name;
  // Checks what can be checked before the command is launched. Changes nothing.
  bool (*prepare)(struct source_run *run, struct error *error);
  // Returns once it is really recording. The command, if any, is still paused.
  bool (*start)(struct source_run *run, struct error *error);
  // Whether it has ended by itself. `stop` tells how.
  bool (*poll)(struct source_run *run, bool *ended, struct error *error);
  // Returns once its files are whole, and fails if they are not.
  bool (*stop)(struct source_run *run, struct error *error);
  // Brings its files, logs and symbols into the capture, even after `stop` has failed. Sets the device's
  // `keep_folder` if recorded data stays behind.
  bool (*fetch)(struct source_run *run, struct error *error);
};

extern const struct source perf_source;
// The first is the default.
extern const struct source *const sources[];
extern const size_t source_count;
