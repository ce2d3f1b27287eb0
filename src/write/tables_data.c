// Tables for programs: JSON and CSV.
#include "base/utf8.h"
#include "wire/json_write.h"
#include "write/tables.h"

static void put_json_row(buffer *out, const struct table *table, size_t row) {
  buffer_add_char(out, '{');
  for (size_t column = 0; column < table->columns.count; column++) {
    struct cell cell = table_row(table, row)[column];
    json_put_key(out, table->columns.items[column].name);
    switch (cell.type) {
    case CELL_NULL: buffer_add_text(out, "null"); break;
    case CELL_TEXT: json_put_string(out, cell.text); break;
    case CELL_INTEGER: buffer_add_int(out, cell.integer); break;
    case CELL_REAL: json_put_double(out, cell.real); break;
    }
  }
  buffer_add_char(out, '}');
}

static void put_finding(buffer *out, const struct summary_finding *finding) {
  buffer_add_char(out, '{');
  json_put_text_member(out, "code", span_of(finding->code));
  json_put_key(out, "alarm");
  buffer_add_text(out, finding->alarm ? "true" : "false");
  json_put_text_member(out, "text", buffer_span(&finding->text));
  json_put_open(out, "arguments", '[');
  ARRAY_EACH (word, finding->arguments) {
    json_put_separator(out);
    json_put_string(out, span_of(*word));
  }
  buffer_add_char(out, ']');
  json_put_key(out, "command");
  if (finding->command.count)
    json_put_string(out, buffer_span(&finding->command));
  else
    buffer_add_text(out, "null");
  buffer_add_char(out, '}');
}

static void put_findings(buffer *out, const finding_list *findings) {
  buffer_add_text(out, ", \"findings\": [");
  ARRAY_EACH (finding, *findings) {
    buffer_add_text(out, finding == findings->items ? "\n " : ",\n ");
    put_finding(out, finding);
  }
  buffer_add_char(out, ']');
}

void tables_print_json(struct sink *sink, const struct document *document) {
  buffer *out = &sink->bytes;
  buffer_add_text(out, "{\"schema\": 1, \"reports\": {");
  ARRAY_EACH (titled, document->tables) {
    buffer_format(out, "%s\n \"%s\": [", titled == document->tables.items ? "" : ",", titled->name);
    const char *separator = "\n  ";
    for (struct table_section section = {0};
         table_next_section(titled->table, document->style.top, false, &section);)
      ARRAY_EACH (row, section.shown) {
        buffer_add_text(out, separator);
        put_json_row(out, titled->table, *row);
        separator = ",\n  ";
        sink_drain(sink);
      }
    buffer_add_char(out, ']');
  }
  buffer_add_text(out, "\n}");
  if (document->findings) put_findings(out, document->findings);
  buffer_add_text(out, "}\n");
}

// A spreadsheet would run text that begins with one of these as a formula, unless an apostrophe comes first.
static bool looks_like_formula(struct span text) { return text.data[0] && strchr("=+-@\t\r", text.data[0]); }

static void put_csv_text(buffer *out, struct span text) {
  bool quoted = false;
  for (size_t i = 0; i < text.size; i++)
    quoted |= text.data[i] == '"' || text.data[i] == ',' || (uint8_t)text.data[i] < ' ';
  if (quoted) buffer_add_char(out, '"');
  if (looks_like_formula(text)) buffer_add_char(out, '\'');
  for (const char *end = text.data + text.size; text.size;) {
    struct span piece = span_take_until(&text, '"');
    utf8_add_repaired(out, piece);
    if (piece.data + piece.size < end) buffer_add_text(out, "\"\"");
  }
  if (quoted) buffer_add_char(out, '"');
}

static void put_csv_row(buffer *out, const struct table *table, size_t row) {
  for (size_t column = 0; column < table->columns.count; column++) {
    struct cell cell = table_row(table, row)[column];
    if (column) buffer_add_char(out, ',');
    if (cell.type == CELL_TEXT) put_csv_text(out, cell.text);
    if (cell.type == CELL_INTEGER) buffer_add_int(out, cell.integer);
    if (cell.type == CELL_REAL) buffer_add_double(out, cell.real);
  }
  buffer_add_text(out, "\r\n");
}

void tables_print_csv(struct sink *sink, const struct document *document) {
  buffer *out = &sink->bytes;
  ARRAY_EACH (titled, document->tables) {
    const struct table *table = titled->table;
    if (titled != document->tables.items) buffer_add_text(out, "\r\n");
    ARRAY_EACH (column, table->columns)
      buffer_format(out, "%s%s", column == table->columns.items ? "" : ",", column->name);
    buffer_add_text(out, "\r\n");
    for (struct table_section section = {0}; table_next_section(table, document->style.top, false, &section);)
      ARRAY_EACH (row, section.shown) {
        put_csv_row(out, table, *row);
        sink_drain(sink);
      }
  }
}
