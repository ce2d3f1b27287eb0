// Building a table's or an index's b-tree from entries that come in order, so that no page is visited twice.
#pragma once

#include "write/sqlite/pages.h"

// Give it the first two members, and zeros.
struct btree {
  struct page_file *file;
  bool is_index;
  ARRAY(struct open_page *) levels; // the page being filled at each, from the leaves up
  int64_t last_rowid;
};

// Rowids are not negative, and rise.
void btree_add_row(struct btree *table, int64_t rowid, struct span record);
// The record is a few numbers, so that it needs no page of its own.
void btree_add_entry(struct btree *index, struct span record);
// Puts its top in the head's page `root`, and frees it.
void btree_close(struct btree *tree, uint32_t root);
