#pragma once

#include "base/buffer.h"

// Appends what xz data holds. False if it is damaged, would make `out` longer than `limit`, or libarchive
// cannot be loaded.
bool xz_unpack(struct span packed, size_t limit, buffer *out);
