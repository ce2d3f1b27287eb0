// Interned strings: equal texts share one id. Id 0 is the empty string, and stands for "none".
// A zeroed table is ready for use. Texts never move, and each is followed by a NUL.
#pragma once

#include "base/arena.h"
#include "base/hash.h"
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

// Most names are short, and for those a call to memcmp costs more than comparing.
static inline bool short_span_equal(struct span a, struct span b) {
  if (a.size != b.size || a.size < 4 || a.size > 16) return span_equal(a, b);
  if (a.size < 8)
    return load_u32(a.data) == load_u32(b.data) &&
           load_u32(a.data + a.size - 4) == load_u32(b.data + a.size - 4);
  return load_u64(a.data) == load_u64(b.data) &&
         load_u64(a.data + a.size - 8) == load_u64(b.data + a.size - 8);
}

// For a text that is often the same as last time, which `last` remembers.
static inline string_id strings_add_again(struct strings *strings, struct span text, string_id *last) {
  if (!short_span_equal(strings_span(strings, *last), text)) *last = strings_add(strings, text);
  return *last;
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
