// What a device did, on whose behalf, and in which step.
#pragma once

#include "model/schema/column.h"

// Any flow from the host to a device is a launch, whatever its reader called it.
enum flow_kind { FLOW_LAUNCH, FLOW_DEPENDENCY, FLOW_WAIT, FLOW_OTHER, FLOW_KIND_COUNT };

extern const char *const flow_kind_names[];
static inline const char *flow_kind_name(enum flow_kind kind) { return flow_kind_names[kind]; }

// Exports store the numbers of these three.
enum dtype {
  DTYPE_UNKNOWN,
  DTYPE_FLOAT64,
  DTYPE_FLOAT32,
  DTYPE_TF32, // stored as float32, and multiplied with fewer bits
  DTYPE_FLOAT16,
  DTYPE_BFLOAT16,
  DTYPE_FLOAT8,
  DTYPE_COMPLEX64,
  DTYPE_COMPLEX128,
  DTYPE_INT64,
  DTYPE_INT32,
  DTYPE_INT16,
  DTYPE_INT8,
  DTYPE_BOOL,
};

enum work_kind {
  KIND_UNKNOWN,
  KIND_MATMUL,
  KIND_CONVOLUTION,
  KIND_ATTENTION,
  KIND_NORMALIZATION,
  KIND_ELEMENTWISE,
  KIND_REDUCTION,
  KIND_COPY,
  KIND_COMMUNICATION,
  KIND_OTHER,
};

// Where the slices around a launch disagree, the later phase wins.
enum phase {
  PHASE_UNKNOWN,
  PHASE_FORWARD,
  PHASE_BACKWARD,
  PHASE_OPTIMIZER,
  PHASE_PREFILL,
  PHASE_DECODE,
  PHASE_MIXED
};

extern const char *const dtype_names[], *const work_kind_names[], *const phase_names[];

static inline double dtype_size(enum dtype type) {
  return (const uint8_t[]){0, 8, 4, 4, 2, 2, 1, 8, 16, 8, 4, 2, 1, 1}[type];
}
static inline bool dtype_is_integer(enum dtype type) { return type >= DTYPE_INT64; }

// clang-format off

#define FLOW_COLUMNS(X) \
  X(uint32_t, from, ROW(SLICES), NEVER, "the slice that it leaves", .name = "from_id", .flags = JSON_NATIVE) \
  X(uint32_t, to, ROW(SLICES), NEVER, "the slice that it reaches", .name = "to_id", .flags = JSON_NATIVE) \
  X(enum flow_kind, kind, CHOICE(flow_kind_names), NEVER, "launch, dependency, wait or other", .flags = JSON_NATIVE)
struct flow { FLOW_COLUMNS(AS_MEMBER) };

// What a reader knows about one slice. Work that lacks an op, a scope, a source or a shape takes it from the
// slices around its launch.
#define FACT_COLUMNS(X) \
  X(uint32_t, slice, ROW(SLICES), NEVER, "the slice that it is", .name = "slice_id", .flags = JSON_NATIVE) \
  X(string_id, op, TEXT, 0, "the innermost operator around its launch, or its HLO op") \
  X(string_id, category, TEXT, 0, "its HLO category, or else its class") \
  X(string_id, scope, TEXT, 0, "its annotation or name scope") \
  X(string_id, source, TEXT, 0, "the file and line that it came from", .needs = NEED_ORIGINS) \
  X(string_id, shape, TEXT, 0, "the shapes that it worked on", .needs = NEED_ORIGINS) \
  X(int64_t, flops, AMOUNT, UNKNOWN, "its floating-point operations", .needs = NEED_COSTS) \
  X(int64_t, bytes, AMOUNT, UNKNOWN, "the bytes that it moved", .needs = NEED_COSTS) \
  X(string_id, collective, TEXT, 0, "for communication, what it does") \
  X(string_id, peers, TEXT, 0, "for communication, its group of ranks") \
  X(int64_t, message_bytes, AMOUNT, UNKNOWN, "for communication, the size of its message", .needs = NEED_COSTS) \
  X(uint32_t, group_size, AMOUNT, 0, "for communication, the number of ranks in its group", .needs = NEED_COSTS) \
  X(string_id, module, TEXT, 0, "the path of its module in the model", .needs = NEED_ORIGINS) \
  X(uint8_t, phase, CHOICE(phase_names), 0, "forward, backward, optimizer, prefill, decode or mixed", \
    .needs = NEED_ORIGINS) \
  X(bool, recomputed, FLAG, false, "1 if checkpointing ran it again in a backward pass", .needs = NEED_ORIGINS) \
  X(uint8_t, kind, CHOICE(work_kind_names), 0, "matmul, convolution, attention, and so on", .needs = NEED_COSTS) \
  X(uint8_t, dtype, CHOICE(dtype_names), 0, "the type of its operands or its message", .needs = NEED_COSTS) \
  X(bool, continues_call, FLAG, false, "1 if another piece of work has the flops and bytes of its call", \
    .needs = NEED_COSTS) \
  X(bool, shares_call, FLAG, false, "its flops and bytes are those of several kernels", .flags = NOT_IN_SQL)
struct facts { FACT_COLUMNS(AS_MEMBER) };

// A kernel, copy, memset or task on a device. A selection may hide and clip its launch, but not the times here.
#define WORK_COLUMNS(X) \
  FACT_COLUMNS(X##_OF_FACTS) \
  X(uint32_t, launch, ROW(SLICES), NONE, "the host's slice that launched it", .name = "launch_id") \
  X(uint32_t, step, ROW(STEPS), NONE, "the step in which it was launched", .name = "step_id") \
  X(int64_t, launch_start, TIME, NEVER, "when the launch began", ONLY_WITH(launch), .flags = NOT_IN_SQL) \
  X(int64_t, launch_duration, LENGTH, NEVER, "its length", ONLY_WITH(launch), .flags = NOT_IN_SQL) \
  X(int64_t, queued, NUMBER, NEVER, "after its launch returned, the wait behind earlier work on its track", \
    .name = "queued_ns", ONLY_WITH(launch)) \
  X(int64_t, latency, NUMBER, NEVER, "the rest of the time from then until it began", .name = "latency_ns", \
    ONLY_WITH(launch)) \
  X(uint32_t, caller, ROW(SLICES), NONE, "the slice that waited for its backward pass", .flags = NOT_IN_SQL) \
  X(uint32_t, thread, ROW(TRACKS), NONE, "the thread that first asked for it", .flags = NOT_IN_SQL) \
  X(uint32_t, call, ROW(SLICES), NONE, "the innermost operator around its launch", .flags = NOT_IN_SQL) \
  X(string_id, costed_op, TEXT, 0, "the operator that its cost is of, if it has one", .flags = NOT_IN_SQL) \
  X(string_id, shaped_op, TEXT, 0, "its op and shape as one name", .flags = NOT_IN_SQL, .needs = NEED_ORIGINS)
#define AS_MEMBER_OF_FACTS(...)
struct work { struct facts facts; WORK_COLUMNS(AS_MEMBER) };

// An operator that ran on the host, in a trace with no device work.
#define HOST_CALL_COLUMNS(X) \
  FACT_COLUMNS(X##_OF_FACTS) \
  X(int64_t, own, AMOUNT, NEVER, "its time, less that of the other calls inside it")
struct host_call { struct facts facts; HOST_CALL_COLUMNS(AS_MEMBER) };

#define STEP_COLUMNS(X) \
  X(int64_t, number, NUMBER, NEVER, "its number", .name = "step") \
  X(int64_t, start, TIME, NEVER, "when it began", .name = "start_ns") \
  X(int64_t, duration, LENGTH, NEVER, "its length", .name = "duration_ns") \
  X(bool, hidden, FLAG, false, "by a selection", .flags = INTERNAL)
struct step { STEP_COLUMNS(AS_MEMBER) };

// One launch of a device's program, as the device itself times it.
#define ROUND_COLUMNS(X) \
  X(int64_t, number, NUMBER, NEVER, "its number", .name = "round") \
  X(int64_t, start, TIME, NEVER, "when it began", .name = "start_ns") \
  X(int64_t, setup, NUMBER, NEVER, "before its first work", .name = "setup_ns") \
  X(int64_t, work, NUMBER, NEVER, "from its first work to its last", .name = "work_ns") \
  X(int64_t, teardown, NUMBER, NEVER, "after its last work", .name = "teardown_ns")
struct round { ROUND_COLUMNS(AS_MEMBER) };

// A row of the tables that hold one time for each slice.
#define MOMENT_COLUMNS(X) X(int64_t, time, TIME, UNKNOWN, "when")
struct moment { MOMENT_COLUMNS(AS_MEMBER) };

// clang-format on

static inline struct facts no_facts(uint32_t slice) {
  static const struct facts unknown = {FACT_COLUMNS(AS_UNKNOWN)};
  struct facts facts = unknown;
  facts.slice = slice;
  return facts;
}

// The work on either side of a selection by time, on one track. It bounds the gaps that the edges cut.
struct margin {
  int64_t last_start, idle_since; // of the work before, or UNKNOWN
  int64_t resumes;                // the start of `next`, or UNKNOWN
  struct work next;
};

#define NO_MARGIN ((struct margin){UNKNOWN, UNKNOWN, UNKNOWN})

static inline bool margin_surrounds_window(const struct margin *margin) {
  return margin->idle_since != UNKNOWN && margin->resumes != UNKNOWN;
}
