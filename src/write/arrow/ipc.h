// One table in Arrow's IPC format: a stream, or a file, which is a stream with an index after it.
#pragma once

#include "model/table.h"
#include "wire/sink.h"

struct arrow_column {
  const char *name;
  enum cell_type type;
  // Of the batch being gathered
  buffer validity, values, text; // for a text, the values are where each ends
  int64_t nulls;
};

// Give it the first three members and its columns, and then begin it.
struct arrow_table {
  struct sink *sink;
  const char *name;
  bool is_file;
  ARRAY(struct arrow_column) columns;
  const char *batch_key; // optional: metadata for the batch being gathered
  int64_t batch_value;
  int64_t repairs; // texts that were not UTF-8

  size_t rows, text_size; // of the batch
  int64_t written;
  i64_array blocks;
};

void arrow_begin(struct arrow_table *table);
// A number in a column of texts is spelled out.
void arrow_add_row(struct arrow_table *table, const struct cell *cells);
// Writes the rows so far, if there are any.
void arrow_end_batch(struct arrow_table *table);
// Also frees it.
void arrow_end(struct arrow_table *table);
