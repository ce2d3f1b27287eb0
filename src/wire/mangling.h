// Binary files that something took for text, and so changed for good.
#pragma once

#include "wire/stream.h"

// Fails, saying what happened and how to copy the file, if the stream that begins with `head` is one.
bool mangling_check(const struct stream *stream, struct span head, struct error *error);
