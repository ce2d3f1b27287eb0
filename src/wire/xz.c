#include "wire/xz.h"

#include <errno.h>

#include "wire/archive_library.h"

enum { PIECE_SIZE = 64 << 10 };

static bool read_contents(struct archive *archive, size_t limit, buffer *out) {
  la_ssize_t got;
  while ((got = libarchive.read_data(archive, buffer_room(out, PIECE_SIZE), PIECE_SIZE)) > 0)
    if ((out->count += (size_t)got) > limit) return false;
  return got == 0;
}

bool xz_unpack(struct span packed, size_t limit, buffer *out) {
  if (!archive_library_load(&(struct error){0})) return false;
  struct archive *archive = libarchive.read_new();
  if (!archive) memory_exhausted();
  struct archive_entry *entry;
  // A libarchive without liblzma only warns here, and would run the xz program. The raw format lets through
  // whatever no filter took.
  bool ok = libarchive.read_support_filter_xz(archive) == ARCHIVE_OK &&
            libarchive.read_support_format_raw(archive) == ARCHIVE_OK &&
            libarchive.read_open_memory(archive, packed.data, packed.size) == ARCHIVE_OK &&
            libarchive.filter_code(archive, 0) == ARCHIVE_FILTER_XZ &&
            libarchive.read_next_header(archive, &entry) == ARCHIVE_OK && read_contents(archive, limit, out);
  if (!ok && libarchive.error_number(archive) == ENOMEM) memory_exhausted();
  libarchive.read_free(archive);
  return ok;
}
