// The parts of recording with perf.
#pragma once

#include "model/trace.h"
#include "record/source.h"

// A count of context switches, and when it was read.
struct switch_count {
  int64_t count, time;
};

struct perf_state {
  // What the device allows
  int64_t processors;
  bool may_sample_kernel;

  bool records_wait_stacks;
  struct switch_count machine_switches, own_switches;
  bool has_jit_maps; // that are Sonde's doing

  struct strings symbols_tried;
  struct strings quiet_chunks; // those that no later one depends on
  size_t files_stored;
};

static inline struct perf_state *perf_state(const struct source_run *run) { return run->state; }

// perf_command.c
// What has been given up, since the device refused it.
struct concessions {
  bool no_build_ids;      // in mappings, before Linux 5.12
  bool no_kernel_callers; // some kernels refuse these to a user even when the kernel is not sampled
  bool no_compression;    // perf was built without zstd
  bool no_switches;       // before Linux 4.3; perf also blames these when it may record nothing at all
  unsigned buffer_halvings;
};

// Whether stacks are copied, to be unwound and dropped as they are stored.
bool perf_unwinds_when_stored(const struct source_run *run);
void perf_build_command(struct source_run *run, struct concessions concessions);
// Gives up whatever perf's log complains of. False if nothing is left that might help.
bool perf_concede(const struct source_run *run, struct span log, struct concessions *concessions);

// perf_messages.c
// Fills `error` with why perf ended badly and what to do. Returns false.
bool perf_explain_failure(struct source_run *run, struct span log, int status, struct error *error);
// If the device's disk is full, fills `error` with that and returns true.
bool perf_explain_full_disk(struct source_run *run, struct span log, struct error *error);
// Notes the warnings that change what the recording holds.
void perf_note_warnings(struct span log, note_list *notes);
// Notes the events that perf changed without a word, which only its file shows.
void perf_note_events(struct source_run *run, const struct trace *trace);

// perf_fetch.c
// `names` has one file of the source's folder to a line. Each is removed from the device once it is stored.
bool perf_store_files(struct source_run *run, struct span names, struct error *error);
// Looks at all the stored files together, and trims their symbols.
bool perf_finish_storing(struct source_run *run, struct error *error);

// commands.c
bool perf_store_command_lines(const struct source_run *run, struct span lines, struct error *error);
// Stores those of the processes that are new since the last call.
bool perf_poll_command_lines(struct source_run *run, struct error *error);

// wait_stacks.c
bool perf_begin_counting_switches(struct source_run *run, struct error *error);
// Stops recording the stacks of waits once threads switch too often.
bool perf_limit_wait_stacks(struct source_run *run, struct error *error);

// runtimes.c
// Adds the settings that make Node.js and Python name their functions, and has the journal remove their maps.
bool perf_runtime_environment(struct source_run *run, text_list *settings, struct error *error);
// Tells the journal which maps are this run's: those of the command's live processes, and of the trace's if
// one is given.
bool perf_claim_jit_maps(struct source_run *run, const struct trace *trace, struct error *error);
#define COLLECTED_JIT_MAPS "maps" // where undoing puts them, in the source's folder on the device
