#include "wire/database_file.h"

#include <pthread.h>
#include <sys/stat.h>

#include "base/files.h"

#define SYSTEM_NAME "sonde-descriptors"

struct file {
  sqlite3_file base;
  int descriptor; // -1 for an empty file
  sqlite3_int64 size;
};

static int file_read_at(sqlite3_file *base, void *bytes, int size, sqlite3_int64 offset) {
  const struct file *file = (struct file *)base;
  int64_t got =
      file->descriptor < 0 ? 0 : descriptor_read_at(file->descriptor, bytes, (size_t)size, (uint64_t)offset);
  if (got < 0) return SQLITE_IOERR_READ;
  if (got == size) return SQLITE_OK;
  memset(bytes, 0, (size_t)size); // half a page would read as rows of zeros
  return SQLITE_IOERR_SHORT_READ;
}

static int file_size(sqlite3_file *base, sqlite3_int64 *size) {
  *size = ((struct file *)base)->size;
  return SQLITE_OK;
}

static int file_write_at(sqlite3_file *file UNUSED, const void *bytes UNUSED, int size UNUSED,
                         sqlite3_int64 offset UNUSED) {
  return SQLITE_READONLY;
}

static int file_truncate(sqlite3_file *file UNUSED, sqlite3_int64 size UNUSED) { return SQLITE_READONLY; }

static int file_nothing(sqlite3_file *file UNUSED) { return 0; }

static int file_accept(sqlite3_file *file UNUSED, int level UNUSED) { return SQLITE_OK; }

static int file_is_reserved(sqlite3_file *file UNUSED, int *reserved) {
  *reserved = 0;
  return SQLITE_OK;
}

static int file_control(sqlite3_file *file UNUSED, int operation UNUSED, void *argument UNUSED) {
  return SQLITE_NOTFOUND;
}

static const sqlite3_io_methods methods = {.iVersion = 1,
                                           .xClose = file_nothing,
                                           .xRead = file_read_at,
                                           .xWrite = file_write_at,
                                           .xTruncate = file_truncate,
                                           .xSync = file_accept,
                                           .xFileSize = file_size,
                                           .xLock = file_accept,
                                           .xUnlock = file_accept,
                                           .xCheckReservedLock = file_is_reserved,
                                           .xFileControl = file_control,
                                           .xSectorSize = file_nothing,
                                           .xDeviceCharacteristics = file_nothing};

static sqlite3_vfs *usual;

// A name is the numbers "DESCRIPTOR LOG SIZE". SQLite's temporary files, as for sorting, have none.
static int system_open(sqlite3_vfs *system UNUSED, const char *name, sqlite3_file *base, int flags,
                       int *granted) {
  if (!name) return usual->xOpen(usual, name, base, flags, granted);
  base->pMethods = NULL;
  if (!(flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL))) return SQLITE_CANTOPEN;
  char *rest;
  int descriptor = (int)strtol(name, &rest, 10), log = (int)strtol(rest, &rest, 10);
  struct file file = {{&methods}, descriptor, strtoll(rest, NULL, 10)};
  struct stat status;
  if (flags & SQLITE_OPEN_WAL)
    file = (struct file){{&methods}, log, log >= 0 && fstat(log, &status) == 0 ? status.st_size : 0};
  *(struct file *)base = file;
  if (granted) *granted = SQLITE_OPEN_READONLY;
  return SQLITE_OK;
}

static int system_keep(sqlite3_vfs *system UNUSED, const char *name UNUSED, int sync UNUSED) {
  return SQLITE_OK;
}

// A log is opened only if the database's header asks for one.
static int system_access(sqlite3_vfs *system UNUSED, const char *name UNUSED, int flags UNUSED, int *exists) {
  *exists = 0;
  return SQLITE_OK;
}

static int system_full_name(sqlite3_vfs *system UNUSED, const char *name, int size, char *full) {
  sqlite3_snprintf(size, full, "%s", name);
  return SQLITE_OK;
}

static void register_system(void) {
  static sqlite3_vfs system;
  if (!(usual = sqlite3_vfs_find(NULL))) return;
  system = *usual;
  system.zName = SYSTEM_NAME;
  system.szOsFile = MAX(usual->szOsFile, (int)sizeof(struct file));
  system.xOpen = system_open;
  system.xDelete = system_keep;
  system.xAccess = system_access;
  system.xFullPathname = system_full_name;
  sqlite3_vfs_register(&system, false);
}

int database_file_open(int descriptor, int log, sqlite3_int64 size, sqlite3 **connection) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_system);
  AUTO_FREE char *name = memory_format("%d %d %lld", descriptor, log, size);
  int result = sqlite3_open_v2(name, connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, SYSTEM_NAME);
  if (result != SQLITE_OK) return result;
  sqlite3_db_config(*connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
  // This keeps the log's index in memory, and not in a -shm file.
  return sqlite3_exec(*connection, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
}
