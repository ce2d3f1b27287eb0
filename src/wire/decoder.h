// The encodings that a stream can undo. Private to stream.c.
#pragma once

#include "base/buffer.h"

// Room for output, which a decoder shrinks as it writes.
struct decoder_room {
  char *at;
  size_t size;
};

enum { DECODER_HEAD_SIZE = 8 };

struct decoder {
  bool (*recognises)(struct span head);
  void *(*open)(struct span head);
  // Consumes some input or produces some output, if it can. Returns what is wrong, or NULL.
  const char *(*step)(void *state, struct span *input, struct decoder_room *output);
  // What is wrong if the input ends here, or NULL.
  const char *(*ending)(const void *state);
  void (*close)(void *state);
};

extern const struct decoder gzip_decoder, zstd_decoder, wide_text_decoder;
