// SQLite's numbers and rows, as https://www.sqlite.org/fileformat.html lays them out.
#pragma once

#include "base/buffer.h"
#include "model/table.h"

enum { VARINT_SIZE_LIMIT = 9 };

// Each returns the end of what it wrote.
static inline char *put_big_endian(char *at, uint64_t value, size_t size) {
  for (size_t i = size; i--; value >>= 8) at[i] = (char)value;
  return at + size;
}

// Seven bits to a byte, the highest first. No size or rowid comes near the 2^56 that needs the longest form.
static inline char *put_sqlite_varint(char *at, uint64_t value) {
  for (int shift = (63 - __builtin_clzll(value | 1)) / 7 * 7; shift; shift -= 7)
    *at++ = (char)(0x80 | value >> shift);
  *at = (char)(value & 0x7F);
  return at + 1;
}

// The record lies in `scratch`. There are at most 64 cells.
struct span record_encode(buffer *scratch, const struct cell *cells, size_t count);
