// Parts of the page that are too large for plain JSON, which web/page/packing.js reads.
#pragma once

#include "wire/proto_write.h"

// Appends the bytes gzipped, as a string in base64: a member, or with no key an element.
void packed_put(buffer *json, const char *key, struct span bytes);

static inline void pack_unsigned(buffer *bytes, int64_t value) { proto_put_varint(bytes, (uint64_t)value); }

static inline void pack_signed(buffer *bytes, int64_t value) {
  proto_put_varint(bytes, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}
