// Python's pickles, as data. Only the opcodes that build plain values are followed, so nothing is ever
// imported or called.
//
// No tree is kept, since a file can hold hundreds of millions of shared references. The caller is given each
// container's items as they are added, and answers with a number that stands for the container from then on.
#pragma once

#include "base/intern.h"
#include "wire/stream.h"

enum pickle_kind { PICKLE_OTHER, PICKLE_INT, PICKLE_TEXT, PICKLE_LIST, PICKLE_DICT };

struct pickle_value {
  enum pickle_kind kind;
  uint32_t slot;  // in the memo, or NONE
  int64_t number; // an integer's low 64 bits, a text's id, or a container's number, which is 0 while empty
};

enum { PICKLE_NUMBER_LIMIT = 1 << 29, PICKLE_TEXT_LIMIT = 16 << 20, PICKLE_STACK_LIMIT = 16 << 20 };

struct pickle_builder {
  struct strings *texts;
  // Gives the container's number once it has these items too. A dict's are keys and values in turn. A tuple
  // is a list.
  uint32_t (*fill)(void *context, struct pickle_value container, const struct pickle_value *items,
                   size_t count);
  void *context;
};

// What follows the opening of a pickle whose value is a dict, or nothing if it is none.
struct span pickle_dict_start(struct span head);
// `size` receives how many bytes it took.
bool pickle_read(struct stream *stream, const struct pickle_builder *builder, struct pickle_value *result,
                 uint64_t *size, struct error *error);
