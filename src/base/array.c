#include "base/array.h"

void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
  // Rows are referred to by 32-bit indexes; only byte buffers may be longer.
  if (item_size > 1 && needed >= NONE) memory_exhausted();
  size_t grown = MAX(needed, MAX(*capacity * 2, 8));
  *capacity = item_size > 1 ? MIN(grown, NONE - 1) : grown;
  return memory_resize(items, *capacity, item_size);
}

uint32_t *indexes_new(size_t count) {
  return memset(memory_resize(NULL, count, sizeof(uint32_t)), 0xFF, count * sizeof(uint32_t));
}

void text_list_add(text_list *list, const char *text) { ARRAY_PUSH(*list, memory_copy_text(text)); }

bool text_list_contains(const text_list *list, const char *text) {
  ARRAY_EACH (item, *list)
    if (strcmp(*item, text) == 0) return true;
  return false;
}

void text_list_free(text_list *list) {
  ARRAY_EACH (item, *list) free(*item);
  ARRAY_FREE(*list);
}
