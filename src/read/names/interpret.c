#include "read/names/interpret.h"

#include <fnmatch.h>

#include "read/names/collectives.h"
#include "read/names/frameworks.h"

// What a name was last found to mean. Few names occur in more than one class.
struct meaning {
  uint8_t for_class; // plus one
  uint8_t class, purpose;
};

static bool user_names_collective(const text_list *globs, const char *kernel) {
  if (!globs->count) return false;
  AUTO_BUFFER name = {0};
  qualified_name(&name, span_of(kernel));
  ARRAY_EACH (glob, *globs)
    if (strcmp(*glob, kernel) == 0 || fnmatch(*glob, kernel, 0) == 0 ||
        qualified_name_matches(*glob, buffer_text(&name)))
      return true;
  return false;
}

static struct meaning meaning_of(const struct trace *trace, const struct slice *slice,
                                 const struct read_options *options) {
  struct span name = trace_span(trace, slice->name);
  struct meaning meaning = {slice->class + 1, slice->class};
  if (slice->class != CLASS_COMPUTE)
    meaning.purpose =
        options->needs & NEED_WORK ? (uint8_t)purpose_of_name(name, slice->class) : PURPOSE_UNKNOWN;
  else if (kernel_is_collective(name) || user_names_collective(&options->collectives, name.data))
    meaning.class = CLASS_COMMUNICATION;
  return meaning;
}

static void mark_framework_frames(struct trace *trace) {
  enum { UNSEEN, USERS, FRAMEWORKS };
  AUTO_FREE uint8_t *owners = NEW(uint8_t, strings_count(&trace->strings));
  ARRAY_EACH (facts, trace->facts) {
    struct slice *slice = &trace->slices.items[facts->slice];
    if (!facts->source || slice->class != CLASS_OTHER || slice->purpose) continue;
    uint8_t *owner = &owners[facts->source];
    if (*owner == UNSEEN) *owner = source_is_framework(trace_span(trace, facts->source)) ? FRAMEWORKS : USERS;
    if (*owner == FRAMEWORKS) slice->purpose = PURPOSE_PLUMBING;
  }
}

void interpret_names(struct trace *trace, const struct read_options *options) {
  AUTO_FREE struct meaning *meanings = NEW(struct meaning, strings_count(&trace->strings));
  ARRAY_EACH (slice, trace->slices) {
    struct meaning *meaning = &meanings[slice->name];
    if (meaning->for_class != slice->class + 1) *meaning = meaning_of(trace, slice, options);
    slice->class = meaning->class;
    if (!slice->purpose) slice->purpose = meaning->purpose;
  }
  ARRAY_EACH (track, trace->tracks)
    track->runs_backward = thread_runs_backward(trace_span(trace, track->name));
  if (options->needs & NEED_ORIGINS) mark_framework_frames(trace);
  interpret_waits(trace);
}
