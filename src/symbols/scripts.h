// The functions of Python and JavaScript, as their runtimes name them for perf.
#pragma once

#include "model/trace.h"

// A function is named with its file, as in "forward (model.py)", since scripts reuse names freely.
// `line` is where it is defined, or 0.
struct frame script_frame(struct strings *strings, struct span function, struct span file, uint32_t line);

bool jit_symbol_is_python(struct span symbol);
// Names a frame after a symbol of a JIT map. False if that is neither CPython's nor V8's.
bool script_name_frame(struct strings *strings, struct span symbol, struct frame *frame);

// Takes the interpreter's own frames out of the stacks that have Python's. `is_python` is by frame.
void fold_interpreter_frames(struct trace *trace, const bool *is_python);
