// Checked reading of binary records. Reading past the end gives zeros and sets `failed`, so a decoder can
// read a whole record and test once.
#pragma once

#include "base/hash.h"

struct cursor {
  const char *at, *end;
  bool swapped; // the writer was big-endian
  bool failed;
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Sonde runs on little-endian machines");

static inline struct cursor cursor_over(struct span bytes, bool swapped) {
  const char *start = bytes.data ? bytes.data : "";
  return (struct cursor){start, start + bytes.size, swapped, false};
}

static inline size_t cursor_left(const struct cursor *cursor) { return (size_t)(cursor->end - cursor->at); }
static inline struct span cursor_rest(const struct cursor *cursor) {
  return span_between(cursor->at, cursor->end);
}

// The one bounds check. An empty span on failure.
static inline struct span cursor_bytes(struct cursor *cursor, uint64_t size) {
  struct span bytes = {cursor->at, size};
  if (__builtin_expect(size <= cursor_left(cursor), 1)) {
    cursor->at += size;
    return bytes;
  }
  cursor->failed = true;
  cursor->at = cursor->end;
  return (struct span){cursor->end, 0};
}

static inline struct span cursor_array(struct cursor *cursor, uint64_t count, size_t item_size) {
  uint64_t size;
  return cursor_bytes(cursor, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

static inline uint64_t cursor_u64(struct cursor *cursor) {
  struct span bytes = cursor_bytes(cursor, 8);
  uint64_t value = bytes.size ? load_u64(bytes.data) : 0;
  return cursor->swapped ? __builtin_bswap64(value) : value;
}

static inline uint32_t cursor_u32(struct cursor *cursor) {
  struct span bytes = cursor_bytes(cursor, 4);
  uint32_t value = bytes.size ? load_u32(bytes.data) : 0;
  return cursor->swapped ? __builtin_bswap32(value) : value;
}

static inline uint16_t cursor_u16(struct cursor *cursor) {
  struct span bytes = cursor_bytes(cursor, 2);
  uint16_t value = 0;
  if (bytes.size) memcpy(&value, bytes.data, sizeof value);
  return cursor->swapped ? __builtin_bswap16(value) : value;
}

// A field of fixed size that holds text padded with NULs.
static inline struct span cursor_padded_text(struct cursor *cursor, uint64_t size) {
  struct span field = cursor_bytes(cursor, size);
  return span_take_until(&field, '\0');
}

// Text up to a NUL or the end.
static inline struct span cursor_text(struct cursor *cursor) {
  struct span rest = cursor_rest(cursor), text = span_take_until(&rest, '\0');
  cursor->at = cursor->end - rest.size;
  return text;
}
