// One recording while it is being read.
//
// It is read twice. The survey takes everything except samples and builds the history of every process.
// Then samples are looked up in that history by their own time. So nothing has to be sorted or queued, the
// second pass runs on many threads, and chunks, directories and ring-buffer order need no special handling.
#pragma once

#include "read/perf/format.h"
#include "read/perf/history.h"
#include "read/perf/sample.h"
#include "read/perf/tracks.h"
#include "read/reader.h"
#include "symbols/inode_table.h"
#include "symbols/symbolizer.h"

// A file with a header: the whole recording, or one of its --switch-output chunks.
struct perf_chunk {
  char *name; // for notes; empty when the recording is one file
  bool swapped, in_directory;
  bool untimed; // records cannot be ordered by time, so their position stands in for it
  struct perf_attrs attrs;
};

// A run of records: a chunk's data section, or one data.N of a directory.
struct perf_part {
  struct perf_chunk *chunk;
  struct blob blob;
  uint64_t start, end;
  bool has_header;
  bool cut;        // already noted as incomplete
  bool is_trusted; // Sonde has just recorded it, so it may expand without limit
  uint64_t first_time;
};

// The last three change no state.
enum thread_event_kind {
  THREAD_SWITCHED_IN,
  THREAD_SWITCHED_OUT,
  THREAD_PREEMPTED,
  THREAD_BORN,
  THREAD_EXITED,
  THREAD_LISTED, // by perf, as it began
  THREAD_STACK,  // a sample, just before a switch out
  THREAD_LOSS,   // the kernel had no room for some records, of any threads
};

struct thread_event {
  int64_t time;
  uint32_t pid, tid;
  enum thread_event_kind kind;
  uint32_t stack;
};

struct perf_recording {
  struct trace *trace;
  const struct read_options *options;
  char *kcore_symbols;           // where --kcore would have put them
  ARRAY(struct perf_part) parts; // in order of time

  string_id host_name, kernel_release, architecture;
  bool from_simpleperf;
  struct perf_history history;
  struct symbolizer symbolizer;
  struct inode_table inodes; // the capture's
  uint64_t kernel_start;
  bool kernel_has_no_start; // simpleperf gives it whatever no module holds, for the sake of BPF programs
  size_t sample_records;
  struct perf_tracks tracks;
  int64_t chain_ends[CHAIN_NO_RULE + 1]; // how many unwound stacks ended for each reason
  bool has_switches;
  ARRAY(struct thread_event) thread_events;

  // User call chains that came after their samples, by thread and cookie
  struct keys deferred_keys;
  ARRAY(struct span) deferred_chains;
  struct arena deferred_bytes;
};

// perf.c
// Opens the files and surveys them. The recording must be freed whatever the result, and must not move.
bool perf_recording_open(struct perf_recording *recording, struct input *input,
                         const struct read_options *options, struct trace *trace, struct error *error);
void perf_recording_free(struct perf_recording *recording);

// files.c
bool perf_open_files(struct perf_recording *recording, struct input *input, struct error *error);
void perf_close_files(struct perf_recording *recording);
bool perf_has_stack_copies(const struct perf_recording *recording);

// features.c
void perf_apply_feature(struct perf_recording *recording, struct perf_chunk *chunk, uint64_t feature,
                        struct span body);
void perf_apply_build_id(struct perf_recording *recording, uint16_t misc, struct cursor body);

// tracing_data.c
void perf_apply_tracing_data(struct perf_recording *recording, struct perf_chunk *chunk, struct span data);

// simpleperf.c
void simpleperf_apply_feature(struct perf_recording *recording, struct perf_chunk *chunk, uint64_t feature,
                              struct span body);
void simpleperf_apply_record(struct perf_recording *recording, struct perf_chunk *chunk,
                             const struct perf_record *record);
// Call it once every change is in the history.
void simpleperf_map_generated_code(struct perf_recording *recording);

// survey.c
bool perf_survey(struct perf_recording *recording, struct error *error);

// samples.c
bool perf_read_samples(struct perf_recording *recording, struct error *error);

// switches.c
void perf_find_states(struct perf_recording *recording, struct recording_window window);

// mappings.c
// One MMAP or MMAP2 record.
struct perf_mmap {
  bool in_kernel;
  uint32_t pid, protection, flags;
  uint64_t start, length, offset;
  int64_t time;
  struct span path;
  struct binary_identity identity;
};

// False for the kernel's own mapping, whose extent cannot be trusted and which is therefore the fallback.
bool perf_add_mapping(struct perf_recording *recording, const struct perf_mmap *mmap,
                      struct mapping *mapping);
