// Unpacking tar and zip archives that nobody vouches for.
#pragma once

#include "wire/stream.h"

enum { ARCHIVE_HEAD_SIZE = 512 };

struct unpacked {
  size_t files;
  size_t skipped; // symbolic links, devices and the like
  bool cut_short; // or damaged
};

bool archive_recognises(struct span head);
// Writes the plain files under `folder`, and nowhere else: an entry that names a place outside it is an
// error.
bool archive_unpack(struct stream *stream, const char *folder, struct unpacked *unpacked,
                    struct error *error);
