// Tables as Arrow streams, one after another.
#include "write/arrow/ipc.h"
#include "write/tables/tables.h"

// The widest of its cells. A column of nulls goes by its kind.
static enum cell_type type_of(const struct table *table, size_t column) {
  bool holds[CELL_REAL + 1] = {0};
  for (size_t row = 0; row < table_rows(table); row++) holds[table_row(table, row)[column].type] = true;
  enum column_kind kind = table->columns.items[column].kind;
  if (holds[CELL_TEXT]) return CELL_TEXT;
  if (holds[CELL_REAL] || kind >= COLUMN_SHARE) return CELL_REAL;
  return holds[CELL_INTEGER] || kind >= COLUMN_NUMBER ? CELL_INTEGER : CELL_TEXT;
}

static void print_table(struct sink *sink, const struct titled_table *titled, size_t top) {
  const struct table *table = titled->table;
  struct arrow_table arrow = {sink, titled->name};
  for (size_t i = 0; i < table->columns.count; i++)
    ARRAY_PUSH(arrow.columns, (struct arrow_column){table->columns.items[i].name, type_of(table, i)});
  arrow_begin(&arrow);
  for (struct table_section section = {0}; table_next_section(table, top, false, &section);)
    ARRAY_EACH (row, section.shown) arrow_add_row(&arrow, table_row(table, *row));
  arrow_end(&arrow);
}

static void print_findings(struct sink *sink, const finding_list *findings) {
  static const struct arrow_column columns[] = {
      {"code", CELL_TEXT}, {"alarm", CELL_INTEGER}, {"text", CELL_TEXT}, {"command", CELL_TEXT}};
  struct arrow_table arrow = {sink, "findings"};
  ARRAY_APPEND(arrow.columns, columns, COUNT_OF(columns));
  arrow_begin(&arrow);
  ARRAY_EACH (finding, *findings)
    arrow_add_row(&arrow, (const struct cell[]){cell_text(span_of(finding->code)), cell_int(finding->alarm),
                                                cell_text(buffer_span(&finding->text)),
                                                cell_text(buffer_span(&finding->command))});
  arrow_end(&arrow);
}

void tables_print_arrow(struct sink *sink, const struct document *document) {
  if (document->findings) print_findings(sink, document->findings);
  ARRAY_EACH (titled, document->tables) print_table(sink, titled, document->style.top);
}
