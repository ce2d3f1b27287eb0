// What frameworks and runtimes name the things that they do.
#pragma once

#include "base/buffer.h"
#include "model/schema/slices.h"
#include "model/schema/work.h"

enum purpose purpose_of_name(struct span name, enum slice_class class);
// That of all that runs inside a slice with this name.
enum phase phase_of_name(struct span name);
// The tokens of a server's step, or those that it captured a graph for. UNKNOWN for other names.
int64_t batch_size_in_name(struct span name);
// Such as "Linear_3", or nothing if the slice is no module's.
struct span module_in_name(struct span name);
// Whether a file of source code is a framework's or the interpreter's, and so not the user's to change.
bool source_is_framework(struct span path);
// Of a call that waits: whether for all streams.
bool call_waits_for_device(struct span name);
bool operator_asks_for_collective(struct span name);
bool thread_runs_backward(struct span name);

#define HOW_TO_RECORD_SHAPES "In PyTorch, give torch.profiler.profile record_shapes=True."
#define HOW_TO_RECORD_MODULES "In PyTorch, give torch.profiler.profile with_stack=True"
// Sets `source` to FILE:LINE, if the name is that of a Python frame: "FILE(LINE): FUNCTION".
bool source_in_frame(struct span frame, buffer *source);
