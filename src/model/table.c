#include "model/table.h"

void table_set_columns(struct table *table, const struct column *columns, size_t count) {
  ARRAY_APPEND(table->columns, columns, count);
}

void table_add_row(struct table *table, const struct cell *cells) {
  ARRAY_APPEND(table->cells, cells, table->columns.count);
  ARRAY_PUSH(table->quiet, false);
}

uint32_t table_column(const struct table *table, struct span name) {
  for (uint32_t column = 0; column < table->columns.count; column++)
    if (span_is(name, table->columns.items[column].name)) return column;
  return NONE;
}

struct cell table_cell(const struct table *table, size_t row, const char *column) {
  uint32_t index = table_column(table, span_of(column));
  return index == NONE ? (struct cell){CELL_NULL} : table_row(table, row)[index];
}

int cell_compare(struct cell a, struct cell b) {
  if (a.type != b.type) return COMPARE(a.type, b.type);
  if (a.type == CELL_INTEGER) return COMPARE(a.integer, b.integer);
  if (a.type == CELL_REAL) return COMPARE(a.real, b.real);
  if (a.type == CELL_NULL) return 0;
  int order = memcmp(a.text.data, b.text.data, MIN(a.text.size, b.text.size));
  return order ? order : COMPARE(a.text.size, b.text.size);
}

struct ordering {
  const struct table *table;
  size_t count;
  struct {
    uint32_t column;
    int direction;
  } terms[8];
};

static int compare_rows(const void *a, const void *b, void *context) {
  const struct ordering *ordering = context;
  uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
  for (size_t i = 0; i < ordering->count; i++) {
    uint32_t column = ordering->terms[i].column;
    int order =
        cell_compare(table_row(ordering->table, first)[column], table_row(ordering->table, second)[column]);
    if (order) return order > 0 ? ordering->terms[i].direction : -ordering->terms[i].direction;
  }
  return COMPARE(first, second);
}

static struct ordering parse_order(const struct table *table, const char *order) {
  struct ordering ordering = {table};
  for (struct span rest = span_of(order); rest.size && ordering.count < COUNT_OF(ordering.terms);) {
    struct span term = span_take_until(&rest, ' ');
    ordering.terms[ordering.count].direction = span_take_prefix(&term, "-") ? -1 : 1;
    ordering.terms[ordering.count].column = table_column(table, term);
    ordering.count += ordering.terms[ordering.count].column != NONE;
  }
  return ordering;
}

static void swap_rows(struct table *table, size_t a, size_t b) {
  size_t width = table->columns.count;
  for (size_t i = 0; i < width; i++) {
    struct cell cell = table->cells.items[a * width + i];
    table->cells.items[a * width + i] = table->cells.items[b * width + i];
    table->cells.items[b * width + i] = cell;
  }
  bool quiet = table->quiet.items[a];
  table->quiet.items[a] = table->quiet.items[b];
  table->quiet.items[b] = quiet;
}

void table_sort(struct table *table, const char *order) {
  struct ordering ordering = parse_order(table, order);
  size_t count = table_rows(table);
  AUTO_FREE uint32_t *source = NEW(uint32_t, count);
  for (uint32_t row = 0; row < count; row++) source[row] = row;
  qsort_r(source, count, sizeof *source, compare_rows, &ordering);
  // Following each cycle of the permutation needs no second copy of the cells.
  for (uint32_t start = 0; start < count; start++)
    for (uint32_t row = start, next; source[row] != row; row = next) {
      next = source[row];
      source[row] = row;
      if (next != start) swap_rows(table, row, next);
    }
}

void table_free(struct table *table) {
  ARRAY_FREE(table->columns);
  ARRAY_FREE(table->cells);
  ARRAY_FREE(table->quiet);
}
