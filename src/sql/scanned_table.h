// A table for a query that only scans it once, served to SQLite from columns in memory.
//
// Nothing is stored, and the rows come already grouped, which spares SQLite the sort that is most of such a
// query's time. It has no indexes, so joins and lookups need a stored table.
#pragma once

#include <sqlite3.h>

#include "sql/table.h"

// It takes the place of the empty table of that name.
bool scanned_table_add(sqlite3 *database, const struct sql_table *table, column_mask columns,
                       const struct timeline *timeline, struct error *error);
