// Sixteen bytes at a time. Comparisons use the compiler's vector types, which become SSE2 or NEON; only
// turning their result into a bit mask differs by processor.
#pragma once

#include <stdint.h>
#include <string.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

typedef uint8_t bytes16 __attribute__((vector_size(16)));
// The result of a comparison: all ones where it holds.
typedef int8_t flags16 __attribute__((vector_size(16)));

static inline bytes16 simd_load(const char *at) {
  bytes16 bytes;
  memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

// Bit i is flag i.
static inline uint32_t simd_mask_scalar(flags16 flags) {
  uint32_t mask = 0;
  for (int i = 0; i < 16; i++) mask |= (uint32_t)(flags[i] < 0) << i;
  return mask;
}

static inline uint32_t simd_mask(flags16 flags) {
#if defined(__SSE2__)
  return (uint32_t)_mm_movemask_epi8((__m128i)flags);
#elif defined(__aarch64__)
  const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  uint8x16_t bits = vandq_u8((uint8x16_t)flags, weights);
  return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
#else
  return simd_mask_scalar(flags);
#endif
}
