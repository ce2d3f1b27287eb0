#include "sql/scanned_table.h"

#include "base/keys.h"
#include "sql/database.h"

// A text is its id, and a real number its bits.
struct values {
  i64_array numbers;
  ARRAY(uint8_t) types; // enum cell_type
};

struct scanned_table {
  sqlite3_vtab base;
  const struct sql_table *table;
  column_mask wanted;
  struct values columns[SQL_COLUMN_LIMIT];
  struct strings texts;
  struct keys sources; // where a text lay, and its size, which is quicker to look up than the text
  u32_array source_ids;
  uint32_t row_count;
};

struct scan {
  sqlite3_vtab_cursor base;
  const struct scanned_table *scanned;
  uint32_t *order; // or NULL for the rows' own
  uint32_t position;
};

static string_id keep_text(struct scanned_table *scanned, struct span text) {
  uint32_t source = keys_add(&scanned->sources, (uintptr_t)text.data, text.size);
  if (source == scanned->source_ids.count)
    ARRAY_PUSH(scanned->source_ids, strings_add(&scanned->texts, text));
  return scanned->source_ids.items[source];
}

static void take_row(void *context, const struct cell *cells) {
  struct scanned_table *scanned = context;
  for (column_mask rest = scanned->wanted; rest; rest &= rest - 1) {
    const struct cell *cell = &cells[__builtin_ctzll(rest)];
    struct values *values = &scanned->columns[cell - cells];
    ARRAY_PUSH(values->types, (uint8_t)cell->type);
    ARRAY_PUSH(values->numbers, cell->type == CELL_TEXT ? keep_text(scanned, cell->text) : cell->integer);
  }
  if (++scanned->row_count == NONE) memory_exhausted();
}

// Ordering

struct ranked_text {
  struct span text;
  uint32_t place;
};

static int compare_texts(const void *first, const void *second) {
  struct span a = ((const struct ranked_text *)first)->text, b = ((const struct ranked_text *)second)->text;
  int order = memcmp(a.data, b.data, MIN(a.size, b.size));
  return order ? order : COMPARE(a.size, b.size);
}

// By place, from 1, in SQLite's own order of bytes. The caller frees it.
static uint32_t *rank_texts(const struct scanned_table *scanned) {
  AUTO_FREE ARRAY(struct ranked_text) texts = {0};
  for (uint32_t place = 0; place < strings_count(&scanned->texts); place++)
    ARRAY_PUSH(texts, (struct ranked_text){strings_span(&scanned->texts, place), place});
  ARRAY_SORT(texts, compare_texts);
  uint32_t *ranks = NEW(uint32_t, texts.count), rank = 0;
  ARRAY_EACH (text, texts) ranks[text->place] = ++rank;
  return ranks;
}

// A stable counting sort, with nulls first.
static void sort_by_text(const struct scanned_table *scanned, const struct values *values,
                         const uint32_t *ranks, uint32_t **order) {
  AUTO_FREE uint32_t *starts = NEW(uint32_t, strings_count(&scanned->texts) + 2), *before = *order;
#define RANK_OF(row) (values->types.items[row] == CELL_TEXT ? ranks[values->numbers.items[row]] : 0)
  for (uint32_t row = 0; row < scanned->row_count; row++) starts[RANK_OF(row) + 1]++;
  for (size_t rank = 0; rank <= strings_count(&scanned->texts); rank++) starts[rank + 1] += starts[rank];
  *order = NEW_TABLE(uint32_t, scanned->row_count);
  for (uint32_t i = 0; i < scanned->row_count; i++) {
    uint32_t row = before ? before[i] : i;
    (*order)[starts[RANK_OF(row)]++] = row;
  }
}

// The plan is the columns to sort by, as characters from '0'.
static int choose_plan(sqlite3_vtab *table, sqlite3_index_info *request) {
  const struct scanned_table *scanned = (struct scanned_table *)table;
  AUTO_BUFFER plan = {0};
  for (int i = 0; i < request->nOrderBy; i++) {
    int column = request->aOrderBy[i].iColumn;
    if (column < 0 || request->aOrderBy[i].desc || scanned->table->columns[column].type != SQL_TEXT)
      return SQLITE_OK;
    buffer_add_char(&plan, (char)('0' + column));
  }
  request->idxStr = sqlite3_mprintf("%s", buffer_text(&plan));
  request->needToFreeIdxStr = request->orderByConsumed = true;
  return request->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

// SQLite's interface

static int begin_scan(sqlite3_vtab_cursor *cursor, int number UNUSED, const char *plan, int count UNUSED,
                      sqlite3_value **values UNUSED) {
  struct scan *scan = (struct scan *)cursor;
  free(scan->order);
  scan->order = NULL;
  scan->position = 0;
  AUTO_FREE uint32_t *ranks = plan && *plan ? rank_texts(scan->scanned) : NULL;
  for (size_t i = ranks ? strlen(plan) : 0; i-- > 0;)
    sort_by_text(scan->scanned, &scan->scanned->columns[plan[i] - '0'], ranks, &scan->order);
  return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *cursor) {
  ((struct scan *)cursor)->position++;
  return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *cursor) {
  return ((struct scan *)cursor)->position >= ((struct scan *)cursor)->scanned->row_count;
}

static uint32_t row_of(const struct scan *scan) {
  return scan->order ? scan->order[scan->position] : scan->position;
}

static int give_value(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int column) {
  const struct scan *scan = (struct scan *)cursor;
  if (!column_mask_has(scan->scanned->wanted, (size_t)column)) return SQLITE_OK;
  const struct values *values = &scan->scanned->columns[column];
  struct cell cell = {values->types.items[row_of(scan)], .integer = values->numbers.items[row_of(scan)]};
  if (cell.type == CELL_INTEGER) sqlite3_result_int64(result, cell.integer);
  if (cell.type == CELL_REAL) sqlite3_result_double(result, cell.real);
  if (cell.type != CELL_TEXT) return SQLITE_OK;
  struct span text = strings_span(&scan->scanned->texts, (string_id)cell.integer);
  sqlite3_result_text64(result, text.data, text.size, SQLITE_STATIC, SQLITE_UTF8);
  return SQLITE_OK;
}

static int give_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id) {
  const struct scan *scan = (struct scan *)cursor;
  bool has_key = scan->scanned->table->columns[0].type == SQL_KEY;
  *id = has_key ? scan->scanned->columns[0].numbers.items[row_of(scan)] : (int64_t)row_of(scan) + 1;
  return SQLITE_OK;
}

static int open_scan(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor) {
  struct scan *scan = NEW(struct scan, 1);
  scan->scanned = (struct scanned_table *)table;
  *cursor = &scan->base;
  return SQLITE_OK;
}

static int close_scan(sqlite3_vtab_cursor *cursor) {
  free(((struct scan *)cursor)->order);
  free(cursor);
  return SQLITE_OK;
}

static int connect_table(sqlite3 *database, void *context, int count UNUSED, const char *const *words UNUSED,
                         sqlite3_vtab **table, char **error UNUSED) {
  struct scanned_table *scanned = context;
  AUTO_BUFFER sql = {0};
  sql_table_declare(&sql, scanned->table, sql_type_names);
  *table = &scanned->base;
  return sqlite3_declare_vtab(database, buffer_text(&sql));
}

static int disconnect_table(sqlite3_vtab *table UNUSED) { return SQLITE_OK; }

static void free_table(void *context) {
  struct scanned_table *scanned = context;
  for (size_t i = 0; i < SQL_COLUMN_LIMIT; i++) {
    ARRAY_FREE(scanned->columns[i].numbers);
    ARRAY_FREE(scanned->columns[i].types);
  }
  strings_free(&scanned->texts);
  keys_free(&scanned->sources);
  ARRAY_FREE(scanned->source_ids);
  free(scanned);
}

bool scanned_table_add(sqlite3 *database, const struct sql_table *table, column_mask columns,
                       const struct timeline *timeline, struct error *error) {
  static const sqlite3_module module = {.xConnect = connect_table,
                                        .xBestIndex = choose_plan,
                                        .xDisconnect = disconnect_table,
                                        .xOpen = open_scan,
                                        .xClose = close_scan,
                                        .xFilter = begin_scan,
                                        .xNext = next_row,
                                        .xEof = is_at_end,
                                        .xColumn = give_value,
                                        .xRowid = give_row_id};
  struct scanned_table *scanned = NEW(struct scanned_table, 1);
  scanned->table = table;
  scanned->wanted = columns;
  sql_table_each_row(table, columns, timeline, &(struct row_taker){scanned, take_row});
  AUTO_FREE char *drop = memory_format("DROP TABLE %s", table->name);
  return (sqlite3_create_module_v2(database, table->name, &module, scanned, free_table) == SQLITE_OK &&
          sqlite3_exec(database, drop, NULL, NULL, NULL) == SQLITE_OK) ||
         FAIL(error, "%s", sqlite3_errmsg(database));
}
