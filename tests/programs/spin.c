// Spends a known amount of processor time in a few functions. The argument is that time in milliseconds.
#include <stdlib.h>
#include <time.h>

#ifndef STEPS
#define STEPS 200000
#endif

static volatile unsigned long sink;

__attribute__((noinline)) static void leaf(int steps) {
  for (volatile int i = 0; i < steps; i++) sink += (unsigned long)i;
}

__attribute__((noinline)) static void recurse(int depth) {
  if (depth)
    recurse(depth - 1);
  else
    leaf(STEPS);
  sink++;
}

__attribute__((noinline)) static int compare(const void *a, const void *b) {
  leaf(STEPS / 200);
  return *(const int *)a - *(const int *)b;
}

// Its stacks pass through libc, which has no frame pointers.
__attribute__((noinline)) static void sort_numbers(void) {
  int numbers[64];
  for (int i = 0; i < 64; i++) numbers[i] = i * 37 % 64;
  qsort(numbers, 64, sizeof *numbers, compare);
}

int main(int count, char **arguments) {
  long milliseconds = count > 1 ? strtol(arguments[1], NULL, 10) : 200;
  while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000)) {
    recurse(3);
    sort_numbers();
  }
  return 0;
}
