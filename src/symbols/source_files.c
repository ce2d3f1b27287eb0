#include "symbols/source_files.h"

#include <sys/stat.h>

#include "base/units.h"
#include "wire/stream.h"

// The files of /proc state no size, and some never end.
bool source_text_read(struct source_text *source, const char *path) {
  *source = (struct source_text){0};
  struct stat status;
  if (stat(path, &status) != 0 || !status.st_size || status.st_size > SOURCE_FILE_LIMIT ||
      !stream_read_head(path, SOURCE_FILE_LIMIT, &source->text))
    return false;
  source->digest = sha256_of(buffer_span(&source->text));
  source->modified = nanoseconds_of(status.st_mtim);
  return true;
}

void source_text_free(struct source_text *source) { buffer_free(&source->text); }
