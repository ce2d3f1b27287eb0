#include "sql/database.h"

#include "abi/database.h"

enum { CACHE_KIB = 128 << 10 };

static bool execute(sqlite3 *database, const char *sql, struct error *error) {
  return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK ||
         FAIL(error, "%s", sqlite3_errmsg(database));
}

const char *const sql_type_names[] = {[SQL_KEY] = "INTEGER PRIMARY KEY",
                                      [SQL_REFERENCE] = "INTEGER",
                                      [SQL_INTEGER] = "INTEGER",
                                      [SQL_REAL] = "REAL",
                                      [SQL_TEXT] = "TEXT"};

void sql_database_declare(buffer *out) {
  EACH_SQL_TABLE (table) sql_table_declare(out, table, sql_type_names);
}

// Clusters' file systems often refuse locks.
static int open_temporary(sqlite3 **database) {
  return sqlite3_open_v2("", database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                         "unix-none");
}

bool sql_database_create(sqlite3 **database, struct error *error) {
  if (open_temporary(database) != SQLITE_OK) return FAIL(error, "%s", sqlite3_errmsg(*database));
  // A database that fails half way is thrown away, so it needs no journal.
  AUTO_BUFFER sql = {0};
  buffer_format(&sql,
                "PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA "
                "locking_mode = EXCLUSIVE;"
                "PRAGMA analysis_limit = 4000; PRAGMA cache_size = -%d; PRAGMA "
                "application_id = %d; PRAGMA user_version = %d; BEGIN;",
                DATABASE_PAGE_SIZE, CACHE_KIB, DATABASE_APPLICATION_ID, DATABASE_VERSION);
  sql_database_declare(&sql);
  buffer_add_text(&sql, "COMMIT");
  return execute(*database, buffer_text(&sql), error);
}

enum { BATCH_ROWS = 64 };

struct inserter {
  sqlite3 *database;
  const struct sql_table *table;
  column_mask columns;
  sqlite3_stmt *insert;
  ARRAY(struct cell) cells; // of the rows that are still to be inserted
  size_t rows;
  struct error *error;
  bool failed;
};

static int bind_cell(struct inserter *inserter, int place, struct cell cell) {
  switch (cell.type) {
  case CELL_TEXT:
    return sqlite3_bind_text64(inserter->insert, place, cell.text.data, cell.text.size, SQLITE_STATIC,
                               SQLITE_UTF8);
  case CELL_INTEGER: return sqlite3_bind_int64(inserter->insert, place, cell.integer);
  case CELL_REAL: return sqlite3_bind_double(inserter->insert, place, cell.real);
  default: return sqlite3_bind_null(inserter->insert, place);
  }
}

static bool prepare_insert(struct inserter *inserter, size_t rows) {
  AUTO_BUFFER sql = {0};
  buffer_format(&sql, "INSERT INTO %s VALUES ", inserter->table->name);
  for (size_t row = 0; row < rows; row++) {
    for (size_t i = 0; i < inserter->table->column_count; i++)
      buffer_format(&sql, "%s%s",
                    i     ? ","
                    : row ? ",("
                          : "(",
                    column_mask_has(inserter->columns, i) ? "?" : "NULL");
    buffer_add_char(&sql, ')');
  }
  sqlite3_finalize(inserter->insert);
  return sqlite3_prepare_v2(inserter->database, buffer_text(&sql), -1, &inserter->insert, NULL) == SQLITE_OK;
}

// Starting a statement costs more than a row does, so each takes many.
static void insert_batch(struct inserter *inserter) {
  bool ok = !inserter->failed &&
            ((inserter->insert && inserter->rows == BATCH_ROWS) || prepare_insert(inserter, inserter->rows));
  for (size_t i = 0; ok && i < inserter->cells.count; i++)
    ok = bind_cell(inserter, (int)i + 1, inserter->cells.items[i]) == SQLITE_OK;
  if (!inserter->failed && (!ok || sqlite3_step(inserter->insert) != SQLITE_DONE))
    inserter->failed = !FAIL(inserter->error, "%s", sqlite3_errmsg(inserter->database));
  sqlite3_reset(inserter->insert);
  inserter->rows = inserter->cells.count = 0;
}

static void insert_row(void *context, const struct cell *cells) {
  struct inserter *inserter = context;
  for (size_t i = 0; i < inserter->table->column_count; i++)
    if (column_mask_has(inserter->columns, i)) ARRAY_PUSH(inserter->cells, cells[i]);
  if (++inserter->rows == BATCH_ROWS) insert_batch(inserter);
}

char *sql_index_name(const struct sql_table *table, size_t column) {
  return memory_format("%s_by_%s", table->name, table->columns[column].name);
}

// The planner needs an index's statistics to tell a few tracks from a million parents.
bool sql_database_index(sqlite3 *database, const struct sql_table *table, column_mask columns,
                        struct error *error) {
  AUTO_BUFFER sql = {0};
  for (size_t i = 0; i < table->column_count; i++) {
    if (table->columns[i].type != SQL_REFERENCE || !column_mask_has(columns, i)) continue;
    AUTO_FREE char *name = sql_index_name(table, i);
    buffer_format(&sql, "CREATE INDEX IF NOT EXISTS %s ON %s (%s);", name, table->name,
                  table->columns[i].name);
  }
  buffer_format(&sql, "ANALYZE %s", table->name);
  return execute(database, buffer_text(&sql), error);
}

bool sql_database_fill(sqlite3 *database, const struct sql_table *table, column_mask columns,
                       const struct timeline *timeline, struct error *error) {
  // An index that only grows at its end is cheaper to keep up than to sort.
  if (!execute(database, "BEGIN", error) ||
      (sql_table_follows_references(table) && !sql_database_index(database, table, columns, error)))
    return false;
  struct inserter inserter = {database, table, columns, .error = error};
  sql_table_each_row(table, columns, timeline, &(struct row_taker){&inserter, insert_row});
  if (inserter.rows) insert_batch(&inserter);
  sqlite3_finalize(inserter.insert);
  ARRAY_FREE(inserter.cells);
  return !inserter.failed && sql_database_index(database, table, columns, error) &&
         execute(database, "COMMIT", error);
}
