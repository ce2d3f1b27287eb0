// The text around the lines of one file that stacks pass through.
#include "base/sort.h"
#include "report/samples/sources.h"
#include "wire/json_write.h"
#include "write/html/stacks/stacks.h"
#include "write/html/values.h"

enum { CONTEXT_LINES = 4, LINE_LIMIT = 400 };

static sort_array lines_in_frames(const struct timeline *timeline, struct span path) {
  sort_array lines = {0};
  ARRAY_EACH (trace, timeline->traces) {
    string_id file = strings_find(&trace->strings, path);
    ARRAY_EACH (frame, trace->stacks.frames)
      if (file && frame->file == file && frame->line) ARRAY_PUSH(lines, (struct sort_item){frame->line});
  }
  sort_items(lines.items, lines.count);
  return lines;
}

static void put_lines(struct span rest, const sort_array *wanted, buffer *json) {
  AUTO_BUFFER text = {0};
  int64_t line = 1;
  ARRAY_EACH (each, *wanted)
    for (; rest.size && line <= each->key + CONTEXT_LINES; line++) {
      text.count = 0;
      source_take_line(&rest, &text);
      if (line < each->key - CONTEXT_LINES) continue;
      json_put_open(json, NULL, '[');
      buffer_add_int(json, line);
      buffer_add_char(json, ',');
      page_put_text(json, buffer_span(&text), LINE_LIMIT);
      buffer_add_char(json, ']');
    }
}

void stacks_put_source(const struct timeline *timeline, struct span path, const text_list *folders,
                       buffer *json) {
  AUTO_FREE sort_array wanted = lines_in_frames(timeline, path);
  AUTO_FREE char *name = span_copy(path);
  AUTO(source_text_free) struct source_text source = {0};
  AUTO(notes_free) note_list notes = {0};
  if (wanted.count) source_find(&source, timeline, name, folders, &notes);
  buffer_add_char(json, '{');
  json_put_text_member(json, "warning", span_of(notes.count ? notes.items->message : ""));
  json_put_open(json, "lines", '[');
  put_lines(buffer_span(&source.text), &wanted, json);
  buffer_add_text(json, "]}");
}
