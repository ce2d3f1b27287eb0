// A page has a header, the offsets of its cells, a gap, and the cells, which are stacked from its end. A cell
// above the leaves is a child's number and the key that follows that child; the last child is in the header.
// When a page is full it is written, and such a cell for it goes to the level above.
#include "write/sqlite/btree.h"

#include <assert.h>
#include <endian.h>

#include "base/hash.h"
#include "write/sqlite/record.h"

enum { PAGE_SIZE = DATABASE_PAGE_SIZE, PAGE_NUMBER_SIZE = 4, OFFSET_SIZE = 2 };
enum { INDEX_INTERIOR = 2, TABLE_INTERIOR = 5, IS_LEAF = 8 };
enum { CELL_COUNT_AT = 3, FIRST_CELL_AT = 5, LAST_CHILD_AT = 8 };
enum { KEY_SIZE_LIMIT = 32 };

struct open_page {
  size_t cell_count, cells_at, newest_size;
  char bytes[PAGE_SIZE];
};

static char *offset_of_cell(struct open_page *page, size_t level, size_t cell) {
  return page->bytes + LAST_CHILD_AT + (level ? PAGE_NUMBER_SIZE : 0) + OFFSET_SIZE * cell;
}

static const char *seal(const struct btree *tree, size_t level, uint32_t last_child) {
  struct open_page *page = tree->levels.items[level];
  page->bytes[0] = (char)((tree->is_index ? INDEX_INTERIOR : TABLE_INTERIOR) + (level ? 0 : IS_LEAF));
  put_big_endian(page->bytes + CELL_COUNT_AT, page->cell_count, 2);
  put_big_endian(page->bytes + FIRST_CELL_AT, page->cells_at, 2);
  if (level) put_big_endian(page->bytes + LAST_CHILD_AT, last_child, PAGE_NUMBER_SIZE);
  char *gap = offset_of_cell(page, level, page->cell_count);
  memset(gap, 0, (size_t)(page->bytes + page->cells_at - gap));
  return page->bytes;
}

static char *new_cell(struct btree *tree, size_t level, size_t size);

// A table's leaf keeps all its rows, and its parent repeats the last rowid. Any other page gives up its last
// cell.
static void write_page(struct btree *tree, size_t level) {
  struct open_page *page = tree->levels.items[level];
  char key[KEY_SIZE_LIMIT];
  size_t key_size;
  uint32_t last_child = 0;
  if (level || tree->is_index) {
    const char *cell = page->bytes + page->cells_at;
    if (level) last_child = be32toh(load_u32(cell));
    key_size = page->newest_size - (level ? PAGE_NUMBER_SIZE : 0);
    memcpy(key, cell + page->newest_size - key_size, key_size);
    page->cells_at += page->newest_size;
    page->cell_count--;
  } else {
    key_size = (size_t)(put_sqlite_varint(key, (uint64_t)tree->last_rowid) - key);
  }
  uint32_t number = page_file_add(tree->file, seal(tree, level, last_child));
  page->cell_count = 0;
  page->cells_at = PAGE_SIZE;
  char *above = new_cell(tree, level + 1, PAGE_NUMBER_SIZE + key_size);
  memcpy(put_big_endian(above, number, PAGE_NUMBER_SIZE), key, key_size);
}

// For the caller to fill.
static char *new_cell(struct btree *tree, size_t level, size_t size) {
  if (level == tree->levels.count) {
    ARRAY_PUSH(tree->levels, NEW(struct open_page, 1));
    ARRAY_LAST(tree->levels)->cells_at = PAGE_SIZE;
  }
  struct open_page *page = tree->levels.items[level];
  if (page->bytes + page->cells_at - offset_of_cell(page, level, page->cell_count + 1) < (ptrdiff_t)size)
    write_page(tree, level);
  page->cells_at -= page->newest_size = size;
  put_big_endian(offset_of_cell(page, level, page->cell_count++), page->cells_at, OFFSET_SIZE);
  return page->bytes + page->cells_at;
}

// How much of a row stays in its leaf. The format fixes this, so that the rest fills whole pages if it can.
static size_t local_size(size_t size) {
  enum { MOST = PAGE_SIZE - 35, LEAST = (PAGE_SIZE - 12) * 32 / 255 - 23 };
  if (size <= MOST) return size;
  size_t evenly = LEAST + (size - LEAST) % (PAGE_SIZE - PAGE_NUMBER_SIZE);
  return evenly <= MOST ? evenly : LEAST;
}

// Each page names the next, so the chain is written from its end. Returns its first page.
static uint32_t write_overflow(struct page_file *file, struct span rest) {
  enum { ROOM = PAGE_SIZE - PAGE_NUMBER_SIZE };
  uint32_t next = 0;
  for (size_t size; rest.size; rest.size -= size) {
    char page[PAGE_SIZE] = {0};
    size = (rest.size - 1) % ROOM + 1;
    memcpy(put_big_endian(page, next, PAGE_NUMBER_SIZE), rest.data + rest.size - size, size);
    next = page_file_add(file, page);
  }
  return next;
}

void btree_add_row(struct btree *table, int64_t rowid, struct span record) {
  assert(rowid >= 0 && (!table->levels.count || rowid > table->last_rowid));
  char head[2 * VARINT_SIZE_LIMIT];
  size_t head_size =
      (size_t)(put_sqlite_varint(put_sqlite_varint(head, record.size), (uint64_t)rowid) - head);
  size_t local = local_size(record.size);
  uint32_t overflow = write_overflow(table->file, span_after(record, local));
  char *cell = new_cell(table, 0, head_size + local + (overflow ? PAGE_NUMBER_SIZE : 0));
  cell = mempcpy(mempcpy(cell, head, head_size), record.data, local);
  if (overflow) put_big_endian(cell, overflow, PAGE_NUMBER_SIZE);
  table->last_rowid = rowid;
}

void btree_add_entry(struct btree *index, struct span record) {
  assert(record.size < KEY_SIZE_LIMIT);
  memcpy(put_sqlite_varint(new_cell(index, 0, 1 + record.size), record.size), record.data, record.size);
}

void btree_close(struct btree *tree, uint32_t root) {
  uint32_t last_child = 0;
  for (size_t level = 0; level < tree->levels.count; level++) {
    const char *page = seal(tree, level, last_child);
    if (level + 1 < tree->levels.count)
      last_child = page_file_add(tree->file, page);
    else
      page_file_set_root(tree->file, root, page);
    free(tree->levels.items[level]);
  }
  ARRAY_FREE(tree->levels);
}
