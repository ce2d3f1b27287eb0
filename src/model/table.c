#include "model/table.h"

#include "base/numbers.h"
#include "base/sort.h"
#include <assert.h>

void table_set_columns(struct table *table, const struct column *columns, size_t row_size) {
  table->row_size = row_size;
  ARRAY_APPEND(table->columns, columns, row_size / sizeof(struct cell));
  ARRAY_EACH (column, table->columns) assert(column->name);
}

void table_expect(struct table *table, size_t more_rows) {
  ARRAY_PREFAULT(table->cells, (more_rows + 1) * table->columns.count); // sorting takes a spare row
}

void table_add_row(struct table *table, const struct cell *cells) {
  ARRAY_APPEND(table->cells, cells, table->columns.count);
  ARRAY_PUSH(table->quiet, false);
}

const void *table_typed_row(const struct table *table, size_t row, size_t row_size) {
  static const struct cell nulls[64];
  assert(row_size == table->row_size && row_size <= sizeof nulls && row < MAX(table_rows(table), 1));
  return table_rows(table) ? table_row(table, row) : nulls;
}

int64_t table_sum(const struct table *table, size_t column) {
  assert(column < table->columns.count);
  int64_t sum = 0;
  for (size_t row = 0; row < table_rows(table); row++)
    sum = saturating_add(sum, table_row(table, row)[column].integer);
  return sum;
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
  const struct sort_term *terms;
};

static int compare_rows(const void *a, const void *b, void *context) {
  const struct ordering *ordering = context;
  uint32_t first = ((const struct sort_item *)a)->row, second = ((const struct sort_item *)b)->row;
  for (size_t i = 0; ordering->terms[i].direction; i++) {
    size_t column = ordering->terms[i].column;
    int order =
        cell_compare(table_row(ordering->table, first)[column], table_row(ordering->table, second)[column]);
    if (order) return order > 0 ? ordering->terms[i].direction : -ordering->terms[i].direction;
  }
  return COMPARE(first, second);
}

// A text's key is some of its bytes, and then how many are left, up to TEXT_GOES_ON.
enum { KEY_BYTES = 7, TEXT_GOES_ON = KEY_BYTES + 1, KEYED_TEXT_LIMIT = 256, FEW_ROWS = 16 };

static int64_t key_of(struct cell cell, size_t offset) {
  if (cell.type != CELL_TEXT) return cell.type == CELL_NULL ? INT64_MIN : cell.integer;
  uint64_t key = 0;
  for (size_t i = offset; i < offset + KEY_BYTES; i++)
    key = key << 8 | (i < cell.text.size ? (uint8_t)cell.text.data[i] : 0);
  return (int64_t)((key << 8 | MIN(cell.text.size - offset, TEXT_GOES_ON)) ^ (uint64_t)INT64_MIN);
}

// Returns the type of the cells that are not null, or CELL_REAL when keys cannot order them.
static enum cell_type set_keys(const struct ordering *ordering, struct sort_item *items, size_t count,
                               size_t term, size_t offset) {
  enum cell_type type = CELL_NULL;
  for (size_t i = 0; i < count && type != CELL_REAL; i++) {
    struct cell cell = table_row(ordering->table, items[i].row)[ordering->terms[term].column];
    if (cell.type != CELL_NULL) type = type == CELL_NULL || type == cell.type ? cell.type : CELL_REAL;
    items[i].key = ordering->terms[term].direction < 0 ? ~key_of(cell, offset) : key_of(cell, offset);
  }
  return type;
}

// Sorts rows that tie before this term, and before this offset in its text. Comparing keys that lie side by
// side is far quicker than visiting the cells for each comparison.
static void sort_ties(struct ordering *ordering, struct sort_item *items, size_t count, size_t term,
                      size_t offset) {
  if (count < 2 || !ordering->terms[term].direction) return;
  bool keyed = count > FEW_ROWS && offset < KEYED_TEXT_LIMIT;
  enum cell_type type = keyed ? set_keys(ordering, items, count, term, offset) : CELL_REAL;
  if (type == CELL_REAL) {
    qsort_r(items, count, sizeof *items, compare_rows, ordering);
    return;
  }
  sort_items(items, count);
  for (size_t start = 0, end = 0; start < count; start = end) {
    int64_t key = items[start].key;
    while (end < count && items[end].key == key) end++;
    bool goes_on =
        type == CELL_TEXT && (uint8_t)(ordering->terms[term].direction < 0 ? ~key : key) == TEXT_GOES_ON;
    sort_ties(ordering, items + start, end - start, term + !goes_on, goes_on ? offset + KEY_BYTES : 0);
  }
}

static void move_row(struct table *table, size_t to, size_t from) {
  size_t width = table->columns.count;
  memcpy(table->cells.items + to * width, table_row(table, from), width * sizeof(struct cell));
  table->quiet.items[to] = table->quiet.items[from];
}

// Following each cycle of the permutation needs one spare row, and no second copy of the cells.
static void permute_rows(struct table *table, struct sort_item *sources) {
  size_t spare = table_rows(table);
  ARRAY_EXTEND(table->cells, (spare + 1) * table->columns.count, 0);
  ARRAY_PUSH(table->quiet, false);
  for (uint32_t start = 0; start < spare; start++) {
    if (sources[start].row == start) continue;
    move_row(table, spare, start);
    for (uint32_t row = start, next; sources[row].row != row; row = next) {
      next = sources[row].row;
      sources[row].row = row;
      move_row(table, row, next == start ? spare : next);
    }
  }
  table->cells.count -= table->columns.count;
  table->quiet.count--;
}

void table_sort(struct table *table, const struct sort_term *terms) {
  struct ordering ordering = {table, terms};
  size_t count = table_rows(table);
  AUTO_FREE struct sort_item *items = NEW(struct sort_item, count);
  for (uint32_t row = 0; row < count; row++) items[row].row = row;
  sort_ties(&ordering, items, count, 0, 0);
  permute_rows(table, items);
}

void table_free(struct table *table) {
  strings_free(&table->texts);
  ARRAY_FREE(table->columns);
  ARRAY_FREE(table->cells);
  ARRAY_FREE(table->quiet);
}
