// The flat table that every report returns, and that every output format prints.
#pragma once

#include "base/intern.h"

enum column_kind {
  COLUMN_TEXT,
  COLUMN_NAME,    // text that can be long, and that the terminal may shorten
  COLUMN_PATH,    // a path, of which the terminal shows the last part
  COLUMN_SECTION, // text under which the terminal shows separate tables
  COLUMN_NUMBER,  // an integer that is a label, such as a pid
  COLUMN_COUNT,
  COLUMN_TIME,
  COLUMN_BYTES,
  COLUMN_SHARE,
  COLUMN_FLOP_RATE,
  COLUMN_BYTE_RATE,
};

struct column {
  const char *name;
  enum column_kind kind;
  const char *heading; // for people; NULL keeps the column out of the terminal
};

enum cell_type { CELL_NULL, CELL_TEXT, CELL_INTEGER, CELL_REAL };

struct cell {
  enum cell_type type;
  union {
    struct span text;
    int64_t integer;
    double real;
  };
};

struct table {
  ARRAY(struct column) columns;
  ARRAY(struct cell) cells; // row by row. Texts belong to whatever the table was made from
  ARRAY(bool) quiet;        // by row: left out of the terminal
  const char *when_empty;   // for people, where having no rows does not mean "none"
  bool keeps_columns;       // the user chose them, so people see all of them, in order
};

// An empty text is null, and so are an UNKNOWN integer and a ratio to nothing.
static inline struct cell cell_text(struct span text) {
  return (struct cell){text.size ? CELL_TEXT : CELL_NULL, .text = text};
}

static inline struct cell cell_int(int64_t value) {
  return value == INT64_MIN ? (struct cell){CELL_NULL} : (struct cell){CELL_INTEGER, .integer = value};
}

static inline struct cell cell_real(double value) { return (struct cell){CELL_REAL, .real = value}; }

static inline struct cell cell_ratio(int64_t part, int64_t whole) {
  return whole > 0 && part != INT64_MIN ? cell_real((double)part / (double)whole) : (struct cell){CELL_NULL};
}

void table_set_columns(struct table *table, const struct column *columns, size_t count);
// Takes one cell for each column.
void table_add_row(struct table *table, const struct cell *cells);
#define TABLE_ADD_ROW(table, ...) table_add_row(table, (const struct cell[]){__VA_ARGS__})

// `order` names columns, as in "event -self_weight name", where a minus puts the greatest first.
// Rows that tie keep their order.
void table_sort(struct table *table, const char *order);
// NONE when there is no such column.
uint32_t table_column(const struct table *table, struct span name);
// A null cell when there is no such column.
struct cell table_cell(const struct table *table, size_t row, const char *column);
int cell_compare(struct cell a, struct cell b);
void table_free(struct table *table);

static inline size_t table_rows(const struct table *table) { return table->quiet.count; }

static inline const struct cell *table_row(const struct table *table, size_t row) {
  return table->cells.items + row * table->columns.count;
}
