// Decoding one pipeline's files into the model.
#pragma once

#include "model/trace.h"
#include "read/nx/capture.h"

// What cannot be read is noted and left out.
void nx_fill_pipeline(struct trace *trace, const struct nx_pipeline *pipeline, int generation, int mode);
