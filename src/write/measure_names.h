// What exports call the levels of a compiled graph.
#pragma once

#include "base/buffer.h"
#include "model/trace.h"

enum level { LEVEL_PIPELINE, LEVEL_CASCADE, LEVEL_CHAIN, LEVEL_STRIPE, LEVEL_COUNT };

// Replaces the text of `out`, and returns it.
struct span measure_name(buffer *out, const struct trace *trace, const struct measure *measure,
                         enum level level);
