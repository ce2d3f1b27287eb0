// The SQLite export's pages, with SQLite as the judge.
#include <math.h>

#include "support.h"
#include "write/sqlite/btree.h"
#include "write/sqlite/record.h"

enum { TABLE_ROOT = 2, INDEX_ROOT = 3 };

struct building {
  struct page_file file;
  struct btree table;
  buffer scratch;
};

static void begin(struct building *building, const char *schema) {
  sqlite3 *empty;
  sqlite3_int64 size;
  AUTO_FREE char *sql = memory_format("PRAGMA page_size = %d; %s", DATABASE_PAGE_SIZE, schema);
  sqlite3_open(":memory:", &empty);
  assert_int_equal(sqlite3_exec(empty, sql, NULL, NULL, NULL), SQLITE_OK);
  char *head = (char *)sqlite3_serialize(empty, "main", &size, 0);
  *building = (struct building){.table.file = &building->file};
  page_file_open(&building->file, creat("t.db", 0666), (struct span){head, (size_t)size}, 2);
  sqlite3_free(head);
  sqlite3_close(empty);
}

static void add(struct building *building, int64_t rowid, struct cell cell) {
  btree_add_row(&building->table, rowid, record_encode(&building->scratch, &cell, 1));
}

static void end(struct building *building) {
  btree_close(&building->table, TABLE_ROOT);
  assert_true(page_file_close(&building->file, &(struct error){0}));
  close(building->file.descriptor);
  buffer_free(&building->scratch);
}

// Of the first row's first column.
static void assert_answer(const char *sql, const char *expected) {
  sqlite3 *database;
  sqlite3_stmt *statement;
  sqlite3_open("t.db", &database);
  assert_int_equal(sqlite3_prepare_v2(database, sql, -1, &statement, NULL), SQLITE_OK);
  assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
  assert_string_equal(sqlite3_column_text(statement, 0), expected);
  sqlite3_finalize(statement);
  sqlite3_close(database);
}

TEST(numbers_keep_their_values_at_each_size) {
  struct building building;
  AUTO_BUFFER expected = {0};
  int64_t rowid = 0;
  begin(&building, "CREATE TABLE t (x)");
  for (int bits = 0; bits < 63; bits++) {
    int64_t edge = INT64_C(1) << bits, values[] = {edge - 1, edge, -edge, -edge - 1};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
      add(&building, rowid++, cell_int(values[i]));
      buffer_format(&expected, "%lld,", (long long)values[i]);
    }
  }
  add(&building, rowid++, (struct cell){CELL_INTEGER, .integer = INT64_MIN});
  add(&building, rowid++, cell_real(-1.5));
  add(&building, INT64_C(1) << 40, cell_real(NAN));
  end(&building);
  buffer_add_text(&expected, "-9223372036854775808,-1.5,NULL");
  assert_answer("SELECT group_concat(quote(x)) FROM t", buffer_text(&expected));
  assert_answer("SELECT max(rowid) FROM t", "1099511627776");
  assert_answer("PRAGMA integrity_check", "ok");
}

// Each text is as long as its rowid, and counts in sevens.
TEST(rows_around_a_page_in_size_are_whole) {
  const size_t page = DATABASE_PAGE_SIZE, edges[] = {page, 2 * page, 5 * page + 2030};
  struct building building;
  AUTO_BUFFER text = {0};
  buffer_add_repeated(&text, "1234567", DATABASE_PAGE_SIZE);
  begin(&building, "CREATE TABLE t (x)");
  for (size_t i = 0; i < COUNT_OF(edges); i++)
    for (size_t size = edges[i] - 60; size < edges[i] + 10; size++)
      add(&building, (int64_t)size, cell_text((struct span){text.items, size}));
  end(&building);
  assert_answer(
      "SELECT count(*) FROM t WHERE x = substr(replace(hex(zeroblob(16384)), '00', '1234567'), 1, rowid)",
      "210");
  assert_answer("PRAGMA integrity_check", "ok");
}

TEST(a_record_can_have_a_long_header) {
  struct building building;
  AUTO_BUFFER schema = {0}, text = {0};
  struct cell cells[64];
  buffer_add_repeated(&text, "x", 200);
  for (size_t i = 0; i < COUNT_OF(cells); i++) {
    buffer_format(&schema, "%s c%zu", i ? "," : "CREATE TABLE t (", i);
    cells[i] = cell_text(span_after(buffer_span(&text), i));
  }
  buffer_add_char(&schema, ')');
  begin(&building, buffer_text(&schema));
  btree_add_row(&building.table, 1, record_encode(&building.scratch, cells, COUNT_OF(cells)));
  end(&building);
  assert_answer("SELECT length(c0) || ' ' || length(c63) FROM t", "200 137");
  assert_answer("PRAGMA integrity_check", "ok");
}

// Stops with the very entry that opens the index's level of that depth, so every page below it is nearly
// empty.
static void check_index_of_depth(size_t depth) {
  struct building building;
  begin(&building, "CREATE TABLE t (x); CREATE INDEX i ON t (x)");
  struct btree index = {&building.file, .is_index = true};
  int64_t rowid = INT64_C(1) << 50;
  for (; index.levels.count < depth; rowid++) {
    struct cell cells[] = {cell_int(rowid / 2), cell_int(rowid)};
    add(&building, rowid, cells[0]);
    btree_add_entry(&index, record_encode(&building.scratch, cells, COUNT_OF(cells)));
  }
  btree_close(&index, INDEX_ROOT);
  end(&building);
  AUTO_FREE char *count = memory_format("%lld", (long long)(rowid - (INT64_C(1) << 50)));
  assert_answer("SELECT count(*) FROM t INDEXED BY i WHERE x > 0", count);
  assert_answer("PRAGMA integrity_check", "ok");
}

TEST(trees_of_each_depth_are_sound) {
  for (size_t depth = 0; depth <= 3; depth++) check_index_of_depth(depth);
}

// SQLite takes a reference to that page for damage. The file is a hole up to there.
TEST(the_page_of_the_locks_is_passed_over) {
  struct building building;
  AUTO_BUFFER text = {0};
  buffer_add_repeated(&text, "x", 10000);
  begin(&building, "CREATE TABLE t (x)");
  building.file.page_count = (1 << 30) / DATABASE_PAGE_SIZE - 3;
  for (int64_t rowid = 0; rowid < 8; rowid++) add(&building, rowid, cell_text(buffer_span(&text)));
  end(&building);
  assert_answer("SELECT sum(length(x)) FROM t", "80000");
}
