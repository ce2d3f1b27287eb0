// A record is the size of its header, a type for each value, and then the values.
#include "write/sqlite/record.h"

#include <math.h>

#include "base/hash.h"

enum { TYPE_NULL = 0, TYPE_FLOAT = 7, TYPE_ZERO = 8, TYPE_EMPTY_TEXT = 13 };

// Returns its type.
static uint64_t add_integer(buffer *values, int64_t value) {
  static const struct {
    uint8_t type, size;
  } by_bytes[] = {{1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 6}, {5, 6}, {6, 8}, {6, 8}};
  if (value == 0 || value == 1) return TYPE_ZERO + (uint64_t)value;
  int last_byte = (63 - __builtin_clrsbll(value)) / 8;
  size_t size = by_bytes[last_byte].size;
  put_big_endian(buffer_room(values, 8), (uint64_t)value << 8 * (8 - size), 8);
  values->count += size;
  return by_bytes[last_byte].type;
}

static uint64_t add_value(buffer *values, const struct cell *cell) {
  if (cell->type == CELL_INTEGER) return add_integer(values, cell->integer);
  if (cell->type == CELL_TEXT) {
    buffer_add(values, cell->text);
    return TYPE_EMPTY_TEXT + 2 * cell->text.size;
  }
  if (cell->type == CELL_NULL || isnan(cell->real)) return TYPE_NULL;
  put_big_endian(buffer_room(values, 8), load_u64(&cell->real), 8);
  values->count += 8;
  return TYPE_FLOAT;
}

struct span record_encode(buffer *scratch, const struct cell *cells, size_t count) {
  char types[64 * VARINT_SIZE_LIMIT], *end = types;
  size_t values_at = VARINT_SIZE_LIMIT + sizeof types; // which leaves room for the header
  ARRAY_RESERVE(*scratch, values_at);
  scratch->count = values_at;
  for (size_t i = 0; i < count; i++) end = put_sqlite_varint(end, add_value(scratch, &cells[i]));
  size_t types_size = (size_t)(end - types), header_size = types_size + (types_size < 0x7F ? 1 : 2);
  memcpy(put_sqlite_varint(scratch->items + values_at - header_size, header_size), types, types_size);
  return span_after(buffer_span(scratch), values_at - header_size);
}
