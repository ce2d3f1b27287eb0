// One SQL statement over the tables.
//
// It is prepared against empty tables, which finds mistakes and tells which columns it reads. Then those
// columns are loaded, and it is run. A zeroed query can be freed.
#pragma once

#include "sql/database.h"

struct query {
  const char *sql;
  sqlite3 *database;
  bool reads[SQL_TABLE_LIMIT];
  column_mask columns[SQL_TABLE_LIMIT];
  int mistake_at; // the offset in `sql` of what failed to prepare, or -1
  struct table result;
  struct strings texts; // of the result
};

// Accepts one statement that only reads.
bool query_prepare(struct query *query, const char *sql, struct error *error);
// What the inputs must be read with.
unsigned query_needs(const struct query *query);
bool query_load(struct query *query, const struct timeline *timeline, struct error *error);
// Fills `result`, whose columns have no headings. An error has a `system_code` unless the
// SQL is at fault.
bool query_run(struct query *query, struct error *error);
void query_free(struct query *query);
// The offset of a name as a whole word of the SQL, in any case, or -1.
int query_find_word(const struct query *query, const char *word);
