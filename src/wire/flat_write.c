#include "wire/flat_write.h"

#define ADD_VALUE(flat, type, value)                                                                         \
  buffer_add(flat, (struct span){(const char *)&(type){(type)(value)}, sizeof(type)})

void flat_pad(buffer *bytes) { ARRAY_EXTEND(*bytes, (bytes->count + 7) / 8 * 8, 0); }

size_t flat_begin(buffer *flat) {
  flat->count = 0;
  ADD_VALUE(flat, uint32_t, 0);
  return 0;
}

static size_t refer_here(buffer *flat, size_t slot) {
  uint32_t distance = (uint32_t)(flat->count - slot);
  memcpy(flat->items + slot, &distance, sizeof distance);
  return flat->count;
}

size_t flat_table(buffer *flat, size_t slot, const int64_t *fields, size_t count) {
  flat_pad(flat);
  size_t layout = flat->count;
  ADD_VALUE(flat, uint16_t, 4 + 2 * count);
  ADD_VALUE(flat, uint16_t, flat_field_slot(0, count));
  for (size_t i = 0; i < count; i++)
    ADD_VALUE(flat, uint16_t, fields[i] == FLAT_ABSENT ? 0 : flat_field_slot(0, i));
  flat_pad(flat);
  size_t table = refer_here(flat, slot);
  ADD_VALUE(flat, int64_t, table - layout);
  buffer_add(flat, (struct span){(const char *)fields, count * sizeof *fields});
  return table;
}

// The length comes just before a multiple of eight, where the items begin.
static size_t begin_vector(buffer *flat, size_t slot, size_t count) {
  flat_pad(flat);
  ADD_VALUE(flat, uint32_t, 0);
  size_t vector = refer_here(flat, slot);
  ADD_VALUE(flat, uint32_t, count);
  return vector;
}

void flat_string(buffer *flat, size_t slot, struct span text) {
  begin_vector(flat, slot, text.size);
  buffer_add(flat, text);
  buffer_add_char(flat, '\0');
}

void flat_structs(buffer *flat, size_t slot, const i64_array *words, size_t count) {
  begin_vector(flat, slot, count);
  buffer_add(flat, (struct span){(const char *)words->items, words->count * sizeof *words->items});
}

size_t flat_children(buffer *flat, size_t slot, size_t count) {
  size_t vector = begin_vector(flat, slot, count);
  ARRAY_EXTEND(*flat, flat_child_slot(vector, count), 0);
  return vector;
}
