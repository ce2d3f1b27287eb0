// Preloaded, this makes allocations of N bytes or more fail once the limit on data is 2^50 + N. Under a real
// limit, malloc would go on from its free blocks, for a time that depends on how the heap happens to lie.
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/resource.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static bool is_refused(size_t size) {
  const rlim_t mark = (rlim_t)1 << 50;
  struct rlimit limit;
  if (getrlimit(RLIMIT_DATA, &limit) != 0 || limit.rlim_cur < mark || size < limit.rlim_cur - mark)
    return false;
  errno = ENOMEM;
  return true;
}

void *malloc(size_t size) { return is_refused(size) ? NULL : __libc_malloc(size); }
void *calloc(size_t count, size_t size) {
  return is_refused(count * size) ? NULL : __libc_calloc(count, size);
}
void *realloc(void *block, size_t size) { return is_refused(size) ? NULL : __libc_realloc(block, size); }
