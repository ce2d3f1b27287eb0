// Reading a file of source code that a profile names.
#pragma once

#include "base/buffer.h"
#include "base/sha256.h"

enum { SOURCE_FILE_LIMIT = 64 << 20 };

struct source_text {
  buffer text;          // as UTF-8
  struct sha256 digest; // of that
  int64_t modified;     // in Unix nanoseconds
};

// False unless it is a plain file with something in it, within the limit. Free the result either way.
bool source_text_read(struct source_text *source, const char *path);
void source_text_free(struct source_text *source);
