// Folded stacks: one line for each stack, "thread;outer;inner weight".
#include "base/utf8.h"
#include "write/profile.h"

// The format has no escapes, so its two separators cannot stay in a name.
static void add_name(buffer *line, struct span name, note_list *notes) {
  size_t start = line->count;
  utf8_add_repaired(line, name);
  for (char *c = line->items + start; c < line->items + line->count; c++) {
    if (*c != ';' && (uint8_t)*c >= ' ') continue;
    *c = *c == ';' ? ':' : ' ';
    NOTE_INFO(notes, "name_changed", 1,
              "semicolons in names became colons, and control characters became spaces");
  }
}

static void write_lines(struct sink *sink, const struct profile_tree *tree,
                        const struct write_options *options) {
  AUTO_BUFFER line = {0};
  u64_array ends = {0}; // of the line so far, by depth
  size_t depth = 0;
  for (uint32_t stack = (uint32_t)tree->profile.stacks.list.count;
       (stack = profile_tree_next(tree, stack, true, &depth)) != NONE;) {
    ARRAY_EXTEND(ends, depth + 1, 0);
    line.count = ends.items[depth - 1];
    buffer_room(&line, 1);
    if (depth > 1) buffer_add_char(&line, ';');
    add_name(&line, profile_name(&tree->profile, stack), options->notes);
    ends.items[depth] = line.count;
    int64_t value = metric_value(tree->metric, stack, options->count);
    if (!value) continue;
    buffer_add(&sink->bytes, buffer_span(&line));
    buffer_add_char(&sink->bytes, ' ');
    buffer_add_int(&sink->bytes, value);
    buffer_add_char(&sink->bytes, '\n');
    sink_drain(sink);
  }
  ARRAY_FREE(ends);
}

static bool write_folded(struct sink *sink, const struct timeline *timeline,
                         const struct write_options *options, struct error *error) {
  struct profile_tree tree;
  bool ok = profile_tree_build(&tree, timeline, options, error);
  if (ok) write_lines(sink, &tree, options);
  profile_tree_free(&tree);
  return ok;
}

const struct writer folded_writer = {
    .name = "folded",
    .description = "folded stacks, for other flame graph tools",
    .extensions = {".folded"},
    .needs = PROFILE_NEEDS,
    .write = write_folded,
};
