// Giving a finished trace's work its costs, kinds and message sizes.
#pragma once

#include "model/trace.h"

void attribute_costs(struct trace *trace, unsigned needs);
