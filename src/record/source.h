// The table of profilers that Sonde can drive.
//
// A run is prepared, started, polled until it ends or is to end, stopped, and fetched. A source reaches its
// device only through device/device.h, and changes it only through the journal (device/journal.sh), so it
// never has to clean up: whatever it started or set is undone after it.
#pragma once

#include "capture/manifest.h"
#include "device/command.h"
#include "record/findings.h"
#include "record/plan.h"

// One source on one device, for one boot.
struct source_run {
  const struct source *source;
  const struct record_plan *plan;
  struct device *device;
  const struct device_command *command;
  struct manifest_source entry;  // the source fills in its version, command and notes
  char *work;                    // its folder on the device, which it makes itself
  char *folder, *symbols, *logs; // in the capture
  bool rebooted;      // since it ran, so the device's kernel addresses and processes are not its own
  text_list chunks;   // the source adds each file of data that it stores; the recording loop takes them
  void *state;        // the source's own, zeroed at first
  int64_t started_at; // on CLOCK_MONOTONIC, for a source with a time limit

  // Kept by the recording loop
  size_t place; // among its target's sources in the manifest
  bool started, stopped, ended, end_noticed;
};

struct source {
  const char *name;
  const char *description;         // for the help; one that only stands in needs none
  const struct source *on_android; // what stands in for it there, if anything
  bool runs_subject;       // it starts what is recorded, so without a command its end is the recording's
  bool fetches_after_undo; // its data is whole only once undoing has stopped what is recorded
  bool lists_leaks;        // so --fail-on-leak can judge its recording
  bool names_subject;      // its options can say what to record, and `check_plan` sees that something does
  size_t state_size;
  void (*free_state)(void *state); // optional: what it points to
  // These three are optional, and are not asked of a stand-in. It finds its options' values with settings_of.
  const struct option_group *options;
  bool (*check_plan)(const struct record_plan *plan, struct error *error);  // for mistakes of usage
  bool (*check_files)(const struct record_plan *plan, struct error *error); // on this machine
  // Optional: tells `sonde doctor` what can be recorded. Changes nothing, and fails only if it cannot look.
  bool (*check)(struct device *device, findings *list, struct error *error);
  // Checks what can be checked before the command is launched. Changes nothing.
  bool (*prepare)(struct source_run *run, struct error *error);
  // Optional: adds NAME=VALUE settings for the command.
  bool (*environment)(struct source_run *run, text_list *settings, struct error *error);
  // Optional: returns once it is really recording, or with a delay in the plan, ready to. The command, if
  // any, is still paused.
  bool (*start)(struct source_run *run, struct error *error);
  // Begins to record when the delay is over. A source without it cannot be delayed.
  bool (*open_window)(struct source_run *run, struct error *error);
  // Optional: stores the chunks that are finished, and says whether it has ended by itself. `stop` tells how.
  bool (*poll)(struct source_run *run, bool *ended, struct error *error);
  // Optional: returns once its files are whole, and fails if they are not.
  bool (*stop)(struct source_run *run, struct error *error);
  // Brings what is left of its files, logs and symbols into the capture. It is called once the profiler has
  // ended, however that happened, and also by `sonde restore`, with an empty plan and perhaps a second time.
  // If it fails, the run's folder stays on the device.
  bool (*fetch)(struct source_run *run, struct error *error);
  // Optional: checks what was fetched, after a run that stopped well.
  bool (*validate)(struct source_run *run, struct error *error);
};

// The first is the default.
#define SOURCES(X) X(perf) X(torch) X(jax) X(pjrt) X(pypto) X(memstat) X(nx)

#define AS_SOURCE_DECLARATION(name) extern const struct source name##_source;
SOURCES(AS_SOURCE_DECLARATION)
extern const struct source *const sources[];
extern const size_t source_count;

// NULL when there is none.
const struct source *source_for(const struct device *device, const char *name);
bool plan_has_source(const struct record_plan *plan, const struct source *wanted);

// Fills in a run for a source's entry in a capture, which it takes over, and makes its folders. The run must
// be freed whatever the result.
bool source_run_open(struct source_run *run, struct manifest_source entry, const char *capture,
                     const char *target, struct error *error);
// Fails unless each of the plan's pids is a process. `finder` is a command that finds one by name.
bool source_run_check_pids(const struct source_run *run, const char *finder, struct error *error);
// The plan's pids, or else the command's, with commas between. The caller frees it.
char *source_run_pids(const struct source_run *run);
// Stores the file `name` of the device's folder `from` under that name in the source's, unless it is there.
// With `is_chunk` it is then handed over as data.
bool source_run_store(struct source_run *run, const char *from, const char *name, bool is_chunk,
                      struct error *error);
// Fetches, and clears the entry's `unfetched` if nothing stays behind.
bool source_run_fetch(struct source_run *run, struct error *error);
void source_run_free(struct source_run *run);
