// The source lines and inlined calls of those addresses of a binary that have been asked about. A capture
// stores this in place of the debug information. A zeroed table is empty.
#pragma once

#include "base/buffer.h"
#include "base/keys.h"
#include "model/schema/samples.h"

// Any member may be 0.
struct source_place {
  string_id function, file;
  uint32_t line;
};

typedef ARRAY(struct source_place) source_places;

struct address_lines {
  uint64_t into_function;       // bytes from the start of its function, where that has no symbol
  uint32_t first_place, places; // the function that the binary holds, and then each one inlined into the last
};

struct line_table {
  struct strings texts;
  struct keys addresses; // as linked
  ARRAY(struct address_lines) list;
  source_places places;
  ARRAY(struct source_file) files; // only in a stored table
  // About the binary that it was made from
  bool was_stripped, had_debug_info;
};

#define LINE_TABLE_SECTION ".sonde.lines"

// NULL when it has not been added.
const struct address_lines *line_table_find(const struct line_table *table, uint64_t address);
// Gives the address the places from `first_place` to the last.
void line_table_set(struct line_table *table, uint64_t address, uint64_t into_function, size_t first_place);
void line_table_encode(const struct line_table *table, buffer *out);
// False if the bytes are damaged. The table then has what came before.
bool line_table_decode(struct line_table *table, struct span bytes);
void line_table_free(struct line_table *table);
