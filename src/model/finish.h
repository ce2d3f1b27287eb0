// The step after reading that all formats share.
#pragma once

#include "model/trace.h"

void trace_finish(struct trace *trace);
