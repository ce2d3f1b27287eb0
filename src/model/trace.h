// One input, in neutral terms. Every reader fills this, and every report and writer reads it.
//
// A reader fills a trace, which is then finished (model/finish), and from then on only read. A selection
// makes a view of it (model/select). Its tables are declared in model/schema. Rows refer to one another by
// index, with NONE for nothing, and never move. Times are nanoseconds on the input's own clock. A zeroed
// trace is empty.
#pragma once

#include "model/clock.h"
#include "model/notes.h"
#include "model/schema/allocations.h"
#include "model/schema/measures.h"
#include "model/schema/pending.h"
#include "model/schema/slices.h"
#include "model/schema/states.h"
#include "model/schema/tracks.h"
#include "model/schema/work.h"
#include "model/stacks.h"

// From the first time of anything to the last.
struct extent {
  int64_t start, end;
  bool known;
};

static inline void extent_cover(struct extent *extent, int64_t start, int64_t end) {
  if (!extent->known || start < extent->start) extent->start = start;
  if (!extent->known || end > extent->end) extent->end = end;
  extent->known = true;
}

static inline int64_t extent_length(struct extent extent) { return extent.end - extent.start; }

// An input's place in a job of several processes.
struct rank {
  bool known;
  int64_t number;
  int64_t world_size; // 0 when not given
  int64_t least_size; // as the ranks that it exchanged data with show
};

// How the recorded command ran, where the recording lasted as long as it did.
struct command_run {
  bool known;
  int64_t elapsed;
  int64_t status; // as a shell gives it: 128 more than the signal that ended it
};

// When a profiler was really recording, on the clock of its samples. 0 where its data shows that well enough.
struct recording_window {
  int64_t began, ended;
};

struct trace {
  struct strings strings;
  string_id name;     // the input, as the user would write it
  const char *format; // the reader's name
  struct extent extent;
  int64_t origin;     // the input's start, from which users' times count. Selection does not move it
  clock_points clock; // to wall time
  bool is_monotonic;  // its times are its machine's CLOCK_MONOTONIC
  struct rank rank;
  struct command_run command;
  note_list notes;
  bool is_view;     // of another trace, which owns its strings and the tables that it has not changed
  bool is_narrowed; // a view that a selection has left something out of
  // Only while an export is written or read
  int64_t export_shift; // how much later the file's own times are
  bool lacks_wall_time; // though the file may have it from other inputs

  ARRAY(struct group) groups;
  ARRAY(struct track) tracks;

  ARRAY(struct slice) slices;          // in the input's order
  ARRAY(struct slice_details) details; // by slice, as far as any has them; use trace_details
  ARRAY(struct argument) arguments;
  ARRAY(struct facts) facts; // in order of slice
  ARRAY(struct aggregate) aggregates;
  ARRAY(struct round) rounds;
  struct pending pending;

  // Made by trace_finish
  u32_array order;          // slices by track, then by start; so each comes after its parent
  ARRAY(struct flow) flows; // in order of `to`. A reader that knows both slices may add its own
  ARRAY(struct work) work;  // in the order of `order`
  ARRAY(struct host_call) host_calls;
  ARRAY(struct step) steps; // by start
  // By slice: when the last work that it depends on ended, or UNKNOWN. Empty without a task graph
  i64_array ready;

  // Made by selecting a step
  struct extent step_on_host;
  i64_array held; // by slice: when the last work of another step that it waited behind ended, or UNKNOWN

  // Made by selecting a time
  struct extent window;
  ARRAY(struct margin) margins; // by track, or empty

  ARRAY(struct counter) counters;
  ARRAY(struct counter_point) counter_points; // in the input's order
  ARRAY(struct allocation) allocations;
  enum leak_check leak_check;

  ARRAY(struct dispatch) dispatches;
  ARRAY(struct measure) measures;
  ARRAY(struct figure) figures;

  ARRAY(struct event) events;
  struct keys event_names;
  ARRAY(struct sample) samples; // in the input's order, which need not be that of time
  struct stacks stacks;
  int64_t lost_samples;
  ARRAY(struct source_file) source_files;

  ARRAY(struct state_interval) states;
  bool has_only_named_waits; // a selection by name left out the other states
};

// What exports and SQL hold of an input as a whole. See model/schema/column.h.
// clang-format off
#define INPUT_COLUMNS(X) \
  X(string_id, name, TEXT, 0, "its path") \
  X(int64_t, export_shift, NUMBER, NEVER, "see above", .flags = JSON_NATIVE | NOT_IN_SQL) \
  X(bool, extent.known, FLAG, false, "it has times", .flags = JSON_NATIVE | NOT_IN_SQL) \
  X(int64_t, extent.start, TIME, NEVER, "its first time", .name = "start_ns", ONLY_WITH(extent.known)) \
  X(int64_t, extent.end, TIME, NEVER, "its last", .name = "end_ns", ONLY_WITH(extent.known), .flags = NOT_IN_SQL) \
  X(bool, rank.known, FLAG, false, "it has a rank", .flags = JSON_NATIVE | NOT_IN_SQL) \
  X(int64_t, rank.number, AMOUNT, NEVER, "its rank in a job of several processes", .name = "rank", \
    ONLY_WITH(rank.known)) \
  X(int64_t, rank.world_size, AMOUNT, 0, "the number of ranks in that job", .name = "world_size") \
  X(int64_t, lost_samples, AMOUNT, NEVER, "samples that the profiler dropped") \
  X(enum leak_check, leak_check, CHOICE(leak_check_names), LEAKS_NOT_CHECKED, "listed, unknown or not_checked", \
    .json_name = "leaks", .needs = NEED_ALLOCATIONS) \
  X(bool, lacks_wall_time, FLAG, false, "see above", .flags = NOT_IN_SQL) \
  X(bool, command.known, FLAG, false, "a command was timed", .flags = JSON_NATIVE | NOT_IN_SQL) \
  X(int64_t, command.elapsed, AMOUNT, NEVER, "how long it ran", .name = "elapsed_ns", ONLY_WITH(command.known), \
    .flags = NOT_IN_SQL) \
  X(int64_t, command.status, NUMBER, NEVER, "how it ended", .name = "exit_status", ONLY_WITH(command.known), \
    .flags = NOT_IN_SQL) \
  X(int64_t, rank.least_size, AMOUNT, 0, "the fewest ranks that its job can have", .name = "least_world_size", \
    .flags = NOT_IN_SQL)
// clang-format on

uint32_t trace_add_group(struct trace *trace, struct group group);
uint32_t trace_add_track(struct trace *trace, struct track track);
// Events are told apart by name. NONE past EVENT_LIMIT.
uint32_t trace_add_event(struct trace *trace, struct event event);
// In order of slice, and once for each.
void trace_add_facts(struct trace *trace, struct facts facts);
// A value that is no finite number is left out, with a note.
void trace_add_counter_point(struct trace *trace, struct counter_point point);
// Leaves out a value that is UNKNOWN.
void trace_add_int_argument(struct trace *trace, const char *key, int64_t value);
// Gives a slice its category, and the arguments from `first_argument` to the last.
void trace_describe_slice(struct trace *trace, uint32_t slice, string_id category, size_t first_argument);
void trace_free(struct trace *trace);

// The profiler's own instants can have wild times, so they do not count toward the extent.
static inline void trace_cover_slice(struct trace *trace, const struct slice *slice) {
  if (slice->duration || slice->class != CLASS_BOOKKEEPING)
    extent_cover(&trace->extent, slice->start, slice_end(slice));
}

// A reader's inner loop fills the next slice where it will lie, since a copy of what was just written stalls
// the processor. It is zeroed, and no row until it is kept.
static inline struct slice *trace_next_slice(struct trace *trace) {
  ARRAY_RESERVE(trace->slices, trace->slices.count + 1);
  return memset(&trace->slices.items[trace->slices.count], 0, sizeof(struct slice));
}

// Start and end must be within TIME_LIMIT.
static inline uint32_t trace_keep_slice(struct trace *trace) {
  const struct slice *slice = &trace->slices.items[trace->slices.count];
  trace_cover_slice(trace, slice);
  trace->pending.has_unfinished |= slice->flags & SLICE_UNFINISHED;
  return (uint32_t)trace->slices.count++;
}

static inline uint32_t trace_add_slice(struct trace *trace, struct slice slice) {
  *trace_next_slice(trace) = slice;
  return trace_keep_slice(trace);
}

static inline struct slice_details trace_details(const struct trace *trace, uint32_t slice) {
  return slice < trace->details.count ? trace->details.items[slice] : (struct slice_details){0};
}

// NULL when the reader gave none for the slice.
const struct facts *trace_facts(const struct trace *trace, uint32_t slice);
// Where the flows to the slice begin, or would.
size_t trace_first_flow_to(const struct trace *trace, uint32_t slice);
// NULL before the first step. The step may have ended by then.
const struct step *trace_last_step_begun(const struct trace *trace, int64_t time);
// The place of the step that holds the time, or NONE.
uint32_t trace_step_at(const struct trace *trace, int64_t time);
// Whether any of its work is communication.
bool trace_communicates(const struct trace *trace);

static inline struct span trace_span(const struct trace *trace, string_id id) {
  return strings_span(&trace->strings, id);
}

static inline const char *trace_text(const struct trace *trace, string_id id) {
  return strings_text(&trace->strings, id);
}

static inline const struct group *trace_group_of(const struct trace *trace, uint32_t track) {
  return &trace->groups.items[trace->tracks.items[track].group];
}

static inline bool trace_is_work(const struct trace *trace, const struct slice *slice) {
  return class_is_work(slice->class) && !trace->tracks.items[slice->track].derived &&
         trace_group_of(trace, slice->track)->side == SIDE_DEVICE;
}
