// One input, in neutral terms. Every reader fills this, and every report and writer reads it.
//
// A trace is filled (by a reader), then finished (model/finish.h), then perhaps narrowed
// (model/selection.h), and from then on only read. Rows refer to one another by index, with NONE for
// nothing, and never move. Times are nanoseconds on the input's own clock. A zeroed trace is empty.
#pragma once

#include "model/clock.h"
#include "model/notes.h"
#include "model/stacks.h"

// What a caller will look at. Readers may leave out the rest.
enum need {
  NEED_FRAMES = 1,  // the frame that each sample hit
  NEED_CALLERS = 2, // and the frames above it
  NEED_SYMBOLS = 4, // function names for frames
  NEED_EVERYTHING = 0xFF,
};

// A figure that the input does not give.
#define UNKNOWN INT64_MIN

enum side { SIDE_HOST, SIDE_DEVICE };

// A process or a device.
struct group {
  string_id name;
  enum side side;
  int64_t pid;   // or UNKNOWN
  int64_t order; // among groups, lowest first
};

// A thread, a stream or a core.
struct track {
  uint32_t group;
  string_id name;
  int64_t tid;   // or UNKNOWN
  int64_t order; // within the group
};

// What makes a profiler take a sample.
struct event {
  string_id name;
  bool counts_time; // weights are nanoseconds
};

struct sample {
  int64_t time;
  int64_t weight;
  uint32_t stack;
  uint32_t track;
  string_id comm; // the thread's name at that moment
  uint16_t event;
  uint16_t cpu;
};

enum { EVENT_LIMIT = UINT16_MAX, NO_CPU = UINT16_MAX };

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

struct trace {
  struct strings strings;
  string_id name;     // the input, as the user would write it
  const char *format; // the reader's name
  struct extent extent;
  int64_t origin;     // the input's start, from which users' times count. Selection does not move it
  clock_points clock; // to wall time
  note_list notes;

  ARRAY(struct group) groups;
  ARRAY(struct track) tracks;

  ARRAY(struct event) events;
  ARRAY(struct sample) samples; // in the input's order, which need not be that of time
  struct stacks stacks;
  int64_t lost_samples;
};

uint32_t trace_add_group(struct trace *trace, struct group group);
uint32_t trace_add_track(struct trace *trace, struct track track);
// Events are told apart by name. NONE past EVENT_LIMIT.
uint32_t trace_add_event(struct trace *trace, struct event event);
void trace_free(struct trace *trace);

static inline struct span trace_span(const struct trace *trace, string_id id) {
  return strings_span(&trace->strings, id);
}

static inline const char *trace_text(const struct trace *trace, string_id id) {
  return strings_text(&trace->strings, id);
}

static inline const struct group *trace_group_of(const struct trace *trace, uint32_t track) {
  return &trace->groups.items[trace->tracks.items[track].group];
}
