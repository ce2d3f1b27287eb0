#pragma once

#include "base/buffer.h"

// Appends what xz data holds. False if it is damaged, or would make `out` longer than `limit`.
bool xz_unpack(struct span packed, size_t limit, buffer *out);
