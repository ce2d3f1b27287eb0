#include "sql/table.h"

#include <assert.h>

#include "base/sort.h"
#include "model/schema/rows.h"

static enum sql_type type_of(const struct schema_column *column) {
  if (column->type == TYPE_TEXT || column->type == TYPE_CHOICE) return SQL_TEXT;
  if (column->type == TYPE_ROW) return SQL_REFERENCE;
  return column->type == TYPE_REAL ? SQL_REAL : SQL_INTEGER;
}

// Returns the last column of the path, or NULL if it has none.
static const struct schema_column *complete_column(struct sql_column *column, enum table_id model) {
  const struct schema_column *last = NULL;
  for (size_t i = 0; i < SQL_PATH_LIMIT && column->offsets[i]; i++) {
    assert(!last || last->type == TYPE_ROW);
    last = column->path[i] = schema_column_at(last ? last->target : model, column->offsets[i] - 1U);
    column->needs |= last->needs;
  }
  if (!last) return NULL;
  if (!column->name) column->name = column_name(last);
  if (!column->description) column->description = last->description;
  if (!column->type) column->type = type_of(last);
  return last;
}

static bool lists(const struct sql_table *table, const struct schema_column *wanted) {
  for (const struct sql_column *column = table->columns; column->name; column++)
    for (size_t i = 0; i < SQL_PATH_LIMIT; i++)
      if (column->path[i] == wanted) return true;
  return false;
}

// `reference` leads to the table that they are taken from, or is 0 for the table's own.
static void add_unlisted(struct sql_table *table, uint16_t reference) {
  enum table_id from = reference ? schema_column_at(table->model, reference - 1U)->target : table->model;
  EACH_COLUMN (column, schema_table(from)) {
    if (column->flags & NOT_IN_SQL || lists(table, column)) continue;
    assert(table->column_count + 1 < SQL_COLUMN_LIMIT);
    struct sql_column *added = &table->columns[table->column_count++];
    added->offsets[0] = reference;
    added->offsets[reference != 0] = (uint16_t)(column->offset + 1);
    complete_column(added, table->model);
  }
}

void sql_table_complete(struct sql_table *table) {
  for (struct sql_column *column = table->columns; complete_column(column, table->model) || column->name;
       column++)
    table->column_count++;
  table->needs |= schema_table(table->model)->needs;
  if (!table->add_rows) add_unlisted(table, 0);
  if (table->joined) add_unlisted(table, table->joined);
}

// No row refers to one that a selection has hidden. A flag or a choice is never null.
static struct cell cell_of(const struct sql_row *row, const struct schema_column *column, const void *model) {
  int64_t value = model ? column_get(column, model) : 0;
  if (column->type == TYPE_FLAG) return cell_int(value);
  if (model && column->type == TYPE_CHOICE) return cell_text(span_of(column->choices[value]));
  if (!model || !column_is_known(column, model)) return (struct cell){CELL_NULL};
  switch (column->type) {
  case TYPE_TEXT: return cell_text(trace_span(row->trace, (string_id)value));
  case TYPE_REAL: return cell_real(real_of_bits(value));
  case TYPE_AMOUNT: return cell_int(value < 0 ? UNKNOWN : value);
  case TYPE_ROW:
    return cell_int(trace_row_is_shown(row->trace, column->target, (size_t)value)
                        ? row->firsts[column->target] + value
                        : UNKNOWN);
  default: return cell_int(value);
  }
}

static struct cell follow_path(const struct sql_row *row, const struct schema_column *const *path) {
  const void *model = row->model;
  size_t last = 0;
  for (; last + 1 < SQL_PATH_LIMIT && path[last + 1]; last++)
    model = model && column_is_known(path[last], model)
                ? trace_row(row->trace, path[last]->target, (size_t)column_get(path[last], model))
                : NULL;
  return cell_of(row, path[last], model);
}

// For the caller to free.
static struct sort_item *order_by_key(const struct sql_table *table, const struct trace *trace) {
  size_t count = trace_row_count(trace, table->model);
  struct sort_item *order = NEW(struct sort_item, count);
  for (uint32_t i = 0; i < count; i++)
    order[i] = (struct sort_item){column_get(table->columns[0].path[0], trace_row(trace, table->model, i)),
                                  .row = i};
  sort_items(order, count);
  return order;
}

static void add_model_rows(const struct sql_table *table, column_mask wanted, bool by_key,
                           struct sql_row *row) {
  AUTO_FREE struct sort_item *order =
      by_key && sql_table_borrows_key(table) ? order_by_key(table, row->trace) : NULL;
  struct cell cells[SQL_COLUMN_LIMIT] = {0};
  int64_t *computed[SQL_COLUMN_LIMIT] = {0};
  for (size_t i = 0; i < table->column_count; i++)
    if (column_mask_has(wanted, i) && table->columns[i].compute_all)
      computed[i] = table->columns[i].compute_all(row->trace);
  for (uint32_t place = 0; place < trace_row_count(row->trace, table->model); place++) {
    row->index = order ? order[place].row : place;
    if (!trace_row_is_shown(row->trace, table->model, row->index)) continue;
    row->model = trace_row(row->trace, table->model, row->index);
    for (size_t i = 0; i < table->column_count; i++) {
      const struct sql_column *column = &table->columns[i];
      if (!column_mask_has(wanted, i)) continue;
      if (column->compute)
        cells[i] = column->compute(row);
      else if (computed[i])
        cells[i] = cell_int(computed[i][row->index]);
      else if (column->path[0])
        cells[i] = follow_path(row, column->path);
      else
        cells[i] = cell_int(row->firsts[table->model] + row->index);
    }
    row->take(row->context, cells);
  }
  for (size_t i = 0; i < table->column_count; i++) free(computed[i]);
}

void sql_table_each_row(const struct sql_table *table, column_mask columns, const struct timeline *timeline,
                        const struct row_taker *taker) {
  struct sql_row row = {timeline, .take = taker->take, .context = taker->context};
  ARRAY_EACH (trace, timeline->traces) {
    row.trace = trace;
    if (table->add_rows)
      table->add_rows(&row);
    else
      add_model_rows(table, columns, taker->by_key, &row);
    if (taker->end_input) taker->end_input(taker->context);
    for (enum table_id id = TABLE_INPUT; id < TABLE_COUNT; id++)
      row.firsts[id] += (int64_t)trace_row_count(trace, id);
  }
}

unsigned sql_table_needs(const struct sql_table *table, column_mask columns) {
  unsigned needs = table->needs;
  for (size_t i = 0; i < table->column_count; i++)
    if (column_mask_has(columns, i)) needs |= table->columns[i].needs;
  return needs;
}

void sql_table_declare(buffer *out, const struct sql_table *table, const char *const *types) {
  buffer_format(out, "CREATE TABLE %s ( -- %s\n", table->name, table->description);
  for (size_t i = 0; i < table->column_count; i++) {
    const struct sql_column *column = &table->columns[i];
    AUTO_FREE char *left =
        memory_format("%s %s%s", column->name, types[column->type], i + 1 < table->column_count ? "," : "");
    buffer_format(out, "  %-30s -- %s\n", left, column->description);
  }
  buffer_add_text(out, ");\n");
}
