#include "compat/compat.h"

#include <string.h>

#include "base/error.h"

const struct compat_tool compat_tools[] = {
    {"capture-nx", "Arm's capture_nx.py: neural accelerator statistics from a phone", capture_nx},
    {"draw-swim-lane", "PyPTO's draw_swim_lane.py: tasks on cores, and why each core waited", draw_swim_lane},
    {"machine-perf-trace", "PyPTO's machine_perf_trace.py: the phases of each launch", machine_perf_trace},
    {"rocsparse-memstat", "rocSPARSE's rocsparse-memstat.py: leaks, and operations as CSV",
     rocsparse_memstat},
};

const size_t compat_tool_count = COUNT_OF(compat_tools);

const struct compat_tool *compat_tool_named(const char *name) {
  for (size_t i = 0; i < compat_tool_count; i++)
    if (strcmp(compat_tools[i].name, name) == 0) return &compat_tools[i];
  return NULL;
}
