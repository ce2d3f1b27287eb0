// The traces that were recorded while graphs were captured. A replayed graph's kernels all have one launch,
// and only such a trace shows their operators.
#pragma once

#include "read/reader.h"

// Whether a file is named like one, or lies in a folder that is, and captures graphs.
bool is_graph_capture(const char *path);
// Those that the input was given, or else those beside it. The caller frees the list.
text_list find_graph_captures(const struct input *input, const struct trace *trace);

// Before a capture is finished: adds a device, with a piece of work for each launch that a graph took. Its
// name is the kernel's if the call states it.
void add_captured_work(struct trace *capture);
// Gives the replayed work of a finished trace what its capture knows.
void join_graph_captures(const struct input *input, const struct read_options *options, struct trace *trace);
