// Appending protobuf fields to a buffer.
#pragma once

#include "base/buffer.h"
#include "wire/proto_read.h"

enum { PROTO_VARINT_LIMIT = 10 };

static inline char *proto_encode_varint(char *at, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *at++ = (char)(value | 0x80);
  *at++ = (char)value;
  return at;
}

static inline void proto_put_varint(buffer *out, uint64_t value) {
  char *end = proto_encode_varint(buffer_room(out, PROTO_VARINT_LIMIT), value);
  out->count = (size_t)(end - out->items);
}

static inline void proto_put_header(buffer *out, uint32_t number, enum proto_wire wire, uint64_t value) {
  char *at = buffer_room(out, (size_t)2 * PROTO_VARINT_LIMIT);
  at = proto_encode_varint(proto_encode_varint(at, number << 3 | wire), value);
  out->count = (size_t)(at - out->items);
}

// Signed values too: protobuf extends their sign to 64 bits.
static inline void proto_put_int(buffer *out, uint32_t number, uint64_t value) {
  proto_put_header(out, number, PROTO_VARINT, value);
}

static inline void proto_put_fixed64(buffer *out, uint32_t number, uint64_t value) {
  proto_put_varint(out, number << 3 | PROTO_FIXED64);
  buffer_add(out, (struct span){(const char *)&value, sizeof value});
}

static inline void proto_put_double(buffer *out, uint32_t number, double value) {
  proto_put_fixed64(out, number, load_u64(&value));
}

static inline void proto_put_bytes(buffer *out, uint32_t number, struct span bytes) {
  proto_put_header(out, number, PROTO_BYTES, bytes.size);
  buffer_add(out, bytes);
}

// A string field, which must be UTF-8: other bytes become U+FFFD.
void proto_put_text(buffer *out, uint32_t number, struct span text);

// Begins a nested message or a packed list. Hand the result to proto_close after its contents.
static inline size_t proto_open(buffer *out, uint32_t number) {
  proto_put_header(out, number, PROTO_BYTES, 0);
  return out->count;
}

void proto_close_long(buffer *out, size_t start);

static inline void proto_close(buffer *out, size_t start) {
  if (out->count - start < 0x80)
    out->items[start - 1] = (char)(out->count - start);
  else
    proto_close_long(out, start);
}
