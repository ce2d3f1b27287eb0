// Where things happen: processes and devices, their threads, streams and cores, and their counters.
#pragma once

#include "model/schema/column.h"

enum side { SIDE_HOST, SIDE_DEVICE };

extern const char *const side_names[];
static inline const char *side_name(enum side side) { return side_names[side]; }

// clang-format off

// A process or a device.
#define GROUP_COLUMNS(X) \
  X(string_id, name, TEXT, 0, "its process or device", .name = "group_name", .flags = JSON_NATIVE | TITLED) \
  X(enum side, side, CHOICE(side_names), NEVER, "host or device") \
  X(int64_t, pid, NUMBER, UNKNOWN, "the number of its process or device") \
  X(int64_t, order, NUMBER, NEVER, "among groups, lowest first", .flags = JSON_NATIVE | NOT_IN_SQL) \
  X(string_id, device, TEXT, 0, "the device that its group is a part of", .flags = TITLED) \
  X(string_id, model, TEXT, 0, "that device's model") \
  X(int64_t, peak_flops, AMOUNT, 0, "per second", .flags = NOT_IN_SQL) \
  X(int64_t, peak_bandwidth, AMOUNT, 0, "in bytes per second", .flags = NOT_IN_SQL) \
  X(string_id, command, TEXT, 0, "its command line", .flags = INTERNAL) \
  X(string_id, hardware, TEXT, 0, "its name in the table of peaks", .flags = NOT_IN_SQL) \
  X(uint8_t, hardware_row, AMOUNT, 0, "its place there, plus one, if that gives its FLOP/s", .flags = INTERNAL)
struct group { GROUP_COLUMNS(AS_MEMBER) };

// A thread, a stream or a core. Idle cores have tracks too, when known. Nothing on a derived track is work.
#define TRACK_COLUMNS(X) \
  X(uint32_t, group, ROW(GROUPS), NEVER, "its process or device", .flags = JSON_NATIVE | NOT_IN_SQL) \
  X(string_id, name, TEXT, 0, "its name", .flags = JSON_NATIVE) \
  X(int64_t, tid, NUMBER, UNKNOWN, "the number of the thread or stream") \
  X(int64_t, order, NUMBER, NEVER, "within the group", .flags = JSON_NATIVE | NOT_IN_SQL) \
  X(string_id, unit, TEXT, 0, "for a core, its kind, such as cube") \
  X(bool, derived, FLAG, false, "1 if it repeats time that other tracks hold") \
  X(bool, programs, FLAG, false, "its slices are program runs around its group's work", .flags = NOT_IN_SQL) \
  X(bool, hidden, FLAG, false, "by a selection", .flags = INTERNAL) \
  X(uint32_t, first, POSITION(ORDER), NEVER, "where its slices begin", .flags = INTERNAL) \
  X(uint32_t, count, AMOUNT, NEVER, "how many they are", .flags = INTERNAL) \
  X(bool, runs_backward, FLAG, false, "it only runs backward passes for another thread", .flags = INTERNAL) \
  X(bool, times_operators, FLAG, false, "its slices are nested operators, and only the outermost are work", \
    .flags = NOT_IN_SQL) \
  X(bool, shows_states, FLAG, false, "its slices are a picture of a thread's states", .flags = INTERNAL) \
  X(bool, shows_stacks, FLAG, false, "they are a picture of its samples' stacks", .flags = INTERNAL) \
  X(uint32_t, thread, AMOUNT, 0, "for either, that thread's track", .flags = INTERNAL)
struct track { TRACK_COLUMNS(AS_MEMBER) };

#define COUNTER_COLUMNS(X) \
  X(uint32_t, group, ROW(GROUPS), NEVER, "its process or device", .flags = JSON_NATIVE | NOT_IN_SQL) \
  X(string_id, name, TEXT, 0, "the counter's name", .flags = JSON_NATIVE)
struct counter { COUNTER_COLUMNS(AS_MEMBER) };

#define COUNTER_POINT_COLUMNS(X) \
  X(int64_t, time, TIME, NEVER, "when it took this value", .name = "time_ns", .flags = JSON_NATIVE) \
  X(double, value, REAL, NEVER, "the value", .flags = JSON_NATIVE) \
  X(uint32_t, counter, ROW(COUNTERS), NEVER, "its counter", .flags = JSON_NATIVE | NOT_IN_SQL)
struct counter_point { COUNTER_POINT_COLUMNS(AS_MEMBER) };
