// The tables as one SQLite database.
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/scratch.h"
#include "write/sqlite/tables.h"
#include "write/writer.h"

enum { COPY_SIZE = 1 << 20 };

// Whoever next opened the new database would apply the old one's journal to it.
static bool check_no_journal(const char *path, struct error *error) {
  static const char *const suffixes[] = {"-wal", "-journal"};
  for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
    AUTO_FREE char *journal = memory_format("%s%s", path, suffixes[i]);
    struct stat status;
    if (stat(journal, &status) != 0 || !status.st_size) continue;
    error_set(error, "%s belongs to an older database of this name, and would damage the new one", journal);
    return FAIL_FIX(error, "close the program that has it open, remove that file, or choose another name");
  }
  return true;
}

static bool build(int descriptor, const struct timeline *timeline, const struct write_options *options,
                  struct error *error) {
  return database_write(descriptor, timeline, options, error) ||
         FAIL_FIX(error, "check that the disk has room, or select less");
}

static bool copy_to_sink(int descriptor, struct sink *sink, struct error *error) {
  AUTO_FREE char *piece = NEW(char, COPY_SIZE);
  int64_t size;
  for (uint64_t at = 0; (size = descriptor_read_at(descriptor, piece, COPY_SIZE, at)) > 0; at += COPY_SIZE)
    sink_write(sink, (struct span){piece, (size_t)size});
  return size == 0 || FAIL_SYSTEM(error, "cannot read its temporary copy");
}

// The head is written last, so what goes to a pipe or through gzip is built elsewhere first.
static bool write_database(struct sink *sink, const struct timeline *timeline,
                           const struct write_options *options, struct error *error) {
  if (sink->output.target && !sink->gzip)
    return check_no_journal(sink->output.target, error) &&
           build(sink->output.descriptor, timeline, options, error);
  int descriptor;
  if (!scratch_descriptor(&descriptor, error)) return false;
  bool ok = build(descriptor, timeline, options, error) && copy_to_sink(descriptor, sink, error);
  close(descriptor);
  return ok;
}

const struct writer sqlite_writer = {
    .name = "sqlite",
    .description = "the tables of sonde query, as a database",
    .extensions = {".db", ".sqlite"},
    .is_binary = true,
    .needs = NEED_EVERYTHING,
    .write = write_database,
};
