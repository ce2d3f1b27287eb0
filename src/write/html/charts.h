// The sections that the page draws as charts. Each keeps to a size, and says what it left out to do so.
#pragma once

#include "write/html/section.h"

extern const struct page_section flame_section, memory_section, cycles_section, comparison_section,
    flame_diff_section;

// Appends a JSON string, with an ellipsis for whatever lies beyond `limit` bytes.
void chart_put_text(buffer *json, struct span text, size_t limit);
// Appends the members `label`, which is short, and `name` where that says more.
void chart_put_name(buffer *json, struct span label, struct span name);
// Appends elements to the array that is open.
void chart_put_ints(buffer *json, const int64_t *values, size_t count);
#define CHART_PUT_INTS(json, ...)                                                                            \
  chart_put_ints(json, (const int64_t[]){__VA_ARGS__},                                                       \
                 sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

enum { CHART_LABEL_LIMIT = 200 };
