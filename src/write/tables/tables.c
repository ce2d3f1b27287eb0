#include "write/tables/tables.h"

#include "base/sort.h"

const struct table_format table_formats[] = {
    {"table", true, tables_print_terminal},     {"csv", false, tables_print_csv},
    {"json", false, tables_print_json},         {"markdown", true, tables_print_markdown},
    {"arrow", false, tables_print_arrow, true},
};
const size_t table_format_count = COUNT_OF(table_formats);

static bool in_one_section(const struct table *table, size_t a, size_t b) {
  for (size_t column = 0; column < table->columns.count; column++)
    if (table->columns.items[column].kind == COLUMN_SECTION &&
        cell_compare(table_row(table, a)[column], table_row(table, b)[column]) != 0)
      return false;
  return true;
}

// The least that a row's rank can be, and how many rows with just that much fit among the top.
struct cutoff {
  size_t column;
  int64_t least;
  size_t ties;
};

static struct cutoff find_cutoff(const struct table *table, const struct table_section *section, size_t top) {
  struct cutoff cutoff = {0, 0, top};
  while (cutoff.column < table->columns.count && !table->columns.items[cutoff.column].is_rank)
    cutoff.column++;
  if (cutoff.column == table->columns.count || section->end - section->first <= top)
    return (struct cutoff){NONE, 0, top};
  AUTO_FREE sort_array order = {0};
  for (size_t row = section->first; row < section->end; row++)
    ARRAY_PUSH(order, (struct sort_item){~table_row(table, row)[cutoff.column].integer});
  sort_items(order.items, order.count);
  cutoff.least = ~order.items[top - 1].key;
  for (size_t i = 0; ~order.items[i].key > cutoff.least; i++) cutoff.ties--;
  return cutoff;
}

static bool is_among_top(const struct table *table, size_t row, struct cutoff *cutoff) {
  int64_t rank = cutoff->column == NONE ? 0 : table_row(table, row)[cutoff->column].integer;
  if (rank != cutoff->least || !cutoff->ties) return rank > cutoff->least;
  cutoff->ties--;
  return true;
}

bool table_next_section(const struct table *table, size_t top, bool for_people,
                        struct table_section *section) {
  section->first = section->end;
  section->shown.count = section->omitted = 0;
  while (section->end < table_rows(table) && in_one_section(table, section->first, section->end))
    section->end++;
  struct cutoff cutoff = find_cutoff(table, section, top ? top : SIZE_MAX);
  for (size_t row = section->first; row < section->end; row++) {
    if (for_people && table->quiet.items[row]) continue;
    if (is_among_top(table, row, &cutoff))
      ARRAY_PUSH(section->shown, (uint32_t)row);
    else
      section->omitted++;
  }
  if (section->first == section->end) ARRAY_FREE(section->shown);
  return section->first < section->end;
}
