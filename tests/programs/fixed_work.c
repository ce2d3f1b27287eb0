// Does the same work on every run. The argument is how many extra rounds `mix` gets.
#include <stdlib.h>

static volatile unsigned long sink = 1;

__attribute__((noinline)) static void add(void) {
  for (unsigned long i = 0; i < 200000; i++) sink += i;
}

__attribute__((noinline)) static void mix(void) {
  for (unsigned long i = 0; i < 100000; i++) sink = sink * 31 + i;
}

int main(int count, char **arguments) {
  long extra = count > 1 ? strtol(arguments[1], NULL, 10) : 0;
  for (int i = 0; i < 200; i++) add();
  for (long i = 0; i < 200 + extra; i++) mix();
  return 0;
}
