#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/system.h"

enum { SMALLEST_PREFAULT = 8 << 10 };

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

void *memory_zeroed(size_t count, size_t size) { return required(calloc(MAX(count, 1), size)); }

void *memory_resize(void *block, size_t count, size_t size) {
  return required(reallocarray(block, MAX(count, 1), size));
}

void memory_prefault(void *start, size_t size) {
  if (size < SMALLEST_PREFAULT) return;
  size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
  // Before Linux 5.14 this does nothing.
  madvise((char *)start - into_page, into_page + size, MADV_POPULATE_WRITE);
}

void memory_release(void *start, size_t size) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), to_page = -(uintptr_t)start % page;
  if (size > to_page) madvise((char *)start + to_page, (size - to_page) / page * page, MADV_DONTNEED);
}

void *memory_zeroed_present(size_t count, size_t size) {
  void *block = memory_zeroed(count, size);
  memory_prefault(block, count * size);
  return block;
}

char *memory_copy_text(const char *text) { return required(strdup(text)); }

char *memory_format_list(const char *format, va_list arguments) {
  char *text;
  return required(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *memory_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = memory_format_list(format, arguments);
  va_end(arguments);
  return text;
}
