// Something to profile: three small jobs, one of them done the slow way.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { COUNT = 1 << 18, ROUNDS = 6 };

static uint32_t numbers[COUNT];

static uint32_t next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(state >> 42);
}

static void generate_numbers(void) {
  for (int i = 0; i < COUNT; i++) numbers[i] = next_random();
}

static void swap(uint32_t *a, uint32_t *b) {
  uint32_t kept = *a;
  *a = *b;
  *b = kept;
}

static void sift_down(int root, int end) {
  for (int child; (child = 2 * root + 1) < end; root = child) {
    if (child + 1 < end && numbers[child] < numbers[child + 1]) child++;
    if (numbers[root] >= numbers[child]) return;
    swap(&numbers[root], &numbers[child]);
  }
}

static void sort_numbers(void) {
  for (int root = COUNT / 2; root-- > 0;) sift_down(root, COUNT);
  for (int end = COUNT - 1; end > 0; end--) {
    swap(&numbers[0], &numbers[end]);
    sift_down(0, end);
  }
}

// A sieve would be far quicker, as the profile shows.
static bool is_prime(uint32_t number) {
  for (uint32_t divisor = 2; divisor * divisor <= number; divisor++)
    if (number % divisor == 0) return false;
  return number > 1;
}

static int count_distinct_primes(void) {
  int primes = 0;
  for (int i = 0; i < COUNT; i++) primes += (i == 0 || numbers[i] != numbers[i - 1]) && is_prime(numbers[i]);
  return primes;
}

int main(void) {
  int primes = 0;
  for (int round = 0; round < ROUNDS; round++) {
    generate_numbers();
    sort_numbers();
    primes += count_distinct_primes();
  }
  printf("found %d primes\n", primes);
  return 0;
}
