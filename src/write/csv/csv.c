// The tables as a folder of CSV files, with the two scripts that DuckDB's IMPORT DATABASE looks for.
#include "base/files.h"
#include "base/utf8.h"
#include "sql/table.h"
#include "write/csv/field.h"
#include "write/writer.h"

// The first line of schema.sql, by which an older export is known.
#define MARK "-- Sonde's tables as CSV\n"

struct writing {
  const struct sql_table *table;
  note_list *notes;
  struct sink sink;
  buffer line; // a text with its line breaks spelled out
};

// Spark reads a row from each line, quoted or not, and pandas ends a text at a NUL.
static const char *spelling_of(char c) {
  switch (c) {
  case '\n': return "\\n";
  case '\r': return "\\r";
  case '\0': return "\\0";
  default: return NULL;
  }
}

static struct span on_one_line(struct writing *writing, struct span text) {
  size_t at = 0;
  while (at < text.size && !spelling_of(text.data[at])) at++;
  if (at == text.size) return text;
  NOTE(writing->notes, line_breaks_spelled, 1,
       "line breaks and NULs in text were written as \\n, \\r and \\0, so that each row is one line");
  writing->line.count = 0;
  for (size_t i = 0; i < text.size; i++) {
    const char *spelling = spelling_of(text.data[i]);
    buffer_add(&writing->line, spelling ? span_of(spelling) : (struct span){text.data + i, 1});
  }
  return buffer_span(&writing->line);
}

static void put_text(struct writing *writing, struct span text) {
  text = on_one_line(writing, text);
  if (csv_looks_like_formula(text))
    NOTE(writing->notes, formula_defused, 1,
         "text that a spreadsheet would run as a formula has an apostrophe in front");
  if (!utf8_is_valid(text))
    NOTE(writing->notes, text_repaired, 1, "bytes that are not UTF-8 were written as U+FFFD");
  csv_put_text(&writing->sink.bytes, text);
}

static void put_row(void *context, const struct cell *cells) {
  struct writing *writing = context;
  buffer *out = &writing->sink.bytes;
  for (size_t i = 0; i < writing->table->column_count; i++) {
    if (i) buffer_add_char(out, ',');
    if (cells[i].type == CELL_TEXT) put_text(writing, cells[i].text);
    if (cells[i].type == CELL_INTEGER) buffer_add_int(out, cells[i].integer);
    // Readers guess a column's type from its first rows, so a whole number must still look real.
    if (cells[i].type == CELL_REAL) buffer_add_real(out, cells[i].real);
  }
  buffer_add_text(out, "\r\n");
  sink_drain(&writing->sink);
}

static bool write_table(struct folder_output *folder, const struct sql_table *table,
                        const struct timeline *timeline, note_list *notes, struct error *error) {
  AUTO_FREE char *name = memory_format("%s.csv", table->name);
  struct writing writing = {table, notes};
  if (!folder_output_add(folder, name, &writing.sink.output, error)) return false;
  for (size_t i = 0; i < table->column_count; i++)
    buffer_format(&writing.sink.bytes, "%s%s", i ? "," : "", table->columns[i].name);
  buffer_add_text(&writing.sink.bytes, "\r\n");
  sql_table_each_row(table, ALL_COLUMNS, timeline, &(struct row_taker){&writing, put_row});
  buffer_free(&writing.line);
  return sink_finish(&writing.sink, error);
}

static bool write_script(struct folder_output *folder, const char *name, const buffer *text,
                         struct error *error) {
  struct sink sink = {0};
  if (!folder_output_add(folder, name, &sink.output, error)) return false;
  sink_write(&sink, buffer_span(text));
  return sink_finish(&sink, error);
}

static bool write_scripts(struct folder_output *folder, struct error *error) {
  static const char *const types[] = {[SQL_KEY] = "BIGINT",
                                      [SQL_REFERENCE] = "BIGINT",
                                      [SQL_INTEGER] = "BIGINT",
                                      [SQL_REAL] = "DOUBLE",
                                      [SQL_TEXT] = "TEXT"};
  AUTO_BUFFER schema = {0};
  AUTO_BUFFER load = {0};
  buffer_add_text(&schema, MARK);
  EACH_SQL_TABLE (table) {
    const char *name = table->name;
    sql_table_declare(&schema, table, types);
    buffer_format(&load,
                  "COPY %s FROM '%s.csv' (FORMAT csv, HEADER, DELIMITER ',', QUOTE '\"', ESCAPE '\"');\n",
                  name, name);
  }
  return write_script(folder, "schema.sql", &schema, error) && write_script(folder, "load.sql", &load, error);
}

static bool write_folder(struct folder_output *folder, const struct timeline *timeline,
                         const struct write_options *options, struct error *error) {
  EACH_SQL_TABLE (table)
    if (!write_table(folder, table, timeline, options->notes, error)) return false;
  return write_scripts(folder, error);
}

static bool is_marked(const char *folder) {
  AUTO_FREE char *path = path_join(folder, "schema.sql");
  AUTO_BUFFER schema = {0};
  struct error ignored;
  return path_is_file(path) && file_read(path, &schema, &ignored) &&
         span_starts_with(buffer_span(&schema), MARK);
}

static bool wrote_file(const char *folder, const char *name) {
  bool known = strcmp(name, "schema.sql") == 0 || strcmp(name, "load.sql") == 0;
  EACH_SQL_TABLE (table) {
    struct span rest = span_of(name);
    known |= span_take_prefix(&rest, table->name) && span_is(rest, ".csv");
  }
  AUTO_FREE char *path = path_join(folder, name);
  return known && path_is_file(path) && is_marked(folder);
}

const struct writer csv_writer = {
    .name = "csv",
    .description = "the same tables as a folder of files, for DuckDB, pandas and Spark",
    .extensions = {".csv", "/"},
    .needs = NEED_EVERYTHING,
    .write_folder = write_folder,
    .wrote_file = wrote_file,
};
