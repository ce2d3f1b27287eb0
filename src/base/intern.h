// Interned strings: equal texts share one id. Id 0 is the empty string, and stands for "none".
// A zeroed table is ready for use. Texts never move, and each is followed by a NUL.
#pragma once

#include "base/arena.h"
#include "base/index.h"

typedef uint32_t string_id;

struct strings {
  ARRAY(struct span) list; // id - 1
  struct index index;
  struct arena arena;
};

string_id strings_add(struct strings *strings, struct span text);
string_id strings_format(struct strings *strings, const char *format, ...) PRINTF_LIKE(2);
// 0 when the text is absent.
string_id strings_find(const struct strings *strings, struct span text);
void strings_free(struct strings *strings);

static inline string_id strings_add_text(struct strings *strings, const char *text) {
  return strings_add(strings, span_of(text));
}

static inline struct span strings_span(const struct strings *strings, string_id id) {
  return id ? strings->list.items[id - 1] : SPAN("");
}

static inline const char *strings_text(const struct strings *strings, string_id id) {
  return strings_span(strings, id).data;
}

// One more than the greatest id.
static inline size_t strings_count(const struct strings *strings) { return strings->list.count + 1; }

// The id in `to` of a string of `from`. `known` remembers the answers for that pair of tables.
static inline string_id strings_translate(struct strings *to, const struct strings *from, u32_array *known,
                                          string_id id) {
  if (id >= known->count) ARRAY_EXTEND(*known, strings_count(from), 0);
  if (id && !known->items[id]) known->items[id] = strings_add(to, strings_span(from, id));
  return known->items[id];
}
