#include "base/intern.h"

static inline string_id search(const struct strings *strings, struct index_probe *probe, struct span text) {
  for (uint32_t row; index_next(probe, &row);)
    if (short_span_equal(strings->list.items[row], text)) return row + 1;
  return 0;
}

string_id strings_find(const struct strings *strings, struct span text) {
  struct index_probe probe = index_probe(&strings->index, hash_span(text));
  return search(strings, &probe, text);
}

string_id strings_add(struct strings *strings, struct span text) {
  if (!text.size) return 0;
  struct index_probe probe = index_probe(&strings->index, hash_span(text));
  string_id id = search(strings, &probe, text);
  if (id) return id;
  index_insert(&strings->index, &probe, (uint32_t)strings->list.count);
  ARRAY_PUSH(strings->list, arena_copy(&strings->arena, text));
  return (string_id)strings->list.count;
}

string_id strings_format(struct strings *strings, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  AUTO_FREE char *text = memory_format_list(format, arguments);
  va_end(arguments);
  return strings_add_text(strings, text);
}

void strings_free(struct strings *strings) {
  ARRAY_FREE(strings->list);
  index_free(&strings->index);
  arena_free(&strings->arena);
}
