// What the names of ROCm's profilers mean, in any of their formats.
#pragma once

#include "base/span.h"

// A kernel's symbol is that of its descriptor, which ends in ".kd" or " [clone .kd]".
struct span without_descriptor_suffix(struct span kernel);
// Whether rocprofv3 wrote the same run beside it in a more exact format.
bool rocprof_has_better_output(const char *path, const char *root);
