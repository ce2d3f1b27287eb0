#include "write/sqlite/tables.h"

#include <assert.h>
#include <inttypes.h>

#include "base/utf8.h"
#include "write/sqlite/btree.h"
#include "write/sqlite/record.h"

struct index_entry {
  int64_t value, rowid; // UNKNOWN is null, and sorts first as that does
};

static bool before(struct index_entry a, struct index_entry b, const void *context UNUSED) {
  return a.value < b.value;
}

#define SORT_ITEM struct index_entry
#include "base/merge_sort.h"

struct database_export {
  sqlite3 *empty; // with the schema
  struct page_file file;
  struct btree statistics;
  struct strings texts; // that were repaired
  buffer scratch;
  note_list *notes;
  unsigned threads;
};

struct index_export {
  size_t column;
  struct btree tree;
  ARRAY(struct index_entry) unsorted;
  int64_t distinct, last_value;
};

struct table_export {
  struct database_export *database;
  const struct sql_table *table;
  struct btree tree;
  ARRAY(struct index_export) indexes;
  int64_t rows;
};

static uint32_t root_page(sqlite3 *database, const char *name) {
  AUTO_FREE char *sql = memory_format("SELECT rootpage FROM sqlite_master WHERE name = '%s'", name);
  sqlite3_stmt *statement;
  sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
  uint32_t page = sqlite3_step(statement) == SQLITE_ROW ? (uint32_t)sqlite3_column_int(statement, 0) : 0;
  sqlite3_finalize(statement);
  assert(page);
  return page;
}

static void add_entry(struct table_export *export, struct index_export *index, struct index_entry entry) {
  assert(!index->distinct || entry.value >= index->last_value);
  index->distinct += !index->distinct || entry.value != index->last_value;
  index->last_value = entry.value;
  struct cell cells[] = {cell_int(entry.value), cell_int(entry.rowid)};
  btree_add_entry(&index->tree, record_encode(&export->database->scratch, cells, COUNT_OF(cells)));
}

static struct span repair_text(struct database_export *database, struct span text) {
  NOTE(database->notes, text_repaired, 1, "bytes that are not UTF-8 were written as U+FFFD");
  AUTO_BUFFER valid = {0};
  utf8_add_repaired(&valid, text);
  return strings_span(&database->texts, strings_add(&database->texts, buffer_span(&valid)));
}

static void add_row(void *context, const struct cell *cells) {
  struct table_export *export = context;
  const struct sql_table *table = export->table;
  struct cell stored[SQL_COLUMN_LIMIT];
  int64_t rowid = ++export->rows;
  for (size_t i = 0; i < table->column_count; i++) {
    stored[i] = cells[i];
    if (cells[i].type == CELL_TEXT && !utf8_is_valid(cells[i].text))
      stored[i].text = repair_text(export->database, cells[i].text);
  }
  if (table->columns[0].type == SQL_KEY) {
    rowid = cells[0].integer;
    stored[0].type = CELL_NULL;
  }
  btree_add_row(&export->tree, rowid, record_encode(&export->database->scratch, stored, table->column_count));
  ARRAY_EACH (index, export->indexes) {
    const struct cell *cell = &cells[index->column];
    struct index_entry entry = {cell->type == CELL_NULL ? UNKNOWN : cell->integer, rowid};
    if (sql_table_follows_references(table))
      add_entry(export, index, entry);
    else
      ARRAY_PUSH(index->unsorted, entry);
  }
}

// As ANALYZE gives them. The planner needs them to tell a few tracks from a million parents.
static void add_statistics(struct table_export *export, const char *index, int64_t distinct) {
  if (!export->rows) return;
  AUTO_BUFFER figures = {0};
  buffer_add_int(&figures, export->rows);
  if (distinct) buffer_format(&figures, " %" PRId64, (export->rows + distinct - 1) / distinct);
  struct cell cells[] = {cell_text(span_of(export->table->name)), cell_text(span_of(index)),
                         cell_text(buffer_span(&figures))};
  struct btree *tree = &export->database->statistics;
  btree_add_row(tree, tree->last_rowid + 1,
                record_encode(&export->database->scratch, cells, COUNT_OF(cells)));
}

static void close_index(struct table_export *export, struct index_export *index) {
  merge_sort(index->unsorted.items, index->unsorted.count, NULL);
  ARRAY_EACH (entry, index->unsorted) add_entry(export, index, *entry);
  ARRAY_FREE(index->unsorted);
  AUTO_FREE char *name = sql_index_name(export->table, index->column);
  btree_close(&index->tree, root_page(export->database->empty, name));
  add_statistics(export, name, index->distinct);
}

static void write_table(struct database_export *database, const struct sql_table *table,
                        const struct timeline *timeline) {
  struct table_export export = {database, table, {&database->file}};
  for (size_t i = 0; i < table->column_count; i++)
    if (table->columns[i].type == SQL_REFERENCE)
      ARRAY_PUSH(export.indexes, (struct index_export){i, {&database->file, .is_index = true}});
  sql_table_each_row(table, ALL_COLUMNS, timeline, &(struct row_taker){&export, add_row, .by_key = true});
  btree_close(&export.tree, root_page(database->empty, table->name));
  ARRAY_EACH (index, export.indexes) close_index(&export, index);
  if (!export.indexes.count) add_statistics(&export, "", 0);
  ARRAY_FREE(export.indexes);
}

static bool write_tables(struct database_export *database, int descriptor, const struct timeline *timeline,
                         struct error *error) {
  sqlite3_int64 size;
  char *head = (char *)sqlite3_serialize(database->empty, "main", &size, 0);
  if (!head) memory_exhausted();
  page_file_open(&database->file, descriptor, (struct span){head, (size_t)size}, database->threads);
  sqlite3_free(head);
  database->statistics.file = &database->file;
  EACH_SQL_TABLE (table) write_table(database, table, timeline);
  btree_close(&database->statistics, root_page(database->empty, "sqlite_stat1"));
  return page_file_close(&database->file, error);
}

bool database_write(int descriptor, const struct timeline *timeline, const struct write_options *options,
                    struct error *error) {
  struct database_export database = {.notes = options->notes, .threads = options->threads};
  bool ok = sql_database_create(&database.empty, error);
  EACH_SQL_TABLE (table) ok = ok && sql_database_index(database.empty, table, ALL_COLUMNS, error);
  ok = ok && write_tables(&database, descriptor, timeline, error);
  sqlite3_close(database.empty);
  strings_free(&database.texts);
  buffer_free(&database.scratch);
  return ok;
}
