// What the unit tests share: cmocka, repeatable random numbers, and a folder to work in.
#pragma once

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/files.h"
#include "base/scratch.h"

// Defines a test and adds it to the program. It starts with the random numbers at their beginning, in an
// empty folder whose path is `*state`.
#define TEST(name)                                                                                           \
  static void name(void **state);                                                                            \
  __attribute__((constructor)) static void add_##name(void) { add_test(#name, name); }                       \
  static void name(void **state __attribute__((unused)))

void add_test(const char *name, CMUnitTestFunction function);

uint64_t random_bits(void);

static inline uint32_t random_below(size_t limit) { return (uint32_t)(random_bits() % limit); }
#define RANDOM_ITEM(array) ((array)[random_below(COUNT_OF(array))])

// With few different values, the bytes can be compressed.
static inline void add_random_bytes(buffer *bytes, size_t count, unsigned values) {
  for (size_t i = 0; i < count; i++) buffer_add_char(bytes, (char)('a' + random_below(values)));
}

#define assert_span(actual, expected) assert_span_at(actual, expected, __FILE__, __LINE__)
#define assert_text(actual, expected) assert_span(actual, span_of(expected))

static inline void assert_span_at(struct span actual, struct span expected, const char *file, int line) {
  if (span_equal(actual, expected)) return;
  print_error("%zu bytes \"%.*s\"\nare not the\n%zu bytes \"%.*s\"\n", actual.size,
              (int)MIN(actual.size, 300), actual.size ? actual.data : "", expected.size,
              (int)MIN(expected.size, 300), expected.size ? expected.data : "");
  _fail(file, line);
}

#define assert_mentions(text, part)                                                                          \
  do {                                                                                                       \
    if (!span_contains(span_of(text), part))                                                                 \
      fail_msg("\"%s\" lacks \"%s\"", span_of(text).size ? (text) : "", part);                               \
  } while (0)

static inline void write_file(const char *path, struct span contents) {
  int descriptor = creat(path, 0666);
  assert_true(descriptor_write_all(descriptor, contents));
  assert_int_equal(close(descriptor), 0);
}

static inline void assert_file_holds(const char *path, struct span expected) {
  AUTO_BUFFER contents = {0};
  struct error error;
  if (!file_read(path, &contents, &error)) fail_msg("%s", error.message);
  assert_span(buffer_span(&contents), expected);
}

// `expected` has a space after each name.
static inline void assert_folder_holds(const char *path, const char *expected) {
  text_list names = {0};
  AUTO_BUFFER joined = {0};
  struct error error;
  assert_true(folder_list(path, &names, &error));
  ARRAY_EACH (name, names) buffer_format(&joined, "%s ", *name);
  text_list_free(&names);
  assert_text(buffer_span(&joined), expected);
}
