// Writing FlatBuffers, front to back.
//
// A reference must lead forward, so a parent is written before its children, and each child fills in the slot
// that refers to it. Every field gets eight bytes: whatever its type, a little-endian value then reads right.
#pragma once

#include "base/buffer.h"

#define FLAT_ABSENT INT64_MIN
enum { FLAT_CHILD = 0 }; // a field that a child will fill in

// Empties the buffer, and returns the slot that refers to the root.
size_t flat_begin(buffer *flat);
// Each of these adds what `slot` refers to. A table returns its place.
size_t flat_table(buffer *flat, size_t slot, const int64_t *fields, size_t count);
#define FLAT_TABLE(flat, slot, ...)                                                                          \
  flat_table(flat, slot, (const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__})))
void flat_string(buffer *flat, size_t slot, struct span text);
// `words` holds the structs, of which there are `count`.
void flat_structs(buffer *flat, size_t slot, const i64_array *words, size_t count);
// A vector of tables. Returns its place.
size_t flat_children(buffer *flat, size_t slot, size_t count);

static inline size_t flat_field_slot(size_t table, size_t field) { return table + 8 + 8 * field; }
static inline size_t flat_child_slot(size_t vector, size_t child) { return vector + 4 + 4 * child; }
// Adds zeros up to a multiple of eight.
void flat_pad(buffer *bytes);
