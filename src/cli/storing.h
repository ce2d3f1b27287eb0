// Reading one input, and writing its part of a summary.
#pragma once

#include "model/selection.h"
#include "read/reader.h"

// Adds the notes from reading to the input's.
bool store_input(struct input *input, struct read_options options, const struct selection *selection,
                 const char *path, struct error *error);
