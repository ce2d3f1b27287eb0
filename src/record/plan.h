// What the user asked to record.
#pragma once

#include "base/array.h"

enum call_graph { CALL_GRAPH_FRAME_POINTERS, CALL_GRAPH_DWARF, CALL_GRAPH_NONE };

struct source;

struct record_plan {
  const char *output;  // NULL for a name made from the time
  const char *address; // of the target
  ARRAY(const struct source *) sources;
  char *const *command; // or NULL
  bool keep_running;    // the command may outlive the recording
  int64_t duration;     // 0 for no limit

  // What to sample. With neither of the first two, the command and its children.
  i64_array pids;
  bool all_cpus;
  text_list events;
  int64_t frequency; // 0 for the profiler's own default
  enum call_graph call_graph;
  int64_t stack_size; // for DWARF; likewise

  // Hears how the recording goes, a line at a time.
  void (*tell)(const char *format, ...) PRINTF_LIKE(1);
};
