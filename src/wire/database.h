// A SQLite file that someone else wrote, read table by table.
//
//   for (struct rows rows = database_rows(database, "events", "start name"); rows_next(&rows);) ...
//
// Only plain tables are scanned. No view, trigger, virtual table or computed column runs, and a scan's work
// is bounded by the file's size. A table that is absent has no rows, and a column that is absent is null.
#pragma once

#include "base/intern.h"
#include "wire/stream.h"

struct database_table {
  bool used;    // it was asked for, or ignored on purpose
  char *damage; // why a scan ended early, or NULL
};

struct database {
  struct sqlite3 *connection;
  int descriptor, log;
  uint64_t size; // with the log
  uint32_t application_id;
  bool cut_short;                      // it is smaller than its header says
  bool log_read;                       // a write-ahead log lies beside it, and was applied
  bool half_written;                   // a journal lies beside it, or a log that is not all usable
  struct strings names;                // of the tables
  ARRAY(struct database_table) tables; // by name
  int64_t work_left;
};

bool database_recognises(struct span head);
// Takes the blob's descriptor. `path` is used only to look for a log beside it. Errors give the cause alone.
// The database must not move, and must be closed whatever the result.
bool database_open(struct database *database, struct blob blob, const char *path, struct error *error);
void database_close(struct database *database);

bool database_has_table(const struct database *database, const char *table);
bool database_has_column(struct database *database, const char *table, const char *column);
// As far as the table can be read.
int64_t database_count(struct database *database, const char *table);
// Marks as used the tables whose names begin so.
void database_ignore(struct database *database, const char *prefix);

struct rows {
  struct database *database;
  struct sqlite3_stmt *statement;
  string_id table;
  uint64_t count;
};

// `columns` are separated by spaces. The rows must be taken to their end.
struct rows database_rows(struct database *database, const char *table, const char *columns);
bool rows_next(struct rows *rows);
int rows_width(const struct rows *rows);
const char *rows_column_name(const struct rows *rows, int column);
// INT64_MIN unless the value is a number that fits.
int64_t rows_int(const struct rows *rows, int column);
// Empty unless the value is text. It lasts until the next row.
struct span rows_text(const struct rows *rows, int column);
bool rows_real(const struct rows *rows, int column, double *value);
