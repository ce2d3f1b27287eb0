// Allocation that does not return NULL.
//
// No caller could do anything useful without memory, so exhaustion goes to one handler, which the program
// installs and which must not return.
#pragma once

#include <stdarg.h>
#include <stdlib.h>

#include "base/error.h"

void memory_on_exhaustion(void (*handler)(void));
_Noreturn void memory_exhausted(void);

// A block of this size has a mapping of its own.
enum { MEMORY_MAPPED_SIZE = 1 << 20 };

void *memory_zeroed(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_copy_text(const char *text) __attribute__((malloc, returns_nonnull));
char *memory_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((malloc, returns_nonnull));
char *memory_format_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

// Brings in memory that is about to be written, which costs about half as much as a fault for each page.
void memory_prefault(void *start, size_t size);
void *memory_zeroed_present(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
// Gives back the whole pages in a part of a block that will not be read again.
void memory_release(void *start, size_t size);

#define NEW(type, count) ((type *)memory_zeroed(count, sizeof(type)))
// For a table that is used all over. Otherwise each page would fault when read, and again when written.
#define NEW_TABLE(type, count) ((type *)memory_zeroed_present(count, sizeof(type)))

// Marks a variable whose address is given to `release` when it goes out of scope.
#define AUTO(release) __attribute__((cleanup(release)))
// The same for a pointer or an ARRAY.
#define AUTO_FREE AUTO(memory_free_variable)
static inline void memory_free_variable(void *variable) { free(*(void **)variable); }
