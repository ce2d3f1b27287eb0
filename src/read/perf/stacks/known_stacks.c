#include "read/perf/stacks/known_stacks.h"

// Both halves of the product go into the state, which also keeps what it held, so a zero factor loses
// nothing.
static inline void mix(struct key *key, uint64_t first, uint64_t second) {
  uint64_t a = key->a ^ first ^ 0x9e3779b97f4a7c15U, b = key->b ^ second ^ 0xd6e8feb86659fd93U;
  __uint128_t product = (__uint128_t)a * b;
  *key = (struct key){b + (uint64_t)(product >> 64), a + ((uint64_t)product << 32 | (uint64_t)product >> 32)};
}

static struct key hash_words(struct span words) {
  struct key key = {0};
  size_t at = 0;
  for (; at + 16 <= words.size; at += 16) mix(&key, load_u64(words.data + at), load_u64(words.data + at + 8));
  mix(&key, at < words.size ? load_u64(words.data + at) : 0, words.size);
  return key;
}

// A chain usually opens with the marker of the sample's mode and then repeats the sample's address.
static bool repeats_own_address(const struct perf_sample *sample, bool swapped) {
  struct cursor chain = cursor_over(sample->chain, swapped);
  uint64_t marker = cursor_u64(&chain), first = cursor_u64(&chain);
  bool own_mode = (sample->mode == MODE_USER && marker == CONTEXT_USER) ||
                  (sample->mode == MODE_KERNEL && marker == CONTEXT_KERNEL);
  return own_mode && !chain.failed && first < CONTEXT_FIRST && !sample->branches.size;
}

struct fingerprints perf_fingerprints(const struct perf_sample *sample, bool swapped, bool with_callers,
                                      struct key surroundings, struct last_chain *last) {
  bool repeats = with_callers && repeats_own_address(sample, swapped);
  struct span words = with_callers ? span_after(sample->chain, repeats ? 16 : 0) : SPAN("");
  if (!last->words.data || !span_equal(words, last->words))
    *last = (struct last_chain){words, hash_words(words)};
  struct key key = last->hash;
  if (with_callers && sample->branches.size) {
    struct key branches = hash_words(sample->branches);
    mix(&key, branches.a, branches.b);
  }
  mix(&key, surroundings.a, surroundings.b);
  mix(&key, sample->attr->sample_type, (uint64_t)sample->mode << 2 | (uint64_t)swapped << 1 | repeats);
  struct fingerprints prints = {key, key};
  mix(&prints.whole, sample->ip, 0);
  mix(&prints.whole, 0, 0); // spreads the address over every bit
  return prints;
}

struct key fingerprint_with_frames(struct key key, const uint32_t *frames) {
  mix(&key, (uint64_t)frames[0] << 32 | frames[1], (uint64_t)frames[2] << 32 | frames[3]);
  mix(&key, 1, 0); // spreads them, and sets the key apart from any chain's
  return key;
}

void known_stacks_open(struct known_stacks *known, size_t sample_count) {
  enum { LARGEST = 1 << 18 };
  size_t size = 1;
  while (size < MIN(2 * sample_count, LARGEST)) size *= 2;
  *known = (struct known_stacks){NEW_TABLE(struct known_stack, size), size - 1};
}
