// What readers leave for trace_finish to join up.
#pragma once

#include "base/hash.h"
#include "model/schema/slices.h"

enum flow_phase { POINT_START, POINT_STEP, POINT_END, POINT_END_AT_NEXT };

// clang-format off

// The end of the innermost unfinished slice of a track.
#define END_MARK_COLUMNS(X) \
  X(int64_t, time, TIME, NEVER, "when") \
  X(uint32_t, track, ROW(TRACKS), NONE, "unknown where nothing ever began") \
  X(uint32_t, slices_before, POSITION(SLICES), NEVER, "how many the trace had then, which orders ties") \
  X(uint32_t, first_argument, POSITION(ARGUMENTS), NEVER, "to add to the slice's own") \
  X(uint32_t, argument_count, AMOUNT, NEVER, "how many") \
  X(bool, prefers_neighbour, FLAG, false, "it ends the slice just before it in the input, if it can")
struct end_mark { END_MARK_COLUMNS(AS_MEMBER) };

// Slices with equal keys are joined, producers to consumers. A launch joins a consumer to one producer only:
// the latest before it.
#define LINK_COLUMNS(X) \
  X(uint64_t, key, NUMBER, NEVER, "from link_key") \
  X(uint32_t, slice, ROW(SLICES), NEVER, "its slice") \
  X(uint8_t, kind, NUMBER, NEVER, "enum flow_kind") \
  X(bool, produces, FLAG, false, "or else it consumes")
struct link { LINK_COLUMNS(AS_MEMBER) };

// A flow's start, step or end, given by its time and track and not by its slice.
#define FLOW_POINT_COLUMNS(X) \
  X(uint64_t, key, NUMBER, NEVER, "from link_key") \
  X(int64_t, time, TIME, NEVER, "when") \
  X(uint32_t, track, ROW(TRACKS), NEVER, "where") \
  X(enum flow_phase, phase, NUMBER, NEVER, "which of the three")
struct flow_point { FLOW_POINT_COLUMNS(AS_MEMBER) };

// A slice that marks a step. A reader that fills in the steps itself marks each piece of work instead.
#define STEP_MARK_COLUMNS(X) \
  X(uint32_t, slice, ROW(SLICES), NEVER, "the marker, or the work") \
  X(int64_t, number, NUMBER, UNKNOWN, "the step's; unknown ones are numbered in order")
struct step_mark { STEP_MARK_COLUMNS(AS_MEMBER) };

// A host call that waited, or made a stream's next work wait, for the work that had been asked for by the
// time of a second call. Streams are tids on the device of `slice`.
#define WAIT_MARK_COLUMNS(X) \
  X(uint32_t, slice, ROW(SLICES), NEVER, "the device's record of the wait") \
  X(uint64_t, call, NUMBER, NEVER, "the key of the first call's launch link") \
  X(uint64_t, record, NUMBER, NEVER, "that of the second; the same where there is one call") \
  X(int64_t, waiting_stream, NUMBER, UNKNOWN, "unknown when the call itself waited") \
  X(int64_t, awaited_stream, NUMBER, UNKNOWN, "unknown for all")
struct wait_mark { WAIT_MARK_COLUMNS(AS_MEMBER) };

// Autograd numbers each forward operator, and its backward pass repeats the number.
#define SEQUENCE_MARK_COLUMNS(X) \
  X(int64_t, number, NUMBER, NEVER, "within its thread") \
  X(uint32_t, slice, ROW(SLICES), NEVER, "the operator") \
  X(bool, is_backward, FLAG, false, "or else forward")
struct sequence_mark { SEQUENCE_MARK_COLUMNS(AS_MEMBER) };

// What a Perfetto export's event does not say about its slice. These rows are in the order of the events.
#define STORED_SLICE_COLUMNS(X) \
  X(uint32_t, index, NUMBER, NEVER, "the slice's index in the input, by which other rows refer to it") \
  X(uint32_t, track, ROW(TRACKS), NEVER, "its track") \
  X(uint8_t, class, CHOICE(class_names), NEVER, "its class") \
  X(uint8_t, flags, NUMBER, NEVER, "those of STORED_SLICE_FLAGS")
struct stored_slice { STORED_SLICE_COLUMNS(AS_MEMBER) };

// clang-format on

// Ids of one `space` never collide, and stay in order, which makes them quick to sort.
static inline uint64_t link_key(uint64_t space, uint64_t id) { return hash_pair(space, 1) + id; }

struct pending {
  ARRAY(struct end_mark) ends;
  ARRAY(struct link) links;
  ARRAY(struct flow_point) flow_points;
  ARRAY(struct step_mark) steps;
  ARRAY(struct wait_mark) waits;
  ARRAY(struct sequence_mark) sequences;
  ARRAY(struct stored_slice) stored_slices;
  bool has_unfinished; // slices
};
