// What vendors' names mean, whichever format they came in.
#pragma once

#include "base/buffer.h"
#include "model/notes.h"
#include "model/schema/slices.h"

// Whether `test(name, text)` holds for any of the texts, as in NAME_ANY(span_starts_with, name, "a", "b").
#define NAME_ANY(test, name, ...)                                                                            \
  name_matches_any(test, name, (const char *const[]){__VA_ARGS__},                                           \
                   COUNT_OF(((const char *const[]){__VA_ARGS__})))

// Unrolled, so that the compiler knows each text's length.
static inline __attribute__((always_inline)) bool name_matches_any(bool (*test)(struct span, const char *),
                                                                   struct span name, const char *const *texts,
                                                                   size_t count) {
#pragma GCC unroll 8
  for (size_t i = 0; i < count; i++)
    if (test(name, texts[i])) return true;
  return false;
}

// A runtime call that blocks until the device has caught up.
bool name_is_wait(struct span name);
// A Python frame of JAX's own profiler starting or stopping.
bool name_is_profiler_frame(struct span name);
// The host's call of one compiled program.
bool name_is_program_call(struct span name);
// A collective that the host itself carries out, and that lasts until every rank has joined.
bool name_is_host_collective(struct span name);
// True, with a note, when an `hlo_op` stands for a whole GPU graph, so that the kernel's name tells more.
bool hlo_op_is_graph(struct span op, note_list *notes);

// For a copy. Pinned memory would be faster.
#define PAGEABLE_COPIES "*Pageable*"
bool copy_is_pageable(struct span name);
// For a sampled event.
bool event_is_cpu_clock(struct span name);
bool event_counts_cycles(struct span name);
// Such as "CPU time" for "cpu-clock:ppp". Other events keep their names.
struct span event_in_plain_words(struct span name);
// Appends it without the modifiers that only say how precise its addresses are.
void event_add_comparable_name(buffer *out, struct span name);

// For an event on a GPU's stream, by its name alone. Collectives are told from compute later, by
// interpret_names.
enum slice_class class_of_gpu_event(struct span name);
// `otherwise` unless the category is a collective, a copy or a wait.
enum slice_class class_of_hlo_category(struct span category, enum slice_class otherwise);
enum purpose purpose_of_hlo_category(struct span category);

enum xla_line {
  XLA_LINE_WORK,
  XLA_LINE_PROGRAMS, // the runs that enclose the work
  XLA_LINE_DERIVED,  // made from other lines
  XLA_LINE_OTHER,
};

// For a line of a device's plane.
enum xla_line xla_line_kind(struct span plane, struct span line);
