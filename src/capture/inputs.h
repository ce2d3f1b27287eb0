// Turning the paths that a user gives into a list of inputs.
#pragma once

#include "base/keys.h"
#include "read/reader.h"

// A zeroed list is empty.
struct input_list {
  ARRAY(struct input) inputs;
  const struct reader *forced; // --input-format, or NULL
  struct keys seen;            // files, by device and inode, so that none counts twice
  struct strings wholes;       // the inputs that are made of several files
  u32_array input_by_whole;
  text_list unpacked; // temporary folders
};

// A file, "-", a capture folder, any other folder, or an archive. Errors name the path.
bool input_list_add(struct input_list *list, const char *path, struct error *error);
void input_list_free(struct input_list *list);
