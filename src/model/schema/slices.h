// Timed spans: slices, their arguments, and sums of slices.
#pragma once

#include "model/schema/column.h"

// Of two slices with the same start and length, the one listed first is the outer.
enum slice_class {
  CLASS_BOOKKEEPING, // the profiler's own
  CLASS_STEP,
  CLASS_ANNOTATION,
  CLASS_OTHER, // a function, or anything else
  CLASS_OPERATOR,
  CLASS_LAUNCH, // a host call into the device's runtime
  CLASS_SYNC,   // a wait, on either side
  // Work, when it is on a device's track that is not derived
  CLASS_COMMUNICATION,
  CLASS_MEMORY,
  CLASS_COMPUTE,
  CLASS_COUNT,
};

enum slice_flag {
  SLICE_HIDDEN = 1,     // by a selection. Whoever shows slices must pass over these
  SLICE_UNFINISHED = 2, // it awaits an end mark; once finished, it had none and runs to the trace's end
  SLICE_ASYNC = 4,      // it takes no part in nesting
  SLICE_PROGRAM = 8,    // one run of a program. The most repeated one gives the steps when nothing else does
  SLICE_HAS_FACTS = 16,
  SLICE_NEVER_ENDS = 32,  // unfinished, and no end mark can be its own
  SLICE_SPONTANEOUS = 64, // work that no call launches, such as a page migration
  SLICE_WORK_LOST = 128,  // a launch whose work's record is missing from the input
};

// The flags that reading cannot work out again, and their names in exports. The list ends with no name.
enum {
  STORED_SLICE_FLAGS = SLICE_UNFINISHED | SLICE_ASYNC | SLICE_PROGRAM | SLICE_SPONTANEOUS | SLICE_WORK_LOST
};
extern const struct stored_flag {
  const char *name;
  enum slice_flag bit;
} stored_flags[];

// What a slice is for, beyond its class. It follows from names, so exports need not store it.
enum purpose {
  PURPOSE_UNKNOWN,
  PURPOSE_LOAD_DATA,     // fetching a step's input, or waiting for it
  PURPOSE_BACKWARD,      // part of a backward pass, which a thread of the framework's may run
  PURPOSE_PLUMBING,      // a framework's own wrapper or frame, which says nothing of the work inside it
  PURPOSE_COLLECTIVE,    // a range on the host, all of whose work is communication
  PURPOSE_CONTROL_FLOW,  // a loop or call on a device. If it holds other work, that alone counts
  PURPOSE_WAIT,          // a thread's wait for a lock, a queue or a file
  PURPOSE_LAUNCH_KERNEL, // a call that always leads to work, unless a graph is being captured
  PURPOSE_BEGIN_CAPTURE,
  PURPOSE_END_CAPTURE,
  PURPOSE_RECORD_EVENT, // a call that marks a place in a stream
  PURPOSE_AWAIT_EVENT,  // a call that makes a stream wait for such a mark
  PURPOSE_SERVE_BATCH,  // one step of an inference server
};

enum argument_type {
  ARGUMENT_INT,
  ARGUMENT_UNSIGNED, // above INT64_MAX
  ARGUMENT_REAL,
  ARGUMENT_BOOL,
  ARGUMENT_TEXT,
  ARGUMENT_JSON, // valid compact JSON in `text`: an array, an object, null or a huge number
};

extern const char *const class_names[], *const argument_type_names[];

// clang-format off

// There can be hundreds of millions, so what only some have is in `facts` and `details`. Exports hold slices
// as events, so a new column of a slice goes into `facts`.
#define SLICE_COLUMNS(X) \
  X(int64_t, start, TIME, NEVER, "when it began", .name = "start_ns") \
  X(int64_t, duration, LENGTH, NEVER, "its length; 0 for an instant", .name = "duration_ns") \
  X(string_id, name, TEXT, 0, "its name") \
  X(uint32_t, track, ROW(TRACKS), NEVER, "its track", .name = "track_id") \
  X(uint32_t, parent, ROW(SLICES), NONE, "the innermost slice of its track that contains it", .name = "parent_id", \
    .flags = WORKED_OUT) \
  X(uint8_t, class, CHOICE(class_names), NEVER, \
    "compute, memory, communication, sync, launch, operator, annotation, step, bookkeeping or other") \
  X(uint8_t, flags, NUMBER, NEVER, "enum slice_flag", .flags = NOT_IN_SQL) \
  X(uint8_t, purpose, NUMBER, NEVER, "enum purpose", .flags = FOR_FINISH | NOT_IN_SQL)
struct slice { SLICE_COLUMNS(AS_MEMBER) };

#define DETAIL_COLUMNS(X) \
  X(string_id, category, TEXT, 0, "the producer's own category") \
  X(uint32_t, first_argument, POSITION(ARGUMENTS), NEVER, "where its arguments begin") \
  X(uint32_t, argument_count, AMOUNT, NEVER, "how many they are")
struct slice_details { DETAIL_COLUMNS(AS_MEMBER) };

// Runs of something that the input gives only as sums. They have no place on a timeline.
#define AGGREGATE_COLUMNS(X) \
  X(string_id, name, TEXT, 0, "its name") \
  X(uint32_t, track, ROW(TRACKS), NEVER, "its track", .name = "track_id") \
  X(enum slice_class, class, CHOICE(class_names), NEVER, "as for a slice") \
  X(int64_t, count, AMOUNT, NEVER, "the number of runs") \
  X(int64_t, total, AMOUNT, NEVER, "their lengths, added up", .name = "total_ns") \
  X(int64_t, self, AMOUNT, NEVER, "their self times, added up", .name = "self_ns") \
  X(int64_t, shortest, NUMBER, UNKNOWN, "the shortest", .name = "min_ns")
struct aggregate { AGGREGATE_COLUMNS(AS_MEMBER) };

#define ARGUMENT_COLUMNS(X) \
  X(string_id, key, TEXT, 0, "its name") \
  X(enum argument_type, type, CHOICE(argument_type_names), NEVER, "its type") \
  X(uint64_t, bits, ARGUMENT, NEVER, "its value")

// clang-format on

struct argument {
  string_id key;
  enum argument_type type;
  union {
    int64_t integer; // a bool too
    uint64_t bits;
    double real;
    string_id text;
  };
};

static inline int64_t slice_end(const struct slice *slice) { return slice->start + slice->duration; }
static inline bool slice_is_shown(const struct slice *slice) { return !(slice->flags & SLICE_HIDDEN); }
static inline bool class_is_work(enum slice_class class) { return class >= CLASS_COMMUNICATION; }
static inline const char *class_name(enum slice_class class) { return class_names[class]; }
