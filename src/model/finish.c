#include "model/finish.h"

void trace_finish(struct trace *trace) { trace->origin = trace->extent.start; }
