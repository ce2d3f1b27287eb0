#include "base/span.h"

#include "base/memory.h"

// In a name, memmem would spend longer on preparing its table.
bool span_contains(struct span span, const char *needle) {
  enum { LONG_TEXT = 1024 };
  if (span.size > LONG_TEXT) return memmem(span.data, span.size, needle, strlen(needle));
  for (const char *at; span.size && (at = memchr(span.data, *needle, span.size));) {
    span = span_between(at, span.data + span.size);
    if (span_starts_with(span, needle)) return true;
    span = span_after(span, 1);
  }
  return span.size && !*needle;
}

struct span span_take_until(struct span *rest, char separator) {
  const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
  struct span head = found ? span_between(rest->data, found) : *rest;
  *rest = span_after(*rest, head.size + 1);
  return head;
}

static bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

struct span span_trim(struct span span) {
  while (span.size && is_blank(span.data[0])) span = span_after(span, 1);
  while (span.size && is_blank(span.data[span.size - 1])) span.size--;
  return span;
}

char *span_copy(struct span span) {
  char *copy = NEW(char, span.size + 1);
  if (span.size) memcpy(copy, span.data, span.size);
  return copy;
}

bool span_to_int(struct span span, int64_t *value) {
  bool negative = span.size && *span.data == '-';
  span = span_after(span, negative);
  int64_t result = 0;
  for (size_t i = 0; i < span.size; i++) {
    int digit = span.data[i] - '0';
    if (!is_digit(span.data[i]) || __builtin_mul_overflow(result, 10, &result) ||
        __builtin_add_overflow(result, negative ? -digit : digit, &result))
      return false;
  }
  if (span.size) *value = result;
  return span.size > 0;
}

// A table, because a branch on whether a digit is a letter cannot be predicted.
int hex_digit_value(char c) {
  static const uint8_t plus_one[256] = {['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
                                        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
  return plus_one[(uint8_t)c] - 1;
}

bool span_to_hex(struct span span, uint64_t *value) {
  span_take_prefix(&span, "0x");
  uint64_t result = 0;
  for (size_t i = 0; i < span.size; i++) {
    int digit = hex_digit_value(span.data[i]);
    if (digit < 0 || result >> 60) return false;
    result = result << 4 | (uint64_t)digit;
  }
  if (span.size) *value = result;
  return span.size > 0;
}

bool is_word_character(char c) { return is_digit(c) || (unsigned)((c | 0x20) - 'a') < 26 || c == '_'; }

bool span_is_word(struct span span, const char *others) {
  for (size_t i = 0; i < span.size; i++)
    if (!is_word_character(span.data[i]) && !(span.data[i] && strchr(others, span.data[i]))) return false;
  return span.size > 0;
}
