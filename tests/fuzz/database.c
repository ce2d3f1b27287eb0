// A sound database from any text. Changing a database's own bytes mostly tests SQLite; changing this text
// tests what the readers make of the rows.
#include <sqlite3.h>

#include "fuzz.h"

// Returns the statement that adds a row, or NULL.
static sqlite3_stmt *create_table(sqlite3 *connection, struct span line) {
  AUTO_FREE char *table = span_copy(span_take_until(&line, '\t'));
  sqlite3_str *create = sqlite3_str_new(connection), *insert = sqlite3_str_new(connection);
  sqlite3_str_appendf(create, "CREATE TABLE \"%w\" (", table);
  sqlite3_str_appendf(insert, "INSERT INTO \"%w\" VALUES (", table);
  while (line.size) {
    AUTO_FREE char *column = span_copy(span_take_until(&line, '\t'));
    sqlite3_str_appendf(create, "\"%w\"%c", column, line.size ? ',' : ')');
    sqlite3_str_appendf(insert, "?%c", line.size ? ',' : ')');
  }
  sqlite3_stmt *statement = NULL;
  sqlite3_exec(connection, sqlite3_str_value(create), NULL, NULL, NULL);
  sqlite3_prepare_v2(connection, sqlite3_str_value(insert), -1, &statement, NULL);
  sqlite3_free(sqlite3_str_finish(create));
  sqlite3_free(sqlite3_str_finish(insert));
  return statement;
}

static void add_row(sqlite3_stmt *insert, struct span line) {
  sqlite3_clear_bindings(insert);
  for (int column = 1; line.size; column++) {
    struct span value = span_take_until(&line, '\t');
    int64_t number;
    if (span_to_int(value, &number))
      sqlite3_bind_int64(insert, column, number);
    else if (value.size)
      sqlite3_bind_text(insert, column, value.data, (int)value.size, SQLITE_STATIC);
  }
  sqlite3_step(insert);
  sqlite3_reset(insert);
}

void write_database(const char *path, struct span tables) {
  sqlite3 *connection;
  sqlite3_stmt *insert = NULL;
  bool opened = sqlite3_open(path, &connection) == SQLITE_OK;
  sqlite3_exec(connection,
               "PRAGMA page_size = 512; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN", NULL,
               NULL, NULL);
  while (opened && tables.size) {
    struct span line = span_take_until(&tables, '\n');
    if (span_take_prefix(&line, "#")) {
      sqlite3_finalize(insert);
      insert = create_table(connection, line);
    } else if (insert) {
      add_row(insert, line);
    }
  }
  sqlite3_finalize(insert);
  sqlite3_exec(connection, "COMMIT", NULL, NULL, NULL);
  sqlite3_close(connection);
}
