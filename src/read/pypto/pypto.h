// Ascend PyPTO's output folder: tasks on cores, their graph and labels, and the machine trace.
#pragma once

#include "read/reader.h"

extern const struct reader pypto_reader;

// Whether this is one of the traces that PyPTO's scripts make, with the file that it was made from beside it,
// or above it inside `root`.
bool pypto_made_trace(const char *path, const char *root);
