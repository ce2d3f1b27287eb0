#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void (*exhaustion_handler)(void);

void memory_on_exhaustion(void (*handler)(void)) { exhaustion_handler = handler; }

_Noreturn void memory_exhausted(void) {
  if (exhaustion_handler) exhaustion_handler();
  abort();
}

static void *required(void *block) {
  if (!block) memory_exhausted();
  return block;
}

// Page faults are a tenth of the time that a large input takes, and huge pages need far fewer. The advice
// covers the allocator's whole mapping, since it could not grow one that had been split.
static void *in_huge_pages(void *block, size_t size) {
  enum { WORTHWHILE = 4 << 20 };
  if (size < WORTHWHILE) return block;
  size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
  madvise((char *)block - into_page, into_page + malloc_usable_size(block), MADV_HUGEPAGE);
  return block;
}

void *memory_zeroed(size_t count, size_t size) {
  return in_huge_pages(required(calloc(MAX(count, 1), size)), count * size);
}

void *memory_resize(void *block, size_t count, size_t size) {
  return in_huge_pages(required(reallocarray(block, MAX(count, 1), size)), count * size);
}

char *memory_copy_text(const char *text) { return required(strdup(text)); }

char *memory_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  int size = vasprintf(&text, format, arguments);
  va_end(arguments);
  return required(size < 0 ? NULL : text);
}
