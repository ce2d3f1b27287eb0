// What the names of system libraries, language runtimes and their functions mean.
#pragma once

#include "model/trace.h"

// As frames with no symbol are named.
bool function_is_unnamed(struct span name);
// One that only the start of a thread or a program has below it.
bool function_starts_thread(struct span name);
// The C, C++ and OpenMP libraries, and the dynamic linker.
bool module_is_system_runtime(struct span path);
// Whether the frame is in one of those, the kernel or a language's standard library, and so is not the
// program's own.
bool frame_is_runtime(const struct trace *trace, const struct frame *frame);
// A function of the kernel in which no signal can end a wait.
bool kernel_function_blocks(struct span name);
// One in which a processor rests.
bool kernel_function_idles(struct span name);

// CPython's loop, in which all Python code runs.
#define PYTHON_EVALUATOR "_PyEval_EvalFrameDefault"
// N, for a binary whose name says Python 3.N; otherwise 0.
int python_minor_version(struct span path);
// One of the extension modules that come with it.
bool module_is_python_builtin(struct span path);
// A module of code that a runtime generated.
bool module_is_generated(struct span path);
