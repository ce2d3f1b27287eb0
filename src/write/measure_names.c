#include "write/measure_names.h"

#include <inttypes.h>

// An id that a reader made up already says what it is.
static void add_id(buffer *out, const char *noun, struct span id) {
  if (!span_starts_with(id, noun)) buffer_format(out, "%s ", noun);
  buffer_add(out, id);
}

static void add_detail(buffer *out, const char *before, struct span text, const char *after) {
  if (text.size) buffer_format(out, "%s%.*s%s", before, SPAN_FORMAT(text), after);
}

struct span measure_name(buffer *out, const struct trace *trace, const struct measure *measure,
                         enum level level) {
  const struct dispatch *dispatch = &trace->dispatches.items[measure->dispatch];
  out->count = 0;
  if (level == LEVEL_PIPELINE) {
    buffer_format(out, "pipeline %" PRId64, dispatch->pipeline);
    add_detail(out, ": ", trace_span(trace, dispatch->name), "");
  } else if (level == LEVEL_CASCADE) {
    add_id(out, "cascade", trace_span(trace, measure->cascade));
  } else if (level == LEVEL_CHAIN) {
    add_id(out, "chain", trace_span(trace, measure->chain));
    add_detail(out, ": ", trace_span(trace, measure->operators), "");
    add_detail(out, " [", trace_span(trace, measure->labels), "]");
  } else {
    buffer_format(out, "stripe %" PRId64, measure->stripe);
    add_detail(out, ": ", trace_span(trace, measure->operators), "");
  }
  return buffer_span(out);
}
