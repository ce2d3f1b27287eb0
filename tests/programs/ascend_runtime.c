// Stands in for both libruntime.so and libascendcl.so during a graph capture. Device memory is host memory.
#include <stdint.h>
#include <string.h>

int capture_mode, copies_of_kind[4];

int32_t aclmdlRICaptureThreadExchangeMode(int *mode) {
  int previous = capture_mode;
  capture_mode = *mode;
  *mode = previous;
  return 0;
}

int32_t rtMemcpy(void *to, uint64_t capacity, const void *from, uint64_t size, int kind) {
  if (capture_mode != 2 || size > capacity) return 107030;
  copies_of_kind[kind]++;
  memcpy(to, from, size);
  return 0;
}
