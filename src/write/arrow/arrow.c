#include "write/arrow/arrow.h"

#include "base/files.h"
#include "wire/stream.h"
#include "write/arrow/ipc.h"
#include "write/writer.h"

static void take_row(void *context, const struct cell *cells) { arrow_add_row(context, cells); }

static void end_input(void *context) {
  struct arrow_table *table = context;
  arrow_end_batch(table);
  table->batch_value++;
}

void arrow_write_table(struct sink *sink, bool is_file, const struct sql_table *table,
                       const struct timeline *timeline, note_list *notes) {
  struct arrow_table arrow = {sink, table->name, is_file, .batch_key = "sonde.input_id"};
  for (const struct sql_column *column = table->columns; column < table->columns + table->column_count;
       column++)
    ARRAY_PUSH(arrow.columns, (struct arrow_column){column->name, column->type == SQL_TEXT   ? CELL_TEXT
                                                                  : column->type == SQL_REAL ? CELL_REAL
                                                                                             : CELL_INTEGER});
  arrow_begin(&arrow);
  sql_table_each_row(table, ALL_COLUMNS, timeline, &(struct row_taker){&arrow, take_row, end_input});
  arrow_end(&arrow);
  NOTE(notes, text_repaired, arrow.repairs, "bytes that are not UTF-8 were written as U+FFFD");
}

static bool write_folder(struct folder_output *folder, const struct timeline *timeline,
                         const struct write_options *options, struct error *error) {
  EACH_SQL_TABLE (table) {
    AUTO_FREE char *name = memory_format("%s.arrow", table->name);
    struct sink sink = {0};
    if (!folder_output_add(folder, name, &sink.output, error)) return false;
    arrow_write_table(&sink, true, table, timeline, options->notes);
    if (!sink_finish(&sink, error)) return false;
  }
  return true;
}

static bool wrote_file(const char *folder, const char *name) {
  enum { SCHEMA_SIZE_LIMIT = 64 << 10 };
  AUTO_FREE char *path = path_join(folder, name);
  AUTO_BUFFER head = {0};
  struct span stem = span_of(name), extension = stem;
  stem = span_take_until(&extension, '.');
  return sql_table_named(stem) && span_is(extension, "arrow") && path_is_file(path) &&
         stream_read_head(path, SCHEMA_SIZE_LIMIT, &head) && span_contains(buffer_span(&head), "sonde.table");
}

const struct writer arrow_writer = {
    .name = "arrow",
    .description = "the same tables as a folder of Arrow files, for pyarrow, pandas and polars",
    .extensions = {".arrow"},
    .needs = NEED_EVERYTHING,
    .write_folder = write_folder,
    .wrote_file = wrote_file,
};
