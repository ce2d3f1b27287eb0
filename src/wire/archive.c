#include "wire/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/files.h"
#include "base/units.h"
#include "wire/archive_library.h"

enum { ENTRY_LIMIT = 1000000, PIECE_SIZE = 256 << 10 };

struct unpacker {
  struct archive *archive;
  struct stream *stream;
  const char *folder;
  buffer piece;
  uint64_t room; // bytes that may still be written
  uint64_t written;
  bool read_failed;
  struct unpacked *unpacked;
  struct error *error;
};

static bool is_zip(struct span head) { return span_starts_with(head, "PK\x03\x04"); }

bool archive_recognises(struct span head) {
  struct span rest = span_after(head, 257), mark = span_take_until(&rest, '\0');
  return is_zip(head) || span_is(mark, "ustar") || span_is(mark, "ustar  "); // POSIX's tar, and GNU's
}

static la_ssize_t supply_bytes(struct archive *archive UNUSED, void *context, const void **bytes) {
  struct unpacker *unpacker = context;
  unpacker->piece.count = 0;
  unpacker->read_failed = !stream_read(unpacker->stream, &unpacker->piece, PIECE_SIZE, unpacker->error);
  *bytes = unpacker->piece.items;
  return unpacker->read_failed ? -1 : (la_ssize_t)unpacker->piece.count;
}

// An archive may fill half of the free disk, which stops one that expands without end.
static uint64_t room_in(const char *folder) {
  struct statvfs disk;
  return statvfs(folder, &disk) == 0 && disk.f_blocks ? (uint64_t)disk.f_bavail * disk.f_frsize / 2
                                                      : UINT64_MAX;
}

static bool too_large(struct unpacker *unpacker) {
  error_set(unpacker->error, "unpacked, it would fill over half of the free space in %s", unpacker->folder);
  return FAIL_FIX(unpacker->error, "free some space, or set TMPDIR to a larger disk");
}

// Or a want of memory would pass for damage.
static void check_memory(struct archive *archive) {
  if (libarchive.error_number(archive) == ENOMEM) memory_exhausted();
}

// Only libarchive's words tell a method that it lacks, such as Deflate64, from damage.
static bool check_method(struct unpacker *unpacker, const char *name) {
  if (!span_starts_with(span_of(libarchive.error_string(unpacker->archive)), "Unsupported ZIP compression"))
    return true;
  error_set(unpacker->error, "its entry '%s' is compressed in a way that Sonde cannot undo", name);
  return FAIL_FIX(unpacker->error, "unpack it with unzip or 7z, and give the folder");
}

// Holes count too, since readers go through them.
static bool spend_room(struct unpacker *unpacker, uint64_t size) {
  if (size > unpacker->room) return too_large(unpacker);
  unpacker->room -= size;
  unpacker->written += size;
  return bounds_check_expansion(stream_file_bytes(unpacker->stream), unpacker->written, unpacker->error);
}

// Not archive_read_data, which drops what it has gathered when it meets damage.
static bool copy_contents(struct unpacker *unpacker, const char *name, int descriptor, const char *path) {
  la_int64_t end = 0, offset = 0;
  for (int status = ARCHIVE_OK; status == ARCHIVE_OK;) {
    const void *bytes = NULL;
    size_t size = 0;
    status = libarchive.read_data_block(unpacker->archive, &bytes, &size, &offset);
    // A wrong checksum is a warning, and comes with the last block.
    unpacker->unpacked->cut_short |= status < ARCHIVE_OK || (size && offset < end);
    if (status < ARCHIVE_WARN) {
      check_memory(unpacker->archive);
      return check_method(unpacker, name);
    }
    uint64_t hole = offset > end ? (uint64_t)(offset - end) : 0;
    if (!spend_room(unpacker, hole + size)) return false;
    if ((hole && ftruncate(descriptor, offset) != 0) ||
        !descriptor_write_all(descriptor, (struct span){bytes, size}))
      return FAIL_SYSTEM(unpacker->error, "cannot write %s", path);
    end += (la_int64_t)(hole + size);
  }
  return true;
}

static bool write_file(struct unpacker *unpacker, const char *name, const char *path) {
  unlink(path); // an earlier entry's file may have other names
  int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0) return FAIL_SYSTEM(unpacker->error, "cannot write %s", path);
  bool ok = copy_contents(unpacker, name, descriptor, path);
  unpacker->unpacked->files++;
  return (close(descriptor) == 0 || FAIL_SYSTEM(unpacker->error, "cannot write %s", path)) && ok;
}

// tar stores a file's second name, or a file that was listed twice, as a link to the first.
static void link_file(struct unpacker *unpacker, const char *first, const char *path) {
  AUTO_FREE char *target = path_join(unpacker->folder, first);
  struct stat wanted, present;
  bool exists = path_stays_inside(first) && stat(target, &wanted) == 0;
  if (exists && stat(path, &present) == 0 && present.st_ino != wanted.st_ino) unlink(path);
  if (!exists || (link(target, path) != 0 && errno != EEXIST)) unpacker->unpacked->skipped++;
}

static size_t depth_of(const char *name) {
  size_t depth = 0;
  for (; *name; name++) depth += *name == '/';
  return depth;
}

static bool check_entry(struct unpacker *unpacker, struct archive_entry *entry, const char *name) {
  if (name[0] == '/' || !path_stays_inside(name)) {
    error_set(unpacker->error, "its entry '%s' names a place outside the archive", name);
    return FAIL_FIX(unpacker->error, "pack it again with relative paths");
  }
  if (depth_of(name) > FOLDER_DEPTH_LIMIT) {
    error_set(unpacker->error, "it has folders over %d deep, which is the limit", FOLDER_DEPTH_LIMIT);
    return FAIL_FIX(unpacker->error, "unpack it, and give the profiles");
  }
  if (libarchive.entry_is_encrypted(entry)) {
    error_set(unpacker->error, "it is protected by a password");
    return FAIL_FIX(unpacker->error, "unpack it, and give the folder");
  }
  return (uint64_t)libarchive.entry_size(entry) <= unpacker->room || too_large(unpacker);
}

// No symbolic link is ever made here, so a path without `..` cannot lead out of the folder.
static bool unpack_entry(struct unpacker *unpacker, struct archive_entry *entry) {
  const char *name = libarchive.entry_pathname(entry), *first = libarchive.entry_hardlink(entry);
  if (libarchive.entry_filetype(entry) == AE_IFDIR) return true;
  if (!name) { // it claims to be UTF-8, and is not
    unpacker->unpacked->cut_short = true;
    return true;
  }
  if (libarchive.entry_filetype(entry) != AE_IFREG && !first) {
    unpacker->unpacked->skipped++;
    return true;
  }
  AUTO_FREE char *path = path_join(unpacker->folder, name), *parent = path_folder(path);
  if (!check_entry(unpacker, entry, name) || !folder_make_all(parent, unpacker->error)) return false;
  if (first) link_file(unpacker, first, path);
  return first || write_file(unpacker, name, path);
}

// libarchive takes a tar that stops between two entries for whole.
static bool lacks_end_mark(struct archive *archive) {
  return (libarchive.format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
         libarchive.filter_bytes(archive, 0) == libarchive.read_header_position(archive);
}

static bool unpack_entries(struct unpacker *unpacker, int status) {
  for (size_t count = 0; status != ARCHIVE_FATAL;) {
    struct archive_entry *entry;
    status = libarchive.read_next_header(unpacker->archive, &entry);
    if (status == ARCHIVE_EOF) {
      unpacker->unpacked->cut_short |= lacks_end_mark(unpacker->archive);
      return true;
    }
    // After a damaged header, libarchive tries each block that follows.
    if (status != ARCHIVE_RETRY && count++ == ENTRY_LIMIT) {
      error_set(unpacker->error, "it has over %s entries", format_count(ENTRY_LIMIT).text);
      return FAIL_FIX(unpacker->error, "unpack it, and give the profiles");
    }
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
      unpacker->unpacked->cut_short = true;
    else if (!unpack_entry(unpacker, entry))
      return false;
  }
  check_memory(unpacker->archive);
  unpacker->unpacked->cut_short = true;
  if (unpacker->read_failed || unpacker->unpacked->files) return !unpacker->read_failed;
  const char *cause = libarchive.error_string(unpacker->archive);
  error_set(unpacker->error, "the archive is damaged (%s)", cause ? cause : "no reason given");
  return FAIL_FIX(unpacker->error, "copy it again");
}

static bool open_and_unpack(struct unpacker *unpacker) {
  struct span head;
  if (!stream_peek(unpacker->stream, ARCHIVE_HEAD_SIZE, &head, unpacker->error)) return false;
  if (!is_zip(head)) {
    libarchive.read_support_format_tar(unpacker->archive);
    // Or a block of zeros would end it, with later entries and gzip's checksum unseen.
    libarchive.read_set_format_option(unpacker->archive, "tar", "read_concatenated_archives", "1");
    return unpack_entries(unpacker,
                          libarchive.read_open(unpacker->archive, unpacker, NULL, supply_bytes, NULL));
  }
  // Only the index at a zip's end says which entries are links.
  struct blob blob;
  if (!stream_to_blob(unpacker->stream, &blob, unpacker->error)) return false;
  lseek(blob.descriptor, 0, SEEK_SET);
  libarchive.read_support_format_zip(unpacker->archive);
  bool ok = unpack_entries(unpacker, libarchive.read_open_fd(unpacker->archive, blob.descriptor, PIECE_SIZE));
  close(blob.descriptor);
  return ok;
}

bool archive_unpack(struct stream *stream, const char *folder, struct unpacked *unpacked,
                    struct error *error) {
  *unpacked = (struct unpacked){0};
  if (!archive_library_load(error)) return false;
  // libarchive converts names to the thread's locale, and in "C" it loses those outside ASCII.
  locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
  struct unpacker unpacker = {libarchive.read_new(), stream,        folder, .room = room_in(folder),
                              .unpacked = unpacked,  .error = error};
  if (!unpacker.archive) memory_exhausted();
  bool ok = open_and_unpack(&unpacker);
  unpacked->cut_short |= stream_damage(stream) != NULL;
  libarchive.read_free(unpacker.archive);
  buffer_free(&unpacker.piece);
  uselocale(before);
  if (utf8) freelocale(utf8);
  return ok;
}
