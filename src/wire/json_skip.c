#include "wire/json_skip.h"

#include <stddef.h>

#include "wire/simd.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

// One bit for each of 64 bytes.
struct masks {
  uint64_t quotes, openers, closers;
  uint64_t separators; // white space, commas and colons
  uint64_t unusual;    // backslashes and zeros
};

// Bit i is the parity of bits 0 to i: set from an opening quote up to its closing one.
ALWAYS_INLINE uint64_t running_parity(uint64_t bits) {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ bits << 32;
}

// Takes the common escapes out of the masks. It stops at any other, and at an escaped quote or backslash that
// lies in the next 64 bytes.
static inline void pass_escapes(struct masks *masks, const char *at) {
  for (uint64_t left = masks->unusual; left; left &= left - 1) {
    int position = __builtin_ctzll(left);
    if (!at[position]) return;
    char letter = at[position + 1];
    bool hides = letter == '"' || letter == '\\';
    if (hides ? position == 63 : letter != 'n' && letter != 'r' && letter != 't' && letter != '/') return;
    uint64_t escaped = UINT64_C(2) << position;
    masks->quotes &= ~escaped;
    masks->unusual &= ~(escaped | UINT64_C(1) << position);
    left &= ~escaped;
  }
}

ALWAYS_INLINE const char *skip_with(const char *at, struct masks (*classify)(const char *),
                                    uint64_t (*parity)(uint64_t)) {
  uint64_t in_string_before = 0, closed_before = 0;
  for (size_t depth = 0;; at += 64) {
    struct masks masks = classify(at);
    uint64_t backslashes = masks.unusual;
    if (backslashes) pass_escapes(&masks, at);
    uint64_t in_string = parity(masks.quotes) ^ in_string_before, closing_quotes = masks.quotes & ~in_string;
    // An unescaped quote turns strings inside out, and then a letter follows what looks like a closing quote.
    uint64_t suspect = masks.unusual | (backslashes & ~in_string) |
                       ((closing_quotes << 1 | closed_before) & ~(masks.separators | masks.closers));
    for (uint64_t brackets = (masks.openers | masks.closers) & ~in_string; brackets;
         brackets &= brackets - 1) {
      int position = __builtin_ctzll(brackets);
      depth += (masks.openers >> position & 1) * 2 - 1;
      if (!depth) return suspect << (63 - position) ? NULL : at + position + 1;
    }
    if (suspect) return NULL;
    in_string_before = (uint64_t)((int64_t)in_string >> 63);
    closed_before = closing_quotes >> 63;
  }
}

// The same tests serve vectors of any width, and single bytes.
#define CLASSIFY_INTO(masks, bytes, to_mask, shift)                                                          \
  do {                                                                                                       \
    (masks).quotes |= (uint64_t)to_mask((bytes) == '"') << (shift);                                          \
    (masks).openers |= (uint64_t)to_mask(((bytes) | 0x20) == '{') << (shift);                                \
    (masks).closers |= (uint64_t)to_mask(((bytes) | 0x20) == '}') << (shift);                                \
    (masks).separators |= (uint64_t)to_mask(((bytes) <= ' ') | ((bytes) == ',') | ((bytes) == ':'))          \
                          << (shift);                                                                        \
    (masks).unusual |= (uint64_t)to_mask(((bytes) == '\\') | ((bytes) == 0)) << (shift);                     \
  } while (0)

ALWAYS_INLINE uint32_t single_bit(int flag) { return (uint32_t)flag; }

ALWAYS_INLINE struct masks classify_scalar(const char *at) {
  struct masks masks = {0};
  for (int i = 0; i < 64; i++) CLASSIFY_INTO(masks, (uint8_t)at[i], single_bit, i);
  return masks;
}

ALWAYS_INLINE struct masks classify_128(const char *at) {
  struct masks masks = {0};
#pragma GCC unroll 4
  for (int i = 0; i < 64; i += 16) {
    bytes16 bytes = simd_load(at + i);
    CLASSIFY_INTO(masks, bytes, simd_mask, i);
  }
  return masks;
}

static const char *skip_scalar(const char *opener) {
  return skip_with(opener, classify_scalar, running_parity);
}
static const char *skip_128(const char *opener) { return skip_with(opener, classify_128, running_parity); }

#if defined(__x86_64__)
#define WIDE __attribute__((target("avx2,bmi,bmi2,pclmul")))
typedef uint8_t bytes32 __attribute__((vector_size(32)));
typedef int8_t flags32 __attribute__((vector_size(32)));

WIDE ALWAYS_INLINE uint32_t mask_256(flags32 flags) { return (uint32_t)_mm256_movemask_epi8((__m256i)flags); }

WIDE ALWAYS_INLINE struct masks classify_256(const char *at) {
  struct masks masks = {0};
#pragma GCC unroll 2
  for (int i = 0; i < 64; i += 32) {
    bytes32 bytes;
    memcpy(&bytes, at + i, sizeof bytes);
    CLASSIFY_INTO(masks, bytes, mask_256, i);
  }
  return masks;
}

// A carry-less product with all ones is the running parity.
WIDE ALWAYS_INLINE uint64_t parity_by_product(uint64_t bits) {
  return (uint64_t)_mm_cvtsi128_si64(
      _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0));
}

WIDE static const char *skip_256(const char *opener) {
  return skip_with(opener, classify_256, parity_by_product);
}

static json_skip_function *wide_variant(void) {
  bool supported = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                   __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
  return supported ? skip_256 : NULL;
}
#else
static json_skip_function *wide_variant(void) { return NULL; }
#endif

json_skip_function *json_skip_variant(enum json_skip_variant variant) {
  if (variant == JSON_SKIP_256) return wide_variant();
  return variant == JSON_SKIP_128 ? skip_128 : skip_scalar;
}

const char *json_skip_quickly(const char *opener) {
  json_skip_function *wide = wide_variant();
  return wide ? wide(opener) : skip_128(opener);
}
