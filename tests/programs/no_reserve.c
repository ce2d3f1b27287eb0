// Preloaded, this makes every allocation fail once the limit on data is one byte. Left alone, malloc would go
// on from its free blocks, for a time that depends on how the heap happens to lie.
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/resource.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static bool is_exhausted(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_DATA, &limit) != 0 || limit.rlim_cur != 1) return false;
  errno = ENOMEM;
  return true;
}

void *malloc(size_t size) { return is_exhausted() ? NULL : __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return is_exhausted() ? NULL : __libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return is_exhausted() ? NULL : __libc_realloc(block, size); }
