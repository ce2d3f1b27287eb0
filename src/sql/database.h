// Putting the tables into SQLite. Errors give SQLite's cause; the caller names the file.
#pragma once

#include <sqlite3.h>

#include "sql/table.h"

enum { DATABASE_PAGE_SIZE = 16 << 10 };

extern const char *const sql_type_names[]; // by enum sql_type
// The CREATE TABLE statements.
void sql_database_declare(buffer *out);
// Makes the tables, in a temporary database. Close it whatever the result.
bool sql_database_create(sqlite3 **database, struct error *error);
// For the caller to free.
char *sql_index_name(const struct sql_table *table, size_t column);
// Indexes the references among these columns, and takes the table's statistics.
bool sql_database_index(sqlite3 *database, const struct sql_table *table, column_mask columns,
                        struct error *error);
// Fills and indexes some of a table's columns; the rest stay null.
bool sql_database_fill(sqlite3 *database, const struct sql_table *table, column_mask columns,
                       const struct timeline *timeline, struct error *error);
