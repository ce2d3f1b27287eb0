#include "read/xspace/classes.h"

#define ANY(test, text, ...) matches_any(test, text, (const char *const[]){__VA_ARGS__, NULL})

static bool matches_any(bool (*test)(struct span, const char *), struct span text,
                        const char *const *options) {
  for (; *options; options++)
    if (test(text, *options)) return true;
  return false;
}

// Planes

static enum plane_type plane_type_named(struct span name) {
  if (span_starts_with(name, "/device:GPU:")) return PLANE_GPU;
  if (ANY(span_starts_with, name, "/device:TPU", "#Chip")) return PLANE_TPU;
  if (span_starts_with(name, "/device:CUSTOM:Megascale")) return PLANE_NETWORK;
  return span_starts_with(name, "/device:") ? PLANE_OTHER_DEVICE : PLANE_HOST;
}

// A plane's id says nothing about which device it is.
static int64_t device_number(struct span name) {
  int64_t number;
  span_take_until(&name, ':');
  span_take_until(&name, ':');
  return span_to_int(span_take_until(&name, ' '), &number) && number >= 0 ? MIN(number, INT32_MAX)
                                                                          : INT32_MAX;
}

void xspace_classify_plane(struct strings *strings, struct plane *plane) {
  struct span name = strings_span(strings, plane->group.name);
  plane->type = plane_type_named(name);
  plane->group.pid = UNKNOWN;
  plane->group.side = plane->type == PLANE_HOST ? SIDE_HOST : SIDE_DEVICE;
  plane->group.order = plane->type == PLANE_HOST ? 0 : 1 + device_number(name);
  // In a plugin's raw output each tracer has a plane of its own, for the same threads.
  if (ANY(span_is, name, "/host:CUPTI", "/host:ROCTRACER", "/host:python-tracer", "/host:TPU-runtime",
          "/host:NVTX-CUPTI"))
    plane->group.name = strings_add_text(strings, "/host:CPU");
}

// Lines

// XProf numbers the lines that it derives upward from 0xdeadbeef, with or without a sign.
static bool has_derived_id(const struct line *line) {
  bool fits = line->id == (int32_t)line->id || line->id == (uint32_t)line->id;
  return fits && (uint32_t)line->id - 0xdeadbeefU < 1024;
}

static bool is_derived(struct span name, const struct line *line) {
  if (ANY(span_starts_with, name, "XLA Modules", "XLA Ops")) return line->plane->type == PLANE_GPU;
  return has_derived_id(line) ||
         ANY(span_starts_with, name, "Steps", "Sparse Core Steps", "Launch Stats", "Framework Name Scope",
             "Framework Ops", "TensorFlow Name Scope", "TensorFlow Ops", "Source code");
}

static enum line_type device_line_type(struct span name, const struct line *line) {
  if (line->derived || line->plane->type == PLANE_NETWORK) return LINE_DEVICE_OTHER;
  if (span_is(name, "XLA Modules")) return LINE_PROGRAMS;
  if (span_is(name, "XLA Ops")) return LINE_WORK;
  if (line->plane->type == PLANE_TPU || ANY(span_is, name, "Async XLA Ops", "XLA TraceMe"))
    return LINE_DEVICE_OTHER;
  return LINE_WORK;
}

static enum slice_class device_line_class(struct span name) {
  if (span_ends_with(name, "Steps")) return CLASS_STEP;
  if (ANY(span_contains, name, "Name Scope", "TraceMe")) return CLASS_ANNOTATION;
  if (span_contains(name, " Sync")) return CLASS_SYNC;
  return span_contains(name, " Ops") ? CLASS_OPERATOR : CLASS_OTHER;
}

void xspace_classify_line(struct span name, struct line *line) {
  if (span_is(name, "_counters_")) {
    line->type = LINE_COUNTERS;
  } else if (line->plane->type == PLANE_HOST) {
    line->type = LINE_THREAD;
  } else {
    line->derived = is_derived(name, line);
    line->type = device_line_type(name, line);
    line->class = device_line_class(name);
  }
}

// Kinds of event

static bool is_wait(struct span name) {
  return ANY(span_contains, name, "Synchronize", "BlockHostUntil", "BlockUntilReady") ||
         ANY(span_ends_with, name, "::Await", "_Await", "block_until_ready");
}

// "$file.py:12 function", or "$module function" for one written in C.
static void classify_python_frame(struct strings *strings, struct span name, struct event_kind *kind) {
  struct span function = span_after(name, 1), place = span_take_until(&function, ' ');
  if (span_contains(place, ".py:")) kind->source = strings_add(strings, place);
  if (span_starts_with(place, "profiler.py:") && ANY(span_is, function, "start_trace", "stop_trace", "trace"))
    kind->class = CLASS_BOOKKEEPING;
  else if (span_is(function, "block_until_ready"))
    kind->class = CLASS_SYNC;
}

// TensorFlow names an op "scope/node:Type", and shows the type.
static bool is_framework_op(struct span name, struct span full_name) {
  if (full_name.size <= name.size) return false;
  size_t colon = full_name.size - name.size - 1;
  return full_name.data[colon] == ':' && span_equal(span_after(full_name, colon + 1), name);
}

// A user's annotations are recorded just as the runtime's own are. The runtime's are named like C++.
static bool looks_like_annotation(struct span name) {
  return name.size && !(name.data[0] >= 'A' && name.data[0] <= 'Z') &&
         !ANY(span_contains, name, "::", "end: ");
}

static void classify_host_kind(struct strings *strings, struct span full_name, struct event_kind *kind) {
  struct span name = strings_span(strings, kind->name);
  kind->class = CLASS_OTHER;
  if (span_starts_with(name, "$")) {
    classify_python_frame(strings, name, kind);
  } else if (span_starts_with(name, "PjitFunction(")) {
    kind->traits = KIND_PROGRAM;
  } else if (ANY(span_is, name, "MemoryAllocation", "MemoryDeallocation")) {
    kind->class = CLASS_MEMORY;
    kind->traits = span_is(name, "MemoryAllocation") ? KIND_ALLOCATES : KIND_RELEASES;
  } else if (is_framework_op(name, full_name)) {
    kind->class = CLASS_OPERATOR;
  } else if (is_wait(name)) {
    kind->class = CLASS_SYNC;
  } else if (looks_like_annotation(name)) {
    kind->class = CLASS_ANNOTATION;
  }
}

// ROCm does some copies and fills with kernels of its own.
static enum slice_class class_of_device_name(struct span name) {
  if (ANY(span_starts_with, name, "Memcpy", "Memset", "__amd_rocclr_copyBuffer", "__amd_rocclr_fillBuffer"))
    return CLASS_MEMORY;
  if (ANY(span_starts_with, name, "cu", "hip") && span_ends_with(name, "Synchronize")) return CLASS_SYNC;
  return class_of_kernel(name);
}

void xspace_classify_kind(struct strings *strings, enum plane_type plane, struct span full_name,
                          struct event_kind *kind) {
  if (plane == PLANE_HOST)
    classify_host_kind(strings, full_name, kind);
  else
    kind->class = class_of_device_name(strings_span(strings, kind->name));
}

// Events

static enum slice_class class_of_host_event(const struct xevent *event) {
  enum slice_class class = event->kind->class;
  if (!event->roles || class == CLASS_SYNC || class == CLASS_MEMORY || class == CLASS_BOOKKEEPING)
    return class;
  if (event_has(event, ROLE_STEP_NUMBER) || event_integer(event, ROLE_ROOT, 0) > 0) return CLASS_STEP;
  int64_t context = event_integer(event, ROLE_PRODUCER_TYPE, 0);
  if (event_has(event, ROLE_CORRELATION) || context == XCONTEXT_GPU_LAUNCH || context == XCONTEXT_TPU_LAUNCH)
    return CLASS_LAUNCH;
  if (event->roles & (ROLE(HLO_OP) | ROLE(EAGER))) return CLASS_OPERATOR;
  bool from_runtime = event->roles & (ROLE(RUNTIME_SOURCE) | ROLE(PRODUCER_TYPE) | ROLE(CONSUMER_TYPE));
  return class == CLASS_ANNOTATION && from_runtime ? CLASS_OTHER : class;
}

static enum slice_class class_of_work(const struct xevent *event) {
  if (event_has(event, ROLE_ALLOCATION_DETAILS)) return CLASS_OTHER;
  if (event_has(event, ROLE_COPY_DETAILS)) return CLASS_MEMORY;
  struct span category = event_text(event, ROLE_HLO_CATEGORY);
  if (!category.size) return event->kind->class;
  if (ANY(span_starts_with, category, "all-reduce", "all-gather", "all-to-all", "ragged-all-to-all",
          "reduce-scatter", "collective-", "send", "recv"))
    return CLASS_COMMUNICATION;
  return ANY(span_is, category, "copy", "copy-start", "copy-done") ? CLASS_MEMORY : event->kind->class;
}

enum slice_class xspace_classify_event(const struct xevent *event) {
  if (event->line->type == LINE_THREAD) return class_of_host_event(event);
  return event->line->type == LINE_WORK ? class_of_work(event) : event->line->class;
}
