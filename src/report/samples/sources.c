#include "report/samples/sources.h"

#include "base/files.h"
#include "base/utf8.h"

enum { TAB_WIDTH = 8 };

// Under each folder it tries the whole path first, and then ever less of its start.
static bool read_source(struct source_text *source, const char *path, const text_list *folders) {
  ARRAY_EACH (folder, *folders)
    for (const char *tail = path; tail; tail = strchr(tail + 1, '/')) {
      AUTO_FREE char *candidate = path_join(*folder, tail);
      if (source_text_read(source, candidate)) return true;
      source_text_free(source);
    }
  return source_text_read(source, path);
}

// Without a digest only times can tell, and a copy of an unchanged file has a new one.
static void note_if_changed(const struct source_text *source, const struct timeline *timeline,
                            const char *path, note_list *notes) {
  struct span digest = {0};
  int64_t built = 0;
  ARRAY_EACH (trace, timeline->traces)
    ARRAY_EACH (file, trace->source_files) {
      if (digest.size || !span_is(trace_span(trace, file->path), path)) continue;
      digest = trace_span(trace, file->digest);
      built = file->built;
    }
  int64_t since = built ? built : timeline->wall_start;
  if (digest.size)
    NOTE(notes, source_changed, !span_is(digest, source->digest.hex),
         "%s has changed since it was recorded, so its lines may not match. Build and record again", path);
  else
    NOTE(notes, source_changed, since != UNKNOWN && source->modified > since,
         "%s was modified after %s, so it may have changed and its lines may not match", path,
         built ? "its binary was built" : "the recording");
}

bool source_find(struct source_text *source, const struct timeline *timeline, const char *path,
                 const text_list *folders, note_list *notes) {
  bool found = read_source(source, path, folders);
  if (found) note_if_changed(source, timeline, path, notes);
  NOTE(notes, source_missing, !found,
       "%s was not found, so its lines have no text. Give its folder with --source-dir", path);
  return found;
}

void source_take_line(struct span *rest, buffer *out) {
  struct span line = span_take_until(rest, '\n');
  line.size -= span_ends_with(line, "\r");
  for (size_t width = 0; line.size;) {
    bool has_tab = memchr(line.data, '\t', line.size);
    struct span part = span_take_until(&line, '\t');
    size_t spaces = has_tab ? TAB_WIDTH - (width + utf8_width(part)) % TAB_WIDTH : 0;
    width += utf8_width(part) + spaces;
    buffer_add(out, part);
    buffer_add_repeated(out, " ", spaces);
  }
}
