// The flat table that every report returns, and that every output format prints.
#pragma once

#include "base/intern.h"
#include <stddef.h>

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
  bool is_input;       // it names the row's input
  bool is_moment;      // a time that counts from the start of that input, until it is moved to its run's
  bool is_event;       // people see the sampled event's name in plain words
  bool is_depth;       // the rows are a tree, callers first, and people see their names indented by this
  bool is_rank;        // the top rows are those with the most of this, wherever they are
  bool is_verbatim;    // people see the text whole, and nothing for null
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
  size_t row_size;          // of the struct that its rows were given as, or 0
  ARRAY(struct cell) cells; // row by row. Texts belong to whatever the table was made from
  struct strings texts;     // or to this
  ARRAY(bool) quiet;        // by row: left out of the terminal
  const char *when_empty;   // for people, where having no rows does not mean "none"
  const char *remark;       // for people, below the rows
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

// Makes room at once, where there may be very many.
void table_expect(struct table *table, size_t more_rows);
// Takes one cell for each column.
void table_add_row(struct table *table, const struct cell *cells);

// A report's row is a struct with a cell for each column, so that the compiler checks their names. These
// macros expect `output_row` to name its type.
#define COLUMN_OF(row, member) (offsetof(row, member) / sizeof(struct cell))
#define COLUMN(member, ...) [COLUMN_OF(output_row, member)] = {#member, __VA_ARGS__}
#define TABLE_SET_COLUMNS(table, ...)                                                                        \
  table_set_columns(table, (const struct column[sizeof(output_row) / sizeof(struct cell)]){__VA_ARGS__},     \
                    sizeof(output_row))
// Cells that are left out are null.
#define TABLE_ADD_ROW(table, ...) table_add_row(table, (const struct cell *)&(output_row){__VA_ARGS__})
// By terms that are UP(member) or DOWN(member). Rows that tie keep their order.
#define TABLE_SORT(table, ...) table_sort(table, (const struct sort_term[]){__VA_ARGS__, {0}})
#define UP(member)                                                                                           \
  { COLUMN_OF(output_row, member), 1 }
#define DOWN(member)                                                                                         \
  { COLUMN_OF(output_row, member), -1 }

struct sort_term {
  size_t column;
  int direction; // 0 ends the terms
};

void table_set_columns(struct table *table, const struct column *columns, size_t row_size);
void table_sort(struct table *table, const struct sort_term *terms);
// The row as a struct of that size. The first row of an empty table is all null.
const void *table_typed_row(const struct table *table, size_t row, size_t row_size);
int64_t table_sum(const struct table *table, size_t column);
int cell_compare(struct cell a, struct cell b);
void table_free(struct table *table);

static inline size_t table_rows(const struct table *table) { return table->quiet.count; }

static inline const struct cell *table_row(const struct table *table, size_t row) {
  return table->cells.items + row * table->columns.count;
}
