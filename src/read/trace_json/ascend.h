// The tasks of Huawei's NPUs, as torch_npu and msprof list them under "Ascend Hardware".
#pragma once

#include "model/trace.h"

// A collective is listed whole, and again as the tasks that carry it out, which share its launch. This takes
// those out of the work, given the trace's links.
void ascend_set_parts_aside(struct trace *trace);
