// Samples, and their call stacks.
#pragma once

#include "model/schema/column.h"

enum { EVENT_LIMIT = UINT16_MAX, NO_CPU = UINT16_MAX };

// clang-format off

// What makes a profiler take a sample.
#define EVENT_COLUMNS(X) \
  X(string_id, name, TEXT, 0, "its name") \
  X(bool, counts_time, FLAG, false, "1 if its samples' weights are nanoseconds")
struct event { EVENT_COLUMNS(AS_MEMBER) };

#define SAMPLE_COLUMNS(X) \
  X(int64_t, time, TIME, NEVER, "when it was taken", .name = "time_ns", .flags = JSON_NATIVE) \
  X(int64_t, weight, AMOUNT, NEVER, "its period; add weights up only within one event", .flags = JSON_NATIVE) \
  X(uint32_t, stack, ROW(STACKS), NONE, "its call stack", .name = "stack_id", .flags = JSON_NATIVE, \
    .needs = NEED_STACKS) \
  X(uint32_t, track, ROW(TRACKS), NEVER, "its thread", .name = "track_id", .flags = JSON_NATIVE) \
  X(string_id, comm, TEXT, 0, "its thread's name at that moment") \
  X(uint16_t, event, ROW(EVENTS), NEVER, "its event", .flags = JSON_NATIVE | NOT_IN_SQL) \
  X(uint16_t, cpu, AMOUNT, NO_CPU, "the processor that it ran on") \
  X(int64_t, count, AMOUNT, 0, "where the input gives only sums, with no times: how many samples it stands for")
struct sample { SAMPLE_COLUMNS(AS_MEMBER) };

static inline bool sample_has_time(const struct sample *sample) { return !sample->count; }
static inline int64_t sample_count(const struct sample *sample) { return sample->count ? sample->count : 1; }

// A binary. The last three are for `sonde record`, which looks for the file on the device.
#define MODULE_COLUMNS(X) \
  X(string_id, path, TEXT, 0, "its binary", .name = "module", .flags = JSON_NATIVE) \
  X(string_id, build_id, TEXT, 0, "that binary's build id, in hex") \
  X(bool, kernel, FLAG, false, "1 in the operating system's kernel") \
  X(uint64_t, inode, NUMBER, 0, "set while nothing else identifies it", .flags = INTERNAL) \
  X(int64_t, first_mapped, NUMBER, 0, "on the clock of the recording's own file", .flags = INTERNAL) \
  X(int64_t, last_mapped, NUMBER, 0, "likewise", .flags = INTERNAL)
struct module { MODULE_COLUMNS(AS_MEMBER) };

#define FRAME_COLUMNS(X) \
  X(uint64_t, address, ADDRESS, NEVER, "an offset into the binary; for JIT code, the address; for the kernel, 0") \
  X(string_id, function, TEXT, 0, "its function", .flags = JSON_NATIVE) \
  X(uint32_t, module, ROW(MODULES), NONE, "if it is machine code", .flags = JSON_NATIVE | NOT_IN_SQL) \
  X(string_id, file, TEXT, 0, "its source file") \
  X(uint32_t, line, AMOUNT, 0, "its line in that file") \
  X(bool, inlined, FLAG, false, "1 if the compiler put its code into its caller")
struct frame { FRAME_COLUMNS(AS_MEMBER) };

// The outermost frame of every stack that does not reach its thread's start.
#define INCOMPLETE_STACK "[incomplete stack]"

// What tells whether a file of source code is still the one that was compiled.
#define SOURCE_FILE_COLUMNS(X) \
  X(string_id, path, TEXT, 0, "as frames have it", .flags = INTERNAL) \
  X(string_id, digest, TEXT, 0, "its SHA-256 when it was recorded", .flags = INTERNAL) \
  X(int64_t, built, NUMBER, 0, "when its binary was written, in Unix nanoseconds", .flags = INTERNAL)
struct source_file { SOURCE_FILE_COLUMNS(AS_MEMBER) };

#define STACK_COLUMNS(X) \
  X(uint32_t, caller, ROW(STACKS), NONE, "the stack without its innermost frame", .name = "caller_id", \
    .flags = JSON_NATIVE) \
  X(uint32_t, frame, ROW(FRAMES), NEVER, "its innermost frame", .name = "frame_id", .flags = JSON_NATIVE)
struct stack { STACK_COLUMNS(AS_MEMBER) };
