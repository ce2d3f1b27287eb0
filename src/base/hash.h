// Fast hashes for tables in memory. They are not cryptographic, and summaries store those of collectives: a
// change here needs a new revision of the report `ranks`.
#pragma once

#include "base/span.h"

static inline uint64_t load_u64(const void *bytes) {
  uint64_t value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

static inline uint32_t load_u32(const void *bytes) {
  uint32_t value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

// Folds the two halves of a 128-bit product, which spreads every input bit over the result.
static inline uint64_t hash_pair(uint64_t a, uint64_t b) {
  __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15U) * (b ^ 0xd6e8feb86659fd93U);
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_span(struct span span) {
  const char *at = span.data;
  size_t size = span.size;
  uint64_t hash = size;
  if (size < 4) {
    for (size_t i = 0; i < size; i++) hash = hash << 8 | (uint8_t)at[i];
    return hash_pair(hash, 0);
  }
  if (size <= 8) return hash_pair((uint64_t)load_u32(at) << 32 | load_u32(at + size - 4), size);
  const char *last = at + size - 8;
  for (; last - at > 8; at += 16) hash = hash_pair(load_u64(at) ^ hash, load_u64(at + 8));
  return hash_pair(load_u64(at < last ? at : last) ^ hash, load_u64(last) + size);
}
