// Rewriting a recording that holds copies of stacks as one that holds plain call chains, which perf reads
// too.
#pragma once

#include "base/output.h"
#include "read/reader.h"

struct flattened {
  note_list notes;       // what the new file cannot show
  buffer command_lines;  // as PERF_COMMAND_LINES_FILE has them
  bool lacked_files;     // more binaries or JIT maps might have led further
  bool has_new_mappings; // which later chunks may depend on
};

// Rewrites the input's last file. Those before it only tell what its processes had mapped. The result must be
// freed whether or not this succeeds.
bool perf_flatten(struct input *input, struct output *output, struct flattened *result, struct error *error);
void flattened_free(struct flattened *result);
bool perf_file_has_stack_copies(const char *path);
