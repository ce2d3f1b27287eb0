// Files that Sonde can name but not read.
#pragma once

#include "base/span.h"

struct known_file {
  const char *what, *fix;
  bool hides_profile; // so passing over it in a folder deserves a warning
};

// Judges by the first bytes, once no reader has taken them. NULL for any other file.
const struct known_file *known_file_for(struct span head);
