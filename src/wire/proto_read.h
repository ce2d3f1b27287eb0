// Reading protobuf messages field by field, with no schema.
//
//   struct proto_field field;
//   for (struct cursor message = proto_message(bytes); proto_next(&message, &field);) ...
//
// A malformed field ends the loop and sets the cursor's `failed`.
#pragma once

#include "base/array.h"
#include "wire/cursor.h"

enum proto_wire { PROTO_VARINT = 0, PROTO_FIXED64 = 1, PROTO_BYTES = 2, PROTO_FIXED32 = 5 };

// The member that the wire type does not fill is zero or empty, so a field of the wrong type is harmless.
struct proto_field {
  uint32_t number;
  enum proto_wire wire;
  uint64_t value;
  struct span bytes;
};

static inline struct cursor proto_message(struct span bytes) { return cursor_over(bytes, false); }

static inline uint64_t proto_varint(struct cursor *cursor) {
  if (__builtin_expect(cursor->at < cursor->end && (int8_t)*cursor->at >= 0, 1))
    return (uint8_t)*cursor->at++;
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 70 && cursor->at < cursor->end; shift += 7) {
    uint8_t byte = (uint8_t)*cursor->at++;
    value |= (uint64_t)(byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
  cursor_bytes(cursor, UINT64_MAX);
  return 0;
}

// A field without its contents: for PROTO_BYTES, `value` is the length, and the cursor stops before them.
static inline __attribute__((always_inline)) bool proto_next_header(struct cursor *cursor,
                                                                    struct proto_field *field) {
  if (cursor->at == cursor->end) return false;
  uint64_t tag = proto_varint(cursor);
  *field = (struct proto_field){.number = (uint32_t)(tag >> 3), .wire = tag & 7};
  if (field->wire == PROTO_VARINT || field->wire == PROTO_BYTES)
    field->value = proto_varint(cursor);
  else if (field->wire == PROTO_FIXED64)
    field->value = cursor_u64(cursor);
  else if (field->wire == PROTO_FIXED32)
    field->value = cursor_u32(cursor);
  else
    cursor->failed = true;
  if (!field->number || tag >> 32) cursor->failed = true;
  return !cursor->failed;
}

static inline __attribute__((always_inline)) bool proto_next(struct cursor *cursor,
                                                             struct proto_field *field) {
  if (!proto_next_header(cursor, field)) return false;
  if (field->wire != PROTO_BYTES) return true;
  field->bytes = cursor_bytes(cursor, field->value);
  field->value = 0;
  return !cursor->failed;
}

// Takes the next field only if it holds bytes and has this number, which is below 16. For a run of repeated
// fields this is quicker than proto_next.
static inline bool proto_next_repeated(struct cursor *cursor, uint32_t number, struct span *bytes) {
  if (cursor->at == cursor->end || (uint8_t)*cursor->at != (number << 3 | PROTO_BYTES)) return false;
  cursor->at++;
  *bytes = cursor_bytes(cursor, proto_varint(cursor));
  return !cursor->failed;
}

// The last field with this number, as protobuf defines; a zeroed field when there is none.
static inline struct proto_field proto_find(struct span bytes, uint32_t number) {
  struct proto_field field, found = {0};
  for (struct cursor message = proto_message(bytes); proto_next(&message, &field);)
    if (field.number == number) found = field;
  return found;
}

// Replaces `values` with those of a repeated number, packed or not.
void proto_gather(u64_array *values, struct span bytes, uint32_t number, enum proto_wire wire);

static inline double proto_as_double(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}
