// The model as relational tables. `sonde query`, the SQLite export and the CSV export all come from this.
//
// A table has a row for each row of one of the model's. It lists its columns in the order that users know,
// and then gets those of the schema that it did not list.
#pragma once

#include "base/buffer.h"
#include "model/schema/schema.h"
#include "model/table.h"
#include "model/timeline.h"

enum sql_type {
  SQL_TEXT,
  SQL_KEY,       // an integer that tells the table's rows apart
  SQL_REFERENCE, // an integer that tables are joined by, and so is indexed
  SQL_INTEGER,
  SQL_REAL,
};

// The row being made. An id is an index into the trace, plus the rows of the inputs before it.
struct sql_row {
  const struct timeline *timeline;
  const struct trace *trace;
  int64_t firsts[TABLE_COUNT];
  uint32_t index;
  const void *model; // the model's row
  void (*take)(void *context, const struct cell *cells);
  void *context;
};

enum { SQL_PATH_LIMIT = 4, SQL_COLUMN_LIMIT = 64, SQL_TABLE_LIMIT = 32 };

// Its value comes from the first of the three ways that it has. With none, it is the row's id.
struct sql_column {
  const char *name;
  enum sql_type type;
  const char *description;
  unsigned needs; // enum need, beyond the table's
  struct cell (*compute)(const struct sql_row *row);
  int64_t *(*compute_all)(const struct trace *trace); // by row, for the caller to free
  // Columns of the schema, as one more than their offsets: references, and then the value. The last gives
  // whatever is left out above.
  uint16_t offsets[SQL_PATH_LIMIT];
  const struct schema_column *path[SQL_PATH_LIMIT]; // the same, filled in
};

struct sql_table {
  const char *name, *description;
  enum table_id model;
  struct sql_column columns[SQL_COLUMN_LIMIT];
  uint16_t joined; // optional: a reference, as above, to a table whose unlisted columns it gets too
  void (*add_rows)(struct sql_row *row); // for one whose rows are not the model's own. It gives whole rows
  unsigned needs;                        // enum need, beyond the model's table's
  size_t column_count;                   // filled in
};

// Whether its rows come in the order of what they refer to.
static inline bool sql_table_follows_references(const struct sql_table *table) { return table->add_rows; }

// Whether its key is another table's id, and so not in the order of its rows.
static inline bool sql_table_borrows_key(const struct sql_table *table) {
  return table->columns[0].type == SQL_KEY && table->columns[0].path[0];
}

// Ends with no name.
const struct sql_table *sql_tables(void);
#define EACH_SQL_TABLE(table) for (const struct sql_table *table = sql_tables(); table->name; table++)

// NULL when there is none.
const struct sql_table *sql_table_named(struct span name);

// A bit for each of a table's columns.
typedef uint64_t column_mask;
#define ALL_COLUMNS UINT64_MAX
static inline bool column_mask_has(column_mask set, size_t column) { return set >> column & 1; }

struct row_taker {
  void *context;
  void (*take)(void *context, const struct cell *cells);
  void (*end_input)(void *context); // optional
  bool by_key;                      // rows must come in the order of the table's key, if it has one
};

// Gives each row of each input. Columns outside the set may be null. Texts last as long as the timeline.
void sql_table_each_row(const struct sql_table *table, column_mask columns, const struct timeline *timeline,
                        const struct row_taker *taker);
unsigned sql_table_needs(const struct sql_table *table, column_mask columns);
// Adds its CREATE TABLE statement, with the descriptions as comments. Each type is spelled as `types` says.
void sql_table_declare(buffer *out, const struct sql_table *table, const char *const *types);

// For sql/catalog.c
void sql_table_complete(struct sql_table *table);
