#include "wire/proto_read.h"

void proto_gather(u64_array *values, struct span bytes, uint32_t number, enum proto_wire wire) {
  struct proto_field field;
  values->count = 0;
  for (struct cursor message = proto_message(bytes); proto_next(&message, &field);) {
    if (field.number != number) continue;
    if (field.wire != PROTO_BYTES) ARRAY_PUSH(*values, field.value);
    for (struct cursor packed = proto_message(field.bytes); cursor_left(&packed);) {
      uint64_t value = wire == PROTO_FIXED64 ? cursor_u64(&packed) : proto_varint(&packed);
      if (!packed.failed) ARRAY_PUSH(*values, value);
    }
  }
}
