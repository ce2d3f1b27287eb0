// The table of other projects' tools that Sonde can stand in for.
#pragma once

#include <stddef.h>

struct compat_tool {
  const char *name;
  const char *summary;
  // `words` are the arguments as given, without the tool's name, and end with NULL. Returns the exit status.
  int (*run)(char **words);
};

extern const struct compat_tool compat_tools[];
extern const size_t compat_tool_count;

// NULL when there is none.
const struct compat_tool *compat_tool_named(const char *name);

int capture_nx(char **words);
int draw_swim_lane(char **words);
int machine_perf_trace(char **words);
int rocsparse_memstat(char **words);
