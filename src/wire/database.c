#include "wire/database.h"

#include <endian.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/hash.h"
#include "wire/database_file.h"
#include "wire/database_log.h"

enum {
  HEADER_SIZE = 100,
  LEAST_ROW_SIZE = 4,
  VALUE_LIMIT = 64 << 20,
  // Work is counted in thousands of SQLite's instructions. Only pages that form a loop can use it up.
  WORK_UNIT = 1000,
  LEAST_WORK = 1000,
  BYTES_PER_WORK = 20,
};

bool database_recognises(struct span head) {
  return span_equal((struct span){head.data, MIN(head.size, 16)}, SPAN("SQLite format 3\0"));
}

static uint32_t big_endian(const uint8_t *bytes) { return be32toh(load_u32(bytes)); }

static uint32_t page_size(const uint8_t *header) {
  uint32_t size = big_endian(header + 16) >> 16;
  return size == 1 ? 65536 : size;
}

// 0 where an old writer left the figure stale.
static uint64_t size_in_header(const uint8_t *header) {
  if (big_endian(header + 24) != big_endian(header + 92)) return 0;
  return (uint64_t)page_size(header) * big_endian(header + 28);
}

// A journal that was kept after its transaction ended begins with zeros.
static bool is_live(const char *path) {
  AUTO_BUFFER first = {0};
  return stream_read_head(path, 1, &first) ? first.count && first.items[0] : path_is_file(path);
}

// Once gzip has renamed a database, SQLite itself would not find what lies beside it.
static bool has_parted_from(const char *path, const char *kind) {
  AUTO_FREE char *plain = path_without_compression(path);
  if (!plain) return false;
  AUTO_FREE char *beside = memory_format("%s-%s", plain, kind),
                 *compressed = memory_format("%s%s", beside, path + strlen(plain));
  return is_live(beside) || is_live(compressed);
}

static void look_beside(struct database *database, const char *path, const uint8_t *header) {
  AUTO_FREE char *real = strcmp(path, "-") == 0 ? NULL : realpath(path, NULL);
  if (!real) return;
  AUTO_FREE char *log = memory_format("%s-wal", real), *journal = memory_format("%s-journal", real);
  database->half_written =
      is_live(journal) || has_parted_from(real, "journal") || has_parted_from(real, "wal");
  struct stat status;
  if (stat(log, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size) return;
  bool uses_log = header[19] == 2;
  if (uses_log) database->log = open(log, O_RDONLY | O_CLOEXEC);
  struct database_log found = {0};
  if (database->log >= 0) found = database_log_survey(database->log, page_size(header));
  database->log_read = found.has_commit;
  database->half_written |= !found.is_whole;
  database->size += (uint64_t)status.st_size;
}

static int spend_work(void *context) { return --((struct database *)context)->work_left < 0; }

static int distrust(struct database *database) {
  sqlite3 *connection = database->connection;
  sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  sqlite3_drop_modules(connection, NULL);
  sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, VALUE_LIMIT);
  sqlite3_limit(connection, SQLITE_LIMIT_SQL_LENGTH, 1 << 20);
  sqlite3_limit(connection, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_progress_handler(connection, WORK_UNIT, spend_work, database);
  return sqlite3_exec(connection, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
}

static int prepare(struct database *database, const char *text, sqlite3_stmt **statement) {
  database->work_left = LEAST_WORK + (int64_t)(database->size / BYTES_PER_WORK);
  return sqlite3_prepare_v2(database->connection, text, -1, statement, NULL);
}

static int list_tables(struct database *database) {
  sqlite3_stmt *statement;
  int result =
      prepare(database, "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0", &statement);
  if (result != SQLITE_OK) return result;
  while (sqlite3_step(statement) == SQLITE_ROW)
    strings_add_text(&database->names, (const char *)sqlite3_column_text(statement, 0));
  ARRAY_EXTEND(database->tables, strings_count(&database->names), 0);
  database_ignore(database, "sqlite_");
  return sqlite3_finalize(statement);
}

bool database_open(struct database *database, struct blob blob, const char *path, struct error *error) {
  *database =
      (struct database){.descriptor = blob.descriptor, .log = -1, .size = blob.size, .work_left = LEAST_WORK};
  uint8_t header[HEADER_SIZE] = {0};
  if (descriptor_read_at(blob.descriptor, header, sizeof header, 0) < 0)
    return FAIL_SYSTEM(error, "cannot read it");
  if (!database_recognises((struct span){(const char *)header, sizeof header})) {
    error_set(error, "it is not a SQLite database");
    return FAIL_FIX(error, "let Sonde recognise the format by itself");
  }
  database->application_id = big_endian(header + 68);
  look_beside(database, path, header);
  uint64_t size = MAX(blob.size, size_in_header(header));
  database->cut_short = size > blob.size && !database->log_read;
  int result = database_file_open(blob.descriptor, database->log_read ? database->log : -1,
                                  (sqlite3_int64)size, &database->connection);
  if (result == SQLITE_OK) result = distrust(database);
  if (result == SQLITE_OK) result = list_tables(database);
  if (result == SQLITE_OK) return true;
  error_set(error, "it is a SQLite database that is %s, and its list of tables cannot be read (%s)",
            database->cut_short ? "cut short" : "damaged", sqlite3_errstr(result));
  return FAIL_FIX(error, "check that the profiler ended normally, and that the copy is whole");
}

void database_close(struct database *database) {
  sqlite3_close(database->connection);
  close(database->descriptor);
  if (database->log >= 0) close(database->log);
  ARRAY_EACH (table, database->tables) free(table->damage);
  ARRAY_FREE(database->tables);
  strings_free(&database->names);
}

bool database_has_table(const struct database *database, const char *table) {
  return strings_find(&database->names, span_of(table));
}

void database_ignore(struct database *database, const char *prefix) {
  for (string_id id = 1; id < database->tables.count; id++)
    database->tables.items[id].used |= span_starts_with(strings_span(&database->names, id), prefix);
}

static int prepare_for_table(struct database *database, const char *before, const char *table,
                             const char *after, sqlite3_stmt **statement) {
  char *text = sqlite3_mprintf("%s\"%w\"%s", before, table, after);
  if (!text) memory_exhausted();
  int result = prepare(database, text, statement);
  sqlite3_free(text);
  return result;
}

// table_info leaves out computed columns, whose expressions are the file's own code.
static void list_columns(struct database *database, const char *table, struct strings *columns) {
  sqlite3_stmt *statement;
  if (prepare_for_table(database, "PRAGMA table_info(", table, ")", &statement) != SQLITE_OK) return;
  while (sqlite3_step(statement) == SQLITE_ROW)
    strings_add_text(columns, (const char *)sqlite3_column_text(statement, 1));
  sqlite3_finalize(statement);
}

bool database_has_column(struct database *database, const char *table, const char *column) {
  AUTO(strings_free) struct strings columns = {0};
  if (database_has_table(database, table)) list_columns(database, table, &columns);
  return strings_find(&columns, span_of(column));
}

static void end_rows(struct rows *rows, int result) {
  char **damage = &rows->database->tables.items[rows->table].damage;
  if (result != SQLITE_DONE && !*damage)
    *damage = memory_copy_text(sqlite3_errstr(result == SQLITE_INTERRUPT ? SQLITE_CORRUPT : result));
  sqlite3_finalize(rows->statement);
  rows->statement = NULL;
}

struct rows database_rows(struct database *database, const char *table, const char *columns) {
  struct rows rows = {database, .table = strings_find(&database->names, span_of(table))};
  if (!rows.table) return rows;
  database->tables.items[rows.table].used = true;
  AUTO(strings_free) struct strings present = {0};
  list_columns(database, table, &present);
  AUTO_BUFFER select = {0};
  buffer_add_text(&select, "SELECT ");
  for (struct span rest = span_of(columns); rest.size;) {
    struct span name = span_take_until(&rest, ' ');
    buffer_format(&select, "%s\"%.*s\"%s", strings_find(&present, name) ? "" : "NULL AS ", SPAN_FORMAT(name),
                  rest.size ? ", " : " FROM ");
  }
  int result = prepare_for_table(database, buffer_text(&select), table, " NOT INDEXED", &rows.statement);
  if (result != SQLITE_OK) end_rows(&rows, result);
  return rows;
}

bool rows_next(struct rows *rows) {
  if (!rows->statement) return false;
  bool possible = rows->count <= rows->database->size / LEAST_ROW_SIZE;
  int result = possible ? sqlite3_step(rows->statement) : SQLITE_CORRUPT;
  if (result == SQLITE_ROW)
    rows->count++;
  else
    end_rows(rows, result);
  return result == SQLITE_ROW;
}

// Not count(*), which is one instruction and so has no bound.
int64_t database_count(struct database *database, const char *table) {
  struct rows rows = database_rows(database, table, "id");
  while (rows_next(&rows)) continue;
  return (int64_t)rows.count;
}

int rows_width(const struct rows *rows) { return sqlite3_column_count(rows->statement); }

const char *rows_column_name(const struct rows *rows, int column) {
  return sqlite3_column_name(rows->statement, column);
}

bool rows_real(const struct rows *rows, int column, double *value) {
  if (sqlite3_column_type(rows->statement, column) != SQLITE_FLOAT) return false;
  *value = sqlite3_column_double(rows->statement, column);
  return isfinite(*value);
}

int64_t rows_int(const struct rows *rows, int column) {
  if (sqlite3_column_type(rows->statement, column) == SQLITE_INTEGER)
    return sqlite3_column_int64(rows->statement, column);
  double value;
  return rows_real(rows, column, &value) && fabs(value) < 0x1p63 ? (int64_t)value : INT64_MIN;
}

struct span rows_text(const struct rows *rows, int column) {
  const unsigned char *text = sqlite3_column_type(rows->statement, column) == SQLITE_TEXT
                                  ? sqlite3_column_text(rows->statement, column)
                                  : NULL;
  return text ? span_of((const char *)text) : SPAN("");
}
