// A database's file, as pages that are numbered from 1. It begins with the head, which is SQLite's own image
// of the empty database: the schema, and a root page for each table and index.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/workers.h"
#include "sql/database.h"

struct page_file {
  int descriptor;
  buffer head, unwritten;
  uint32_t page_count;
  unsigned threads;

  // Pages are written while the next are made
  struct background writer;
  buffer outgoing;
  uint64_t outgoing_offset;
  int failure; // the errno of the first write that failed
};

void page_file_open(struct page_file *file, int descriptor, struct span head, unsigned threads);
// Returns the page's number.
uint32_t page_file_add(struct page_file *file, const char page[DATABASE_PAGE_SIZE]);
void page_file_set_root(struct page_file *file, uint32_t number, const char page[DATABASE_PAGE_SIZE]);
// Reports any failure since it was opened.
bool page_file_close(struct page_file *file, struct error *error);
