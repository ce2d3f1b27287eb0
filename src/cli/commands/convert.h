#pragma once

#include "cli/inputs.h"
#include "write/writer.h"

// With a progress bar, and printing its notes.
bool convert_write(struct command_inputs *inputs, const struct writer *writer,
                   const struct timeline *timeline, const char *path, struct write_options how,
                   struct error *error);
