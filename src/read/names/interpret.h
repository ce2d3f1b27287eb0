// What slices' names say about them, whichever format they came in.
#pragma once

#include "read/reader.h"

// For a trace that has been read and is not yet finished.
void interpret_names(struct trace *trace, const struct read_options *options);
// Gives each of the threads' states its function, call and label. interpret_names does this too.
void interpret_waits(struct trace *trace);
