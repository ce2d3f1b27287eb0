#pragma once

#include "read/reader.h"

// Cuts the input's symbols down to what it needs, as symbols/trim.h describes. If it cannot be read, they
// stay as they are.
void perf_trim_symbols(struct input *input, bool is_local, note_list *notes);
