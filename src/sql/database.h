// Putting the tables into SQLite. Errors give SQLite's cause; the caller names the file.
#pragma once

#include <sqlite3.h>

#include "sql/table.h"

extern const char *const sql_type_names[]; // by enum sql_type
// The CREATE TABLE statements.
void sql_database_declare(buffer *out);
// Makes the tables in an empty file, or with -1 in a temporary database. Close it whatever the result.
bool sql_database_create(int descriptor, sqlite3 **database, struct error *error);
// Fills and indexes some of a table's columns; the rest stay null. With `notes`, text is made valid UTF-8.
bool sql_database_fill(sqlite3 *database, const struct sql_table *table, column_mask columns,
                       const struct timeline *timeline, note_list *notes, struct error *error);
