#include "sql/query.h"

#include <errno.h>
#include <strings.h>

#include "sql/scanned_table.h"

#define NO_ROOM_FIX "set TMPDIR to a writable folder with enough free space, or select less"

int query_find_word(const struct query *query, const char *word) {
  for (const char *at = query->sql; *word && (at = strcasestr(at, word)); at++)
    if ((at == query->sql || !is_word_character(at[-1])) && !is_word_character(at[strlen(word)]))
      return (int)(at - query->sql);
  return -1;
}

static void note_read(struct query *query, const char *table_name, const char *column_name) {
  EACH_SQL_TABLE (table) {
    if (strcasecmp(table->name, table_name) != 0) continue;
    query->reads[table - sql_tables()] = true;
    for (size_t j = 0; j < table->column_count; j++)
      if (strcasecmp(table->columns[j].name, column_name) == 0)
        query->columns[table - sql_tables()] |= (column_mask)1 << j;
  }
}

// These actions count as read-only statements, and some take effect while they are being prepared.
static int authorize(void *context, int action, const char *table, const char *column,
                     const char *database UNUSED, const char *view UNUSED) {
  if (action == SQLITE_READ && table) note_read(context, table, column ? column : "");
  bool refused = action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_PRAGMA ||
                 action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
  return refused ? SQLITE_DENY : SQLITE_OK;
}

// The authorizer is not told of the columns that USING and NATURAL compare, so any that could be one is read.
static void note_implied_reads(struct query *query) {
  bool natural = query_find_word(query, "natural") >= 0;
  if (!natural && query_find_word(query, "using") < 0) return;
  EACH_SQL_TABLE (table) {
    if (query_find_word(query, table->name) < 0) continue;
    for (size_t j = 0; j < table->column_count; j++)
      if (natural || query_find_word(query, table->columns[j].name) >= 0)
        note_read(query, table->name, table->columns[j].name);
  }
}

static bool is_blank(sqlite3 *database, const char *sql) {
  sqlite3_stmt *statement = NULL;
  bool blank = sqlite3_prepare_v2(database, sql, -1, &statement, NULL) == SQLITE_OK && !statement;
  sqlite3_finalize(statement);
  return blank;
}

static bool check_statement(struct query *query, int status, sqlite3_stmt *statement, const char *rest,
                            struct error *error) {
  if (status == SQLITE_AUTH || (statement && !sqlite3_stmt_readonly(statement)) ||
      (statement && !sqlite3_column_count(statement))) {
    error_set(error, "a query can only read");
    return FAIL_FIX(error, "use SELECT; for a database of your own, run sonde convert -o run.db");
  }
  if (status != SQLITE_OK) {
    query->mistake_at = sqlite3_error_offset(query->database);
    return FAIL(error, "%s", sqlite3_errmsg(query->database));
  }
  if (!statement) return FAIL(error, "it holds no statement");
  if (sqlite3_bind_parameter_count(statement)) return FAIL(error, "nothing gives its parameters values");
  if (is_blank(query->database, rest)) return true;
  query->mistake_at = (int)(rest + strspn(rest, " \t\r\n") - query->sql);
  error_set(error, "it holds more than one statement");
  return FAIL_FIX(error, "give one; WITH names the results of earlier steps");
}

bool query_prepare(struct query *query, const char *sql, struct error *error) {
  *query = (struct query){sql, .mistake_at = -1};
  if (!sql_database_create(&query->database, error)) return false;
  sqlite3_limit(query->database, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_db_config(query->database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
  sqlite3_db_config(query->database, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
  // By default SQLite takes an unknown name in double quotes for a string, which would hide a mistyped
  // column.
  sqlite3_db_config(query->database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
  sqlite3_set_authorizer(query->database, authorize, query);
  sqlite3_stmt *statement = NULL;
  const char *rest = "";
  int status = sqlite3_prepare_v2(query->database, sql, -1, &statement, &rest);
  bool ok = check_statement(query, status, statement, rest, error);
  sqlite3_finalize(statement);
  sqlite3_set_authorizer(query->database, NULL, NULL);
  note_implied_reads(query);
  return ok;
}

unsigned query_needs(const struct query *query) {
  unsigned needs = 0;
  EACH_SQL_TABLE (table)
    if (query->reads[table - sql_tables()])
      needs |= sql_table_needs(table, query->columns[table - sql_tables()]);
  return needs;
}

static bool visits_one_table_once(const struct query *query) {
  enum { DETAIL = 3 };
  AUTO_FREE char *sql = memory_format("EXPLAIN QUERY PLAN %s", query->sql);
  sqlite3_stmt *plan = NULL;
  size_t visits = 0;
  sqlite3_prepare_v2(query->database, sql, -1, &plan, NULL);
  while (plan && sqlite3_step(plan) == SQLITE_ROW) {
    struct span detail = span_of((const char *)sqlite3_column_text(plan, DETAIL));
    visits += span_starts_with(detail, "SCAN") || span_starts_with(detail, "SEARCH");
  }
  sqlite3_finalize(plan);
  return visits == 1;
}

// A stored table gives its rows in the order of its key, so one whose key is another's id must be stored.
static bool load_table(struct query *query, const struct sql_table *table, const struct timeline *timeline,
                       struct error *error) {
  // A key is also the rowid, which a query can read under that name.
  bool has_key = table->columns[0].type == SQL_KEY;
  column_mask columns = query->columns[table - sql_tables()] | has_key;
  return visits_one_table_once(query) && !sql_table_borrows_key(table)
             ? scanned_table_add(query->database, table, columns, timeline, error)
             : sql_database_fill(query->database, table, columns, timeline, error);
}

bool query_load(struct query *query, const struct timeline *timeline, struct error *error) {
  EACH_SQL_TABLE (table) {
    if (!query->reads[table - sql_tables()] || load_table(query, table, timeline, error)) continue;
    error_set_subject(error, "cannot load the table %s", table->name);
    return FAIL_FIX(error, NO_ROOM_FIX);
  }
  return true;
}

static bool has_column(const struct table *table, const char *name) {
  ARRAY_EACH (column, table->columns)
    if (strcmp(column->name, name) == 0) return true;
  return false;
}

// JSON needs each name once, so a repeated one is numbered.
static void add_column(struct query *query, const char *name, struct span declared_type) {
  if (!name) memory_exhausted();
  string_id id = strings_add_text(&query->texts, name);
  for (int repeat = 2; has_column(&query->result, strings_text(&query->texts, id)); repeat++)
    id = strings_format(&query->texts, "%s_%d", name, repeat);
  ARRAY_PUSH(query->result.columns, (struct column){strings_text(&query->texts, id),
                                                    span_starts_with(declared_type, "INTEGER") ? COLUMN_COUNT
                                                    : span_is(declared_type, "REAL")           ? COLUMN_SHARE
                                                                                     : COLUMN_TEXT});
}

static struct cell cell_at(struct query *query, sqlite3_stmt *statement, int column) {
  int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return (struct cell){CELL_NULL};
  if (type == SQLITE_FLOAT) return cell_real(sqlite3_column_double(statement, column));
  if (type == SQLITE_INTEGER)
    return (struct cell){CELL_INTEGER, .integer = sqlite3_column_int64(statement, column)};
  struct span bytes = {sqlite3_column_blob(statement, column)};
  bytes.size = (size_t)sqlite3_column_bytes(statement, column);
  AUTO_BUFFER hex = {0};
  if (type == SQLITE_BLOB) buffer_add_hex(&hex, bytes);
  string_id id = bytes.size ? strings_add(&query->texts, hex.count ? buffer_span(&hex) : bytes) : 0;
  return (struct cell){CELL_TEXT, .text = strings_span(&query->texts, id)};
}

// Sorting and grouping spill to temporary files, whose failures are no mistake in the SQL.
static void explain_failure(const struct query *query, int status, struct error *error) {
  error_set(error, "%s", sqlite3_errmsg(query->database));
  if (status != SQLITE_FULL && status != SQLITE_IOERR && status != SQLITE_CANTOPEN) return;
  error->system_code = status == SQLITE_FULL ? ENOSPC : EIO;
  error_set_fix(error, NO_ROOM_FIX);
}

bool query_run(struct query *query, struct error *error) {
  sqlite3_stmt *statement = NULL;
  int status = sqlite3_prepare_v2(query->database, query->sql, -1, &statement, NULL);
  int count = sqlite3_column_count(statement);
  for (int i = 0; i < count; i++)
    add_column(query, sqlite3_column_name(statement, i), span_of(sqlite3_column_decltype(statement, i)));
  AUTO_FREE struct cell *cells = NEW(struct cell, (size_t)count);
  while (statement && (status = sqlite3_step(statement)) == SQLITE_ROW) {
    for (int i = 0; i < count; i++) cells[i] = cell_at(query, statement, i);
    table_add_row(&query->result, cells);
  }
  if (status != SQLITE_DONE) explain_failure(query, status, error);
  sqlite3_finalize(statement);
  return status == SQLITE_DONE;
}

void query_free(struct query *query) {
  sqlite3_close(query->database);
  table_free(&query->result);
  strings_free(&query->texts);
}
