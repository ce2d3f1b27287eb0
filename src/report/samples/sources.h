// Finding the source files that a profile's frames name.
#pragma once

#include "model/timeline.h"
#include "symbols/source_files.h"

// Looks under `folders` first. Notes a file that is missing or has changed. Free the text either way.
bool source_find(struct source_text *source, const struct timeline *timeline, const char *path,
                 const text_list *folders, note_list *notes);
// Takes the first line from `rest`, and appends it without its end and with spaces for its tabs.
void source_take_line(struct span *rest, buffer *out);
