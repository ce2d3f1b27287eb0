// Several files in one input. Each follows a heading, "\n==> NAME <==\n" or "\n==> NAME OFFSET <==\n", so no
// length has to stay true as the bytes change. Offsets leave out long runs of zeros. A NAME that ends in
// ".tables" is text that becomes a database.
#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "fuzz.h"

#define HEADING "\n==> "

enum { OFFSET_LIMIT = 1 << 20 };

static void write_piece(const char *folder, struct span heading, struct span contents) {
  AUTO_FREE char *name = span_copy(span_take_until(&heading, ' '));
  AUTO_FREE char *path = memory_format("%s/%s", folder, name), *parent = path_folder(path);
  int64_t offset;
  if (!span_to_int(span_take_until(&heading, ' '), &offset) || offset < 0 || offset > OFFSET_LIMIT)
    offset = 0;
  struct error ignored;
  if (!path_stays_inside(path) || !folder_make_all(parent, &ignored)) return;
  if (span_ends_with(span_of(name), ".tables")) {
    write_database(path, contents);
    return;
  }
  int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) return;
  lseek(descriptor, offset, SEEK_SET);
  REQUIRE(descriptor_write_all(descriptor, contents));
  close(descriptor);
}

static struct span take_contents(struct span *rest) {
  const char *next = memmem(rest->data, rest->size, HEADING, strlen(HEADING));
  struct span contents = next ? span_between(rest->data, next) : *rest;
  *rest = span_after(*rest, contents.size + strlen(HEADING));
  return contents;
}

bool unpack_files(struct span bytes, const char *folder, const char *first) {
  struct span contents = take_contents(&bytes);
  bool several = bytes.size;
  if (contents.size || !several) write_piece(folder, span_of(first), contents);
  while (bytes.size) {
    struct span heading = span_take_until(&bytes, '\n');
    write_piece(folder, heading, take_contents(&bytes));
  }
  return several;
}
