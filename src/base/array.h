// Growable arrays. A zeroed one is empty. Macros may evaluate the array argument more than once.
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

// The index that refers to nothing. Arrays never grow this far.
#define NONE UINT32_MAX

#define ARRAY(type)                                                                                          \
  struct {                                                                                                   \
    type *items;                                                                                             \
    size_t count, capacity;                                                                                  \
  }

typedef ARRAY(uint32_t) u32_array;
typedef ARRAY(uint64_t) u64_array;
typedef ARRAY(int64_t) i64_array;

void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#define ARRAY_RESERVE(array, needed)                                                                         \
  ((needed) > (array).capacity                                                                               \
       ? (void)((array).items = array_grow((array).items, &(array).capacity, needed, sizeof *(array).items)) \
       : (void)0)

#define ARRAY_PUSH(array, ...)                                                                               \
  do {                                                                                                       \
    ARRAY_RESERVE(array, (array).count + 1);                                                                 \
    (array).items[(array).count] = (__VA_ARGS__);                                                            \
    (array).count++;                                                                                         \
  } while (0)

// Lengthens the array to at least `length`, with every byte of the new items set to `byte`.
#define ARRAY_EXTEND(array, length, byte)                                                                    \
  do {                                                                                                       \
    size_t length_ = (length);                                                                               \
    if (length_ <= (array).count) break;                                                                     \
    ARRAY_RESERVE(array, length_);                                                                           \
    memset((array).items + (array).count, byte, (length_ - (array).count) * sizeof *(array).items);          \
    (array).count = length_;                                                                                 \
  } while (0)

#define ARRAY_APPEND(array, source, length)                                                                  \
  do {                                                                                                       \
    size_t length_ = (length);                                                                               \
    if (!length_) break;                                                                                     \
    ARRAY_RESERVE(array, (array).count + length_);                                                           \
    memcpy((array).items + (array).count, source, length_ * sizeof *(array).items);                          \
    (array).count += length_;                                                                                \
  } while (0)

// Before adding `more` items to a large array.
#define ARRAY_PREFAULT(array, more)                                                                          \
  do {                                                                                                       \
    size_t more_ = (more);                                                                                   \
    if (!more_) break;                                                                                       \
    ARRAY_RESERVE(array, (array).count + more_);                                                             \
    memory_prefault((array).items + (array).count, more_ * sizeof *(array).items);                           \
  } while (0)

// Before each push to an array that may grow large, where its final length is not known.
#define ARRAY_PREFAULT_NEXT(array)                                                                           \
  do {                                                                                                       \
    enum { BATCH_ = 8192 };                                                                                  \
    if ((array).count && (array).count % BATCH_ == 0) ARRAY_PREFAULT(array, BATCH_);                         \
  } while (0)

#define ARRAY_LAST(array) ((array).items[(array).count - 1])

#define ARRAY_EACH(item, array)                                                                              \
  for (__typeof__(*(array).items) *item = (array).items; item && item != (array).items + (array).count;      \
       item++)

#define ARRAY_SORT(array, compare)                                                                           \
  ((array).count > 1 ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void)0)

#define ARRAY_FREE(array) (free((array).items), (array).items = NULL, (array).count = (array).capacity = 0)

// Indexes that are all NONE, for the caller to free.
uint32_t *indexes_new(size_t count);

// Three-way comparison for sort callbacks.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// A list of strings that it owns.
typedef ARRAY(char *) text_list;

void text_list_add(text_list *list, const char *text);
bool text_list_contains(const text_list *list, const char *text);
void text_list_free(text_list *list);
