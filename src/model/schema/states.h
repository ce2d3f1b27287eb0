// What threads were doing between context switches.
#pragma once

#include "model/schema/column.h"

enum thread_state {
  STATE_RUNNING,
  STATE_RUNNABLE, // waiting for a processor
  STATE_SLEEPING, // waiting for an event, such as a lock, a timer or data
  STATE_BLOCKED,  // the same, but no signal can end it, as with a disk
  STATE_COUNT,
};

extern const char *const thread_state_names[];

// clang-format off

// A thread's intervals are in order of time, and follow one another without overlap.
#define STATE_COLUMNS(X) \
  X(int64_t, start, TIME, NEVER, "when it began", .name = "start_ns") \
  X(int64_t, duration, LENGTH, NEVER, "its length", .name = "duration_ns") \
  X(uint32_t, track, ROW(TRACKS), NEVER, "its thread", .name = "track_id") \
  X(uint32_t, stack, ROW(STACKS), NONE, "where the thread stopped running", .name = "stack_id", \
    .needs = NEED_STACKS) \
  X(enum thread_state, state, CHOICE(thread_state_names), NEVER, "running, runnable, sleeping or blocked") \
  X(string_id, function, TEXT, 0, "the program's own innermost function that waited", .flags = WORKED_OUT) \
  X(string_id, waited_in, TEXT, 0, "the call that it waited in", .flags = WORKED_OUT) \
  X(string_id, label, TEXT, 0, "for a timeline", .flags = INTERNAL)
struct state_interval { STATE_COLUMNS(AS_MEMBER) };

static inline bool state_is_wait(enum thread_state state) { return state >= STATE_SLEEPING; }
