// What recording with perf and reading its files agree on.
#pragma once

// The event whose samples are only there to give waits their stacks.
#define PERF_WAITS_EVENT "waits"

enum { PERF_LARGEST_STACK_COPY = 65528 }; // the kernel's limit

// A file among a capture's symbols. Each line is a pid, a time and a command line, with tabs between.
#define PERF_COMMAND_LINES_FILE "[commands]"
