// Whole numbers, eight digits at a time, from a text that the JSON parser gave.
#pragma once

#include "base/hash.h"

// One to eight digits at once. The text is padded, so loading eight bytes is safe.
static inline bool parse_digits(const char *at, size_t count, uint64_t *value) {
  uint64_t digits = (load_u64(at) ^ 0x3030303030303030U) << 8 * (8 - count);
  bool valid = !(((digits + 0x7676767676767676U) | digits) & 0x8080808080808080U);
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFU;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFU;
  *value = (digits * 10000 + (digits >> 32)) & 0xFFFFFFFFU;
  return valid;
}

// One to sixteen digits and nothing else.
static inline bool whole_number_parse(struct span text, uint64_t *value) {
  if (text.size - 1 >= 16) return false;
  if (text.size <= 8) return parse_digits(text.data, text.size, value);
  uint64_t high, low;
  bool valid = parse_digits(text.data, text.size - 8, &high);
  valid &= parse_digits(text.data + text.size - 8, 8, &low);
  *value = high * 100000000 + low;
  return valid;
}
