// Arithmetic that stays defined whatever an input holds.
#pragma once

#include <math.h>
#include <stdint.h>

static inline int64_t saturating_add(int64_t a, int64_t b) {
  int64_t sum;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return b > 0 ? INT64_MAX : INT64_MIN;
}

static inline int64_t saturating_subtract(int64_t a, int64_t b) {
  int64_t difference;
  if (!__builtin_sub_overflow(a, b, &difference)) return difference;
  return b < 0 ? INT64_MAX : INT64_MIN;
}

static inline int64_t saturating_signed(uint64_t value) {
  return value > INT64_MAX ? INT64_MAX : (int64_t)value;
}

static inline double ratio(int64_t part, int64_t whole) {
  return whole > 0 ? (double)part / (double)whole : 0;
}

static inline int64_t saturating_round(double value) {
  if (value >= 0x1p63) return INT64_MAX;
  if (value > -0x1p63) return llround(value);
  return value < 0 ? INT64_MIN : 0; // NaN gives 0
}
