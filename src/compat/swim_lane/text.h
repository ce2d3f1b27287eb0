// The script's names for tasks and cores, and its numbers.
#pragma once

#include "compat/swim_lane/graph.h"

// For literals on hot paths, whose length is then known when compiling.
#define PUT(out, literal) buffer_add(out, SPAN(literal))

// Stitch, function and operation: "0-1-13".
void swim_put_position(buffer *out, const struct swim_graph *graph, const struct swim_task *task);
void swim_put_label(buffer *out, const struct swim_graph *graph, const struct swim_task *task);
// The position, the root, the subgraph and the label: "0-1-13-7-2(matmul)".
void swim_put_name(buffer *out, const struct swim_graph *graph, const struct swim_task *task);
// The name of its leaf function, or nothing.
struct span swim_function_name(const struct swim_graph *graph, const struct swim_task *task);

// In these three, a NULL core is the one that holds the placeholders.
int64_t swim_core_number(const struct pypto_core *core);
struct span swim_core_type(const struct swim_graph *graph, const struct pypto_core *core);
void swim_put_core_name(buffer *out, const struct swim_graph *graph, const struct pypto_core *core);

// `value / unit`, less `early` millionths, to six decimals. No double is involved, so a large time loses
// nothing.
void swim_put_quotient(buffer *out, int64_t value, int64_t unit, int64_t early);
// Adds ".0" if what was written from `from` on is a whole number.
void swim_mark_float(buffer *out, size_t from);

static inline void swim_put_time(buffer *out, const struct swim_graph *graph, int64_t ticks) {
  swim_put_quotient(out, ticks, graph->microsecond, 0);
}

static inline int64_t known_or(int64_t value, int64_t otherwise) {
  return value == UNKNOWN ? otherwise : value;
}
