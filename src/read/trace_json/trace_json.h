// Chrome's trace-event JSON, as PyTorch, torch_npu, rocprof, JAX, ONNX Runtime, clang and Sonde write it.
#pragma once

#include "read/reader.h"

extern const struct reader trace_json_reader;
