#include "read/names/vendors.h"

bool name_is_wait(struct span name) {
  return NAME_ANY(span_contains, name, "Synchronize", "signal_wait", "BlockHostUntil", "BlockUntilReady") ||
         NAME_ANY(span_ends_with, name, "::Await", "_Await", "block_until_ready");
}

bool name_is_profiler_frame(struct span name) {
  return span_starts_with(name, "$profiler.py:") &&
         NAME_ANY(span_ends_with, name, " start_trace", " stop_trace", " trace");
}

bool name_is_program_call(struct span name) { return span_starts_with(name, "PjitFunction("); }

bool name_is_host_collective(struct span name) { return NAME_ANY(span_starts_with, name, "gloo:", "mpi:"); }

bool hlo_op_is_graph(struct span op, note_list *notes) {
  bool is_graph = span_starts_with(op, "command_buffer");
  NOTE(notes, op_from_kernel, is_graph,
       "XLA's command buffers hide their ops, so kernels' names stand in for them; to see the ops, record "
       "with XLA_FLAGS=--xla_gpu_enable_command_buffer=");
  return is_graph;
}

// ROCm does some copies and fills with kernels of its own.
enum slice_class class_of_gpu_event(struct span name) {
  if (NAME_ANY(span_starts_with, name, "Memcpy", "Memset", "__amd_rocclr_copyBuffer",
               "__amd_rocclr_fillBuffer"))
    return CLASS_MEMORY;
  if (NAME_ANY(span_starts_with, name, "cu", "hip") && span_ends_with(name, "Synchronize")) return CLASS_SYNC;
  return CLASS_COMPUTE;
}

enum slice_class class_of_hlo_category(struct span category, enum slice_class otherwise) {
  // What XLA's own profiler counts as off duty. The ops inside a megacore fusion are listed too, and are
  // work.
  if (NAME_ANY(span_is, category, "infeed", "outfeed", "host send", "host send-done", "host recv",
               "host recv-done", "async-done", "megacore fusion"))
    return CLASS_SYNC;
  if (NAME_ANY(span_starts_with, category, "all-reduce", "all-gather", "all-to-all", "ragged-all-to-all",
               "reduce-scatter", "collective-", "send", "recv"))
    return CLASS_COMMUNICATION;
  return NAME_ANY(span_is, category, "copy", "copy-start", "copy-done") ? CLASS_MEMORY : otherwise;
}

enum purpose purpose_of_hlo_category(struct span category) {
  return NAME_ANY(span_is, category, "while", "call", "conditional") ? PURPOSE_CONTROL_FLOW : PURPOSE_UNKNOWN;
}

enum xla_line xla_line_kind(struct span plane, struct span line) {
  if (NAME_ANY(span_starts_with, line, "Steps", "Sparse Core Steps", "Launch Stats", "Framework Name Scope",
               "Framework Ops", "TensorFlow Name Scope", "TensorFlow Ops", "Source code") ||
      (span_starts_with(plane, "/device:GPU:") && NAME_ANY(span_starts_with, line, "XLA Modules", "XLA Ops")))
    return XLA_LINE_DERIVED;
  if (span_starts_with(plane, "/device:CUSTOM:Megascale")) return XLA_LINE_OTHER;
  if (span_is(line, "XLA Modules")) return XLA_LINE_PROGRAMS;
  if (span_is(line, "XLA Ops")) return XLA_LINE_WORK;
  bool other = NAME_ANY(span_starts_with, plane, "/device:TPU", "#Chip") ||
               NAME_ANY(span_is, line, "Async XLA Ops", "XLA TraceMe");
  return other ? XLA_LINE_OTHER : XLA_LINE_WORK;
}

bool copy_is_pageable(struct span name) { return span_contains(name, "Pageable"); }
bool event_is_cpu_clock(struct span name) {
  return NAME_ANY(span_starts_with, name, "cpu-clock", "task-clock") || span_is(name, "cpu");
}
bool event_counts_cycles(struct span name) { return span_contains(name, "cycles"); }

// They follow the last colon or slash, as in "cycles:Pu" and "cpu_core/cycles/u".
static struct span take_modifiers(struct span *name) {
  size_t start = name->size;
  while (start && name->data[start - 1] && strchr("ukhIGHpP", name->data[start - 1])) start--;
  if (!start || (name->data[start - 1] != ':' && name->data[start - 1] != '/')) return SPAN("");
  struct span modifiers = span_after(*name, start);
  name->size = start - (name->data[start - 1] == ':');
  return modifiers;
}

struct span event_in_plain_words(struct span name) {
  static const char *const words[2][3] = {
      {"CPU time", "CPU time in user code", "CPU time in the kernel"},
      {"CPU cycles", "CPU cycles in user code", "CPU cycles in the kernel"}};
  struct span base = name, modifiers = take_modifiers(&base);
  bool is_cycles = NAME_ANY(span_is, base, "cycles", "cpu-cycles", "cpu_core/cycles/");
  if (!is_cycles && !NAME_ANY(span_is, base, "cpu-clock", "task-clock", "cpu")) return name;
  bool user = span_contains(modifiers, "u"), kernel = span_contains(modifiers, "k");
  return span_of(words[is_cycles][user == kernel ? 0 : user ? 1 : 2]);
}

void event_add_comparable_name(buffer *out, struct span name) {
  struct span modifiers = take_modifiers(&name);
  buffer_add(out, name);
  for (const char *mode = "uk"; *mode; mode++)
    if (memchr(modifiers.data, *mode, modifiers.size)) buffer_format(out, ":%c", *mode);
}
