// Texts, names and numbers, as every section writes them.
#pragma once

#include "base/buffer.h"

enum { PAGE_LABEL_LIMIT = 200, PAGE_NAME_LIMIT = 600, PAGE_TEXT_LIMIT = 4000 }; // bytes

// Appends a JSON string, with an ellipsis for whatever lies beyond `limit` bytes.
void page_put_text(buffer *json, struct span text, size_t limit);
// Appends a member, cut to PAGE_LABEL_LIMIT.
void page_put_label(buffer *json, const char *key, struct span text);
// Appends the members `label`, which is short, and `name` where that says more.
void page_put_name(buffer *json, struct span label, struct span name);
// Appends a string, or where the name has a short form, an array of that and the whole, and then the whole
// demangled if that differs.
void page_put_slice_name(buffer *json, struct span name, size_t limit);
// Appends a member that is an array of strings.
void page_put_texts(buffer *json, const char *key, const text_list *texts);
// Closes and frees arrays that began with '[', and appends them as members.
void page_put_arrays(buffer *json, const char *const *keys, buffer *arrays, size_t count);
// Appends elements to the array that is open.
void page_put_ints(buffer *json, const int64_t *values, size_t count);
#define PAGE_PUT_INTS(json, ...)                                                                             \
  page_put_ints(json, (const int64_t[]){__VA_ARGS__},                                                        \
                sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
