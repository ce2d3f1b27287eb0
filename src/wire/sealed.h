// The files of a summary folder: a mark, a format version and a protobuf message, in gzip for its checksum.
// Errors name the path.
#pragma once

#include "base/buffer.h"

// Raised only for a change that older releases must not read past. New fields need none.
enum { SEALED_VERSION = 1 };

// The file appears whole or not at all.
bool sealed_write(const char *path, struct span message, struct error *error);
bool sealed_read(const char *path, buffer *message, struct error *error);
// For a message that makes no sense. Returns false.
bool sealed_fail_damaged(const char *path, struct error *error);
