// A block's stack, and its site: the line of the user's own that asked for it.
#include "read/names/frameworks.h"
#include "read/names/vendors.h"
#include "read/snapshot/snapshot.h"
#include "symbols/scripts.h"

// How well a frame says who allocated.
enum telling { NATIVE, FRAMEWORK, PACKAGE, OWN };

static enum telling telling_of(struct span file) {
  // Notebooks' cells and generated code have names in angle brackets.
  if (!span_ends_with(file, ".py") && !(span_starts_with(file, "<") && span_ends_with(file, ">")))
    return NATIVE;
  if (span_starts_with(file, "<"))
    return NAME_ANY(span_starts_with, file, "<ipython-input", "<stdin>", "<python-input") ? OWN : FRAMEWORK;
  const char *packages = memmem(file.data, file.size, "-packages/", strlen("-packages/"));
  if (!packages) return source_is_framework(file) || span_contains(file, "/Lib/") ? FRAMEWORK : OWN;
  return source_is_framework(span_between(packages + strlen("-packages/"), file.data + file.size)) ? FRAMEWORK
                                                                                                   : PACKAGE;
}

static uint32_t trace_frame(struct origins *origins, uint32_t id) {
  ARRAY_EXTEND(origins->frames, (size_t)id + 1, 0xFF);
  if (origins->frames.items[id] != NONE) return origins->frames.items[id];
  const struct strings *texts = &origins->snapshot->texts;
  struct strings *strings = &origins->trace->strings;
  struct source_frame given = snapshot_frame(origins->snapshot, id);
  AUTO_FREE char *file = span_copy(strings_span(texts, given.file));
  for (char *c = file; (c = strchr(c, '\\'));) *c = '/';
  struct frame frame = {0, strings_add(strings, strings_span(texts, given.function)), NONE,
                        given.line ? strings_add_text(strings, file) : 0};
  if (telling_of(span_of(file)) != NATIVE)
    frame = script_frame(strings, strings_span(texts, given.function), span_of(file), 0);
  frame.line = given.line;
  return origins->frames.items[id] = stacks_add_frame(&origins->trace->stacks, frame);
}

static enum telling frame_telling(const struct trace *trace, uint32_t frame) {
  return telling_of(trace_span(trace, trace->stacks.frames.items[frame].file));
}

static bool is_recording_stack(const struct trace *trace, uint32_t frame) {
  return NAME_ANY(span_contains, trace_span(trace, trace->stacks.frames.items[frame].function), "unwind",
                  "CapturedTraceback", "gather_with_cpp", "Allocator");
}

// Native frames are the allocator's and the dispatcher's, so they are kept only where there is no Python.
static struct origin find_origin(struct origins *origins, uint32_t list) {
  struct trace *trace = origins->trace;
  AUTO_FREE u32_array frames = {0};
  snapshot_frames(origins->snapshot, list, &frames);
  enum telling best = NATIVE;
  const struct frame *site = NULL;
  ARRAY_EACH (frame, frames) *frame = trace_frame(origins, *frame);
  size_t kept = 0;
  ARRAY_EACH (frame, frames) {
    enum telling telling = frame_telling(trace, *frame);
    if (telling > best) site = &trace->stacks.frames.items[*frame];
    best = MAX(best, telling);
    if (telling != NATIVE) frames.items[kept++] = *frame;
  }
  size_t first = 0;
  while (!kept && first + 1 < frames.count && is_recording_stack(trace, frames.items[first])) first++;
  return (struct origin){
      true, site ? strings_format(&trace->strings, "%s:%u", trace_text(trace, site->file), site->line) : 0,
      stacks_add_all(&trace->stacks, frames.items + first, kept ? kept : frames.count - first)};
}

void origins_apply(struct origins *origins, uint32_t frames, struct allocation *row) {
  if (item_kind(frames) != ITEM_FRAMES) return;
  ARRAY_EXTEND(origins->by_list, (size_t)item_place(frames) + 1, 0);
  struct origin *origin = &origins->by_list.items[item_place(frames)];
  if (!origin->known) *origin = find_origin(origins, frames);
  row->site = origin->site;
  row->stack = origin->stack;
}

void origins_free(struct origins *origins) {
  ARRAY_FREE(origins->by_list);
  ARRAY_FREE(origins->frames);
}
