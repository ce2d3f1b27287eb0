// The tables as one SQLite database.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/scratch.h"
#include "write/sql/database.h"
#include "write/writer.h"

enum {
  COPY_SIZE = 1 << 20,
  LONGEST_PATH = 500, // SQLite's limit on a whole path, less room for a journal's suffix
};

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

static bool is_within_reach(const char *path) {
  AUTO_FREE char *whole = realpath(path, NULL);
  return whole && strlen(whole) <= LONGEST_PATH;
}

static bool build(const char *path, const struct timeline *timeline, note_list *notes, struct error *error) {
  // SQLite would take a relative path that begins "file:" for a URI.
  AUTO_FREE char *plain = memory_format("%s%s", *path == '/' ? "" : "./", path);
  sqlite3 *database = NULL;
  bool ok = sql_database_create(plain, &database, error);
  for (size_t i = 0; ok && i < SQL_TABLE_COUNT; i++)
    ok = sql_database_fill(database, sql_tables[i], ALL_COLUMNS, timeline, notes, error);
  sqlite3_close(database);
  return ok || FAIL_FIX(error, "check that the disk has room, or select less");
}

static bool copy_to_sink(const char *path, struct sink *sink, struct error *error) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FAIL_SYSTEM(error, "cannot open %s", path);
  AUTO_FREE char *piece = NEW(char, COPY_SIZE);
  int64_t size;
  for (uint64_t at = 0; (size = descriptor_read_at(descriptor, piece, COPY_SIZE, at)) > 0; at += COPY_SIZE)
    sink_write(sink, (struct span){piece, (size_t)size});
  if (size < 0) error_set_system(error, "cannot read %s", path);
  close(descriptor);
  return size == 0;
}

// SQLite must seek, so what goes to a pipe, through gzip or to a very long path is built elsewhere first.
static bool write_database(struct sink *sink, const struct timeline *timeline,
                           const struct write_options *options, struct error *error) {
  bool is_plain_file = sink->output.temporary && !sink->gzip;
  if (is_plain_file && !check_no_journal(sink->output.target, error)) return false;
  if (is_plain_file && is_within_reach(sink->output.temporary))
    return build(sink->output.temporary, timeline, options->notes, error);
  AUTO_FREE char *folder = NULL;
  if (!scratch_folder(&folder, error)) return false;
  AUTO_FREE char *path = path_join(folder, "export.db");
  bool ok = build(path, timeline, options->notes, error) && copy_to_sink(path, sink, error);
  scratch_remove(folder);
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
