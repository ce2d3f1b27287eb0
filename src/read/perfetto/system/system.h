// What a system trace adds: the kernel's events, GPUs and frames.
//
// The kernel's events come in runs of one CPU each, and threads change CPU. So they are gathered, put in
// order of time, and only then played.
#pragma once

#include "read/perfetto/reading.h"

// The others are atrace's letters.
enum kernel_event_kind { EVENT_SWITCH, EVENT_WAKING, EVENT_NEW_TASK, EVENT_RENAME, EVENT_LOSS };

// Packed, since all of a trace's are held until they are sorted.
struct __attribute__((packed)) kernel_event {
  int64_t time;
  int64_t value;  // the outgoing thread's state, a new task's flags, a cookie, or a counter's value
  uint32_t actor; // the thread that emitted it, or that a switch took off; NONE if that is not given
  uint32_t other; // the thread that is switched in, woken or made; or a mark's pid
  string_id name;
  uint32_t place; // the CPU, or the name of a mark's track
  uint8_t kind;
};

// All that have had one tid, in turn.
struct kernel_thread {
  int64_t tid, pid; // pid may be UNKNOWN
  string_id name;
  uint32_t track; // or NONE
  bool is_known;  // its state
  enum thread_state state;
  int64_t since;
  u32_array open; // its unfinished slices, outermost first
};

struct gpu_counter {
  string_id name;
  bool looks_forward;
  int64_t last_time; // 0 before the first value
};

struct system_trace {
  ARRAY(struct kernel_event) events;
  struct keys thread_keys, cpu_keys; // a machine, and a tid or a CPU's number
  ARRAY(struct kernel_thread) threads;
  u32_array running; // by CPU: a thread, or NONE
  u32_array names;   // of the bundle that is being read
  int64_t clock_offset, started;
  int64_t whole_from; // when the last CPU's events begin, if the buffer wrapped around
  int64_t lost_before, lost_after, skipped_events, cut_off;
  bool has_clock_offset, has_wakings;
  int64_t kernel; // its version, as 100 * major + minor

  struct keys group_keys, track_keys, counter_keys, open_keys;
  u32_array groups, tracks, counters, open_slices;

  u32_array queue_names, stage_names; // by index
  struct keys gpu_counter_keys;
  ARRAY(struct gpu_counter) gpu_counters;
};

#define KERNEL_LOSS "the kernel dropped events while recording; raise buffer_size_kb in ftrace_config"

// system.c
struct system_trace *system_of(struct reading *reading);
uint32_t kernel_thread_for(struct system_trace *system, uint64_t machine, uint64_t tid);
uint32_t kernel_thread_track(struct reading *reading, uint32_t id);
// The group of the machine's CPUs, or of a GPU.
uint32_t cpus_group(struct reading *reading, uint64_t machine);
uint32_t gpu_group(struct reading *reading, uint64_t machine, uint64_t gpu);
uint32_t named_track(struct reading *reading, uint32_t group, string_id name);
void add_named_point(struct reading *reading, uint32_t group, string_id name, int64_t time, double value);
// Where the unfinished slice with this key is kept, or NONE. Valid until the next call.
uint32_t *open_slice_at(struct system_trace *system, uint64_t owner, uint64_t cookie);
uint32_t begin_slice(struct trace *trace, int64_t time, string_id name, uint32_t track, uint8_t flags);
void end_slice(struct trace *trace, uint32_t id, int64_t time);

// ftrace.c
void read_ftrace_bundle(struct reading *reading, const struct packet *packet, struct span bytes);
void read_ftrace_stats(struct reading *reading, struct span stats);
void read_sys_stats(struct reading *reading, const struct packet *packet, struct span stats);

// atrace.c
// Fills in the event from a print's text. False if that is no mark.
bool parse_mark(struct reading *reading, struct span text, struct kernel_event *event);
void play_mark(struct reading *reading, const struct kernel_event *event);

// scheduling.c
void play_scheduling(struct reading *reading, const struct kernel_event *event);

// gpu.c
void read_gpu_stage(struct reading *reading, const struct packet *packet, struct span stage);
void read_gpu_counters(struct reading *reading, const struct packet *packet, struct span event);

// frames.c
void read_frame_event(struct reading *reading, const struct packet *packet, struct span event);
