// A trace of graphs being captured is no run of its own, but a key to the others.
#include "load/inputs.h"
#include "read/graphs/captures.h"

void input_list_settle_graph_captures(struct input_list *list) {
  const struct reader *traces = reader_named("trace-json");
  AUTO_FREE bool *is_capture = NEW(bool, list->inputs.count);
  AUTO(text_list_free) text_list paths = {0};
  size_t others = 0, kept = 0;
  for (size_t i = 0; list->inputs.count > 1 && i < list->inputs.count; i++) {
    const struct input *input = &list->inputs.items[i];
    if (input->reader != traces || input->export) continue;
    is_capture[i] = !input->stream && is_graph_capture(input->files.items[0]);
    if (is_capture[i]) text_list_add(&paths, input->files.items[0]);
    others += !is_capture[i];
  }
  if (!paths.count || !others) return;
  for (size_t i = 0; i < list->inputs.count; i++) {
    struct input *input = &list->inputs.items[i];
    if (is_capture[i]) {
      input_free(input);
      continue;
    }
    ARRAY_EACH (path, paths) text_list_add(&input->graph_captures, *path);
    list->inputs.items[kept++] = *input;
  }
  list->inputs.count = kept;
}
