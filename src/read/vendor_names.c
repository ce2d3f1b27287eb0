#include "read/vendor_names.h"

#define ANY(test, name, ...) any_of(test, name, (const char *const[]){__VA_ARGS__, NULL})

static bool any_of(bool (*test)(struct span, const char *), struct span name, const char *const *texts) {
  for (; *texts; texts++)
    if (test(name, *texts)) return true;
  return false;
}

bool name_is_wait(struct span name) { return ANY(span_contains, name, "Synchronize", "signal_wait"); }

bool name_is_profiler_frame(struct span name) {
  return span_starts_with(name, "$profiler.py:") && ANY(span_ends_with, name, " start_trace", " stop_trace");
}

bool name_is_program_call(struct span name) { return span_starts_with(name, "PjitFunction("); }

enum slice_class class_of_gpu_event(struct span name) {
  return ANY(span_starts_with, name, "Memcpy", "Memset") ? CLASS_MEMORY : class_of_kernel(name);
}

enum slice_class class_of_hlo_category(struct span category) {
  if (ANY(span_starts_with, category, "all-reduce", "all-gather", "all-to-all", "reduce-scatter",
          "collective-", "ragged-all-to-all", "send", "recv"))
    return CLASS_COMMUNICATION;
  return ANY(span_starts_with, category, "copy", "infeed", "outfeed", "host send", "host recv")
             ? CLASS_MEMORY
             : CLASS_COMPUTE;
}

enum xla_line xla_line_kind(struct span plane, struct span line) {
  bool gpu = span_starts_with(plane, "/device:GPU");
  if (ANY(span_is, line, "XLA Ops", "Sparse Core Ops")) return gpu ? XLA_LINE_DERIVED : XLA_LINE_WORK;
  if (ANY(span_is, line, "XLA Modules", "Sparse Core Modules"))
    return gpu ? XLA_LINE_DERIVED : XLA_LINE_PROGRAMS;
  if (ANY(span_ends_with, line, "Steps", "Launch Stats", " Name Scope", "Framework Ops", "TensorFlow Ops",
          "Source code"))
    return XLA_LINE_DERIVED;
  return gpu ? XLA_LINE_WORK : XLA_LINE_OTHER;
}
