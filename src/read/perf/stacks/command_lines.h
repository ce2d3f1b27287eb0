// Processes' command lines. perf records none, but a copy of a main thread's whole stack ends with its own.
#pragma once

#include "read/perf/stacks/unwinding.h"

// Appends the command line that lies above the outermost frame, if the copy holds it. The environment lies
// there too, and any of its values in an argument is replaced by $NAME, since it may be a secret.
bool command_line_in_stack(const struct unwind_state *outermost, buffer *out);
// Likewise, from words that each end with a tab.
void command_line_of_words(struct span arguments, struct span environment, buffer *out);
// Gives the trace's processes the command lines that their capture stores. Each line has a pid, then a time
// or "=" and the process's name, then the command, with tabs between.
void perf_load_command_lines(struct perf_recording *recording);
