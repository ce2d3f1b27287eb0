// A view of bytes that something else owns. It need not end in NUL.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct span {
  const char *data;
  size_t size;
};

#define SPAN(literal) ((struct span){"" literal, sizeof(literal) - 1})
// For "%.*s".
#define SPAN_FORMAT(span) (int)(span).size, (span).data ? (span).data : ""

static inline struct span span_of(const char *text) { return (struct span){text, text ? strlen(text) : 0}; }

static inline struct span span_between(const char *begin, const char *end) {
  return (struct span){begin, (size_t)(end - begin)};
}

static inline bool span_equal(struct span a, struct span b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_is(struct span span, const char *text) { return span_equal(span, span_of(text)); }

static inline bool span_starts_with(struct span span, const char *prefix) {
  size_t size = strlen(prefix);
  return span.size >= size && span_is((struct span){span.data, size}, prefix);
}

static inline struct span span_after(struct span span, size_t skipped) {
  return skipped < span.size ? (struct span){span.data + skipped, span.size - skipped} : SPAN("");
}

static inline bool span_ends_with(struct span span, const char *suffix) {
  size_t size = strlen(suffix);
  return span.size >= size && span_is(span_after(span, span.size - size), suffix);
}

// Removes the prefix if it is there.
static inline bool span_take_prefix(struct span *span, const char *prefix) {
  if (!span_starts_with(*span, prefix)) return false;
  *span = span_after(*span, strlen(prefix));
  return true;
}

bool span_contains(struct span span, const char *needle);
// Returns what precedes the next separator, or all of `rest` without one, and moves `rest` past it.
struct span span_take_until(struct span *rest, char separator);
struct span span_trim(struct span span);
// A NUL-terminated copy, which the caller frees.
char *span_copy(struct span span);

// "7.0" as "7": tools that keep every number as a double write whole ones so.
static inline struct span span_without_zero_fraction(struct span number) {
  bool has = number.size > 2 && number.data[number.size - 2] == '.' && number.data[number.size - 1] == '0';
  return (struct span){number.data, number.size - (has ? 2 : 0)};
}

// Both accept the whole span or nothing, and refuse a value that does not fit.
bool span_to_int(struct span span, int64_t *value);
bool span_to_hex(struct span span, uint64_t *value);

static inline bool is_digit(char c) { return (unsigned)(c - '0') < 10; }
// An ASCII letter, a digit or an underscore.
bool is_word_character(char c);
// Whether it is one or more of those, and of the characters in `others`.
bool span_is_word(struct span span, const char *others);
// The digit's value, or -1.
int hex_digit_value(char c);
