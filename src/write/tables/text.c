// Tables for people: aligned for a terminal, or as Markdown. Both show readable units, leave out columns
// that say nothing, and put the long name last.
#include <stdio.h>

#include "base/units.h"
#include "base/utf8.h"
#include "read/names/vendors.h"
#include "write/short_name.h"
#include "write/tables/labels.h"
#include "write/tables/prose.h"
#include "write/tables/tables.h"

enum { DEEPEST_INDENT = 40, SHORTEST_NAME = 32, LONGEST_LABEL = 40, ROWS_COMPARED = 1000 };

// One section, as text. Line 0 holds the headings.
struct grid {
  const struct table *table;
  const struct table_style *style;
  bool has_edge; // lines must fit the style's width
  size_t column_count, line_count;
  uint32_t columns[TABLE_COLUMN_LIMIT];
  size_t widths[TABLE_COLUMN_LIMIT];
  buffer texts;
  u64_array ends; // of each text, column by column
};

static bool is_numeric(enum column_kind kind) { return kind >= COLUMN_NUMBER; }

static struct readable readable_real(double value) {
  struct readable readable;
  snprintf(readable.text, sizeof readable.text, "%.10g", value);
  return readable;
}

static struct readable readable_number(struct cell cell, enum column_kind kind) {
  switch (kind) {
  case COLUMN_TIME: return format_duration(cell.integer);
  case COLUMN_BYTES: return format_bytes(cell.integer);
  case COLUMN_SHARE: return format_share(cell.real);
  case COLUMN_FLOP_RATE: return format_scaled(cell.real, "FLOP/s");
  case COLUMN_BYTE_RATE: return format_scaled(cell.real, "B/s");
  default: return cell.type == CELL_REAL ? readable_real(cell.real) : format_count(cell.integer);
  }
}

static void add_readable(buffer *out, struct cell cell, enum column_kind kind, struct labels *labels) {
  if (cell.type == CELL_NULL) {
    buffer_add_text(out, kind == COLUMN_NAME ? "(none)" : "-");
  } else if (kind == COLUMN_NUMBER) {
    buffer_add_int(out, cell.integer);
  } else if (cell.type != CELL_TEXT) {
    buffer_add_text(out, readable_number(cell, kind).text);
  } else if (labels) {
    labels_add(labels, out, cell.text);
  } else if (kind == COLUMN_NAME) {
    AUTO_BUFFER spelled = {0};
    spell_name(&spelled, cell.text);
    utf8_add_printable(out, buffer_span(&spelled));
  } else {
    utf8_add_printable(out, cell.text);
  }
}

// A column of nulls or zeros says nothing, and nor does the only input's name on every row.
static bool says_something(const struct grid *grid, const struct table_section *section, size_t column) {
  const struct table *table = grid->table;
  const struct column *about = &table->columns.items[column];
  if (!about->heading || about->kind == COLUMN_SECTION) return false;
  if (about->kind == COLUMN_NAME) return true;
  if (about->kind == COLUMN_PATH && strcmp(about->name, "input") == 0) return grid->style->several_inputs;
  ARRAY_EACH (row, section->shown) {
    struct cell cell = table_row(table, *row)[column];
    if (cell.type != CELL_NULL && (cell.type != CELL_INTEGER || cell.integer || about->kind == COLUMN_NUMBER))
      return true;
  }
  return false;
}

static void choose_columns(struct grid *grid, const struct table_section *section) {
  if (grid->table->keeps_columns) {
    grid->column_count = MIN(grid->table->columns.count, TABLE_COLUMN_LIMIT);
    for (uint32_t column = 0; column < grid->column_count; column++) grid->columns[column] = column;
    return;
  }
  for (int names = 0; names <= 1; names++)
    for (uint32_t column = 0; column < grid->table->columns.count && grid->column_count < TABLE_COLUMN_LIMIT;
         column++)
      if ((grid->table->columns.items[column].kind == COLUMN_NAME) == names &&
          says_something(grid, section, column))
        grid->columns[grid->column_count++] = column;
}

static enum column_kind kind_at(const struct grid *grid, size_t place) {
  return grid->table->columns.items[grid->columns[place]].kind;
}

static struct span text_at(const struct grid *grid, size_t line, size_t place) {
  size_t index = place * grid->line_count + line, start = index ? grid->ends.items[index - 1] : 0;
  return (struct span){buffer_span(&grid->texts).data + start, grid->ends.items[index] - start};
}

// Names get what is left of the line. A sentence in the last column is never cut.
static size_t room_at(const struct grid *grid, size_t place) {
  size_t used = 2, width = grid->style->width;
  if (!grid->has_edge || grid->style->full_names) return SIZE_MAX;
  if (kind_at(grid, place) != COLUMN_NAME) return place + 1 < grid->column_count ? LONGEST_LABEL : SIZE_MAX;
  if (grid->table->keeps_columns && place + 1 < grid->column_count) return MAX(width / 2, SHORTEST_NAME);
  for (size_t before = 0; before < place; before++) used += 2 + grid->widths[before];
  return MAX(width - MIN(used, width), SHORTEST_NAME);
}

// Deeper levels than fit give their number.
static void add_indent(buffer *out, const struct table *table, size_t row) {
  for (size_t column = 0; column < table->columns.count; column++) {
    if (!table->columns.items[column].is_depth) continue;
    int64_t depth = table_row(table, row)[column].integer;
    buffer_add_repeated(out, "│", (size_t)MIN(depth, DEEPEST_INDENT));
    if (depth > DEEPEST_INDENT) buffer_add_int(out, depth);
    if (depth) buffer_add_char(out, ' ');
  }
}

static void add_cell(struct grid *grid, size_t row, size_t column, struct labels *labels) {
  const struct column *about = &grid->table->columns.items[column];
  struct cell cell = table_row(grid->table, row)[column];
  if (about->kind == COLUMN_NAME) add_indent(&grid->texts, grid->table, row);
  if (!about->is_verbatim || cell.type != CELL_NULL) add_readable(&grid->texts, cell, about->kind, labels);
}

static void learn_column(struct labels *labels, const struct table *table,
                         const struct table_section *section, uint32_t column) {
  ARRAY_EACH (row, section->shown)
    if (table_row(table, *row)[column].type == CELL_TEXT)
      labels_learn(labels, table_row(table, *row)[column].text);
  // Rows just below those shown also decide what tells a name from its like.
  size_t end = MIN(section->end, (size_t)ARRAY_LAST(section->shown) + ROWS_COMPARED);
  for (size_t row = section->first; row < end; row++)
    if (table_row(table, row)[column].type == CELL_TEXT)
      labels_learn_rival(labels, table_row(table, row)[column].text);
}

static void fill_column(struct grid *grid, const struct table_section *section, size_t place) {
  uint32_t column = grid->columns[place];
  AUTO(labels_free) struct labels labels = {kind_at(grid, place), room_at(grid, place)};
  bool shortens =
      !grid->style->full_names && !is_numeric(labels.kind) && !grid->table->columns.items[column].is_verbatim;
  if (shortens) learn_column(&labels, grid->table, section, column);
  for (size_t line = 0; line < grid->line_count; line++) {
    if (line)
      add_cell(grid, section->shown.items[line - 1], column, shortens ? &labels : NULL);
    else
      utf8_add_printable(&grid->texts, span_of(grid->table->columns.items[column].heading));
    ARRAY_PUSH(grid->ends, grid->texts.count);
    grid->widths[place] = MAX(grid->widths[place], utf8_width(text_at(grid, line, place)));
  }
}

static void fill_grid(struct grid *grid, const struct table_section *section) {
  choose_columns(grid, section);
  grid->line_count = section->shown.count + 1;
  for (size_t place = 0; place < grid->column_count; place++) fill_column(grid, section, place);
}

static void add_title(buffer *out, const struct titled_table *titled, const struct table_section *section) {
  const struct table *table = titled->table;
  buffer_add_text(out, titled->title);
  for (size_t column = 0; section && column < table->columns.count; column++) {
    struct cell cell = table_row(table, section->first)[column];
    if (table->columns.items[column].kind != COLUMN_SECTION || cell.type == CELL_NULL) continue;
    buffer_add_text(out, ": ");
    if (table->columns.items[column].is_event) cell.text = event_in_plain_words(cell.text);
    add_readable(out, cell, COLUMN_SECTION, NULL);
  }
}

// How one of the two formats sets each part.
struct layout {
  void (*lead)(buffer *out, struct span line, bool first, const struct table_style *style);
  void (*title)(buffer *out, struct span title, const struct table_style *style);
  void (*grid)(struct sink *sink, struct grid *grid);
  void (*remark)(buffer *out, const char *text, const struct table_style *style);
  void (*finding)(buffer *out, const struct summary_finding *finding, const struct table_style *style);
  bool has_edge;
};

static void print_title(struct sink *sink, const struct layout *layout, const struct titled_table *titled,
                        const struct table_section *section, const struct table_style *style, bool *first) {
  AUTO_BUFFER title = {0};
  add_title(&title, titled, section);
  if (!*first) buffer_add_char(&sink->bytes, '\n');
  *first = false;
  layout->title(&sink->bytes, buffer_span(&title), style);
}

static void print_section(struct sink *sink, const struct layout *layout, const struct table *table,
                          const struct table_section *section, const struct table_style *style) {
  if (!section->shown.count) {
    layout->remark(&sink->bytes,
                   table->when_empty ? table->when_empty : "only the profiler's own bookkeeping", style);
    return;
  }
  struct grid grid = {table, style, layout->has_edge};
  fill_grid(&grid, section);
  layout->grid(sink, &grid);
  buffer_free(&grid.texts);
  ARRAY_FREE(grid.ends);
  if (!section->omitted) return;
  AUTO_FREE char *more =
      memory_format("and %s more (--top 0 shows all)", format_count((int64_t)section->omitted).text);
  layout->remark(&sink->bytes, more, style);
}

static void print_document(struct sink *sink, const struct document *document, const struct layout *layout) {
  const struct table_style *style = &document->style;
  bool first = true;
  for (struct span rest = document->lead; rest.size; first = false) {
    AUTO_BUFFER line = {0};
    utf8_add_printable(&line, span_take_until(&rest, '\n'));
    layout->lead(&sink->bytes, buffer_span(&line), first, style);
  }
  if (document->findings)
    ARRAY_EACH (finding, *document->findings)
      if (!finding->is_closing) layout->finding(&sink->bytes, finding, style);
  ARRAY_EACH (titled, document->tables) {
    if (!table_rows(titled->table)) {
      print_title(sink, layout, titled, NULL, style, &first);
      layout->remark(&sink->bytes, titled->table->when_empty ? titled->table->when_empty : "none", style);
    }
    for (struct table_section section = {0}; table_next_section(titled->table, style->top, true, &section);) {
      print_title(sink, layout, titled, &section, style, &first);
      print_section(sink, layout, titled->table, &section, style);
    }
    if (table_rows(titled->table) && titled->table->remark)
      layout->remark(&sink->bytes, titled->table->remark, style);
  }
  if (!document->findings) return;
  ARRAY_EACH (finding, *document->findings) {
    if (!finding->is_closing) continue;
    if (finding == document->findings->items || !finding[-1].is_closing) buffer_add_char(&sink->bytes, '\n');
    layout->finding(&sink->bytes, finding, style);
  }
}

// The terminal

static void terminal_lead(buffer *out, struct span line, bool first, const struct table_style *style) {
  prose_add_styled(out, line, first ? BOLD : NULL, style);
  buffer_add_char(out, '\n');
}

static void terminal_title(buffer *out, struct span title, const struct table_style *style) {
  terminal_lead(out, title, true, style);
}

static void terminal_remark(buffer *out, const char *text, const struct table_style *style) {
  buffer_add_text(out, "  ");
  prose_add_styled(out, span_of(text), FAINT, style);
  buffer_add_char(out, '\n');
}

static void terminal_grid(struct sink *sink, struct grid *grid) {
  for (size_t line = 0; line < grid->line_count; line++) {
    for (size_t place = 0; place < grid->column_count; place++) {
      enum column_kind kind = kind_at(grid, place);
      struct span text = text_at(grid, line, place);
      size_t padding = grid->widths[place] - utf8_width(text);
      buffer_add_repeated(&sink->bytes, " ", 2 + (is_numeric(kind) ? padding : 0));
      const char *code = kind == COLUMN_SHARE ? CYAN : NULL;
      prose_add_styled(&sink->bytes, text, !line || kind == COLUMN_PATH ? FAINT : code, grid->style);
      if (!is_numeric(kind) && place + 1 < grid->column_count)
        buffer_add_repeated(&sink->bytes, " ", padding);
    }
    buffer_add_char(&sink->bytes, '\n');
    sink_drain(sink);
  }
}

void tables_print_terminal(struct sink *sink, const struct document *document) {
  static const struct layout layout = {terminal_lead,   terminal_title,        terminal_grid,
                                       terminal_remark, findings_put_terminal, true};
  sink->output.has_colours = document->style.colour;
  print_document(sink, document, &layout);
}

// Markdown

static void markdown_lead(buffer *out, struct span line, bool first, const struct table_style *style UNUSED) {
  if (!first) buffer_add_char(out, '\n');
  prose_add_markdown(out, line);
  buffer_add_char(out, '\n');
}

static void markdown_title(buffer *out, struct span title, const struct table_style *style) {
  buffer_add_text(out, "### ");
  markdown_lead(out, title, true, style);
}

static void markdown_remark(buffer *out, const char *text, const struct table_style *style) {
  markdown_lead(out, span_of(text), false, style);
}

static void markdown_grid(struct sink *sink, struct grid *grid) {
  buffer *out = &sink->bytes;
  buffer_add_char(out, '\n');
  for (size_t line = 0; line < grid->line_count; line++) {
    for (size_t place = 0; place < grid->column_count; place++) {
      buffer_add_text(out, "| ");
      prose_add_markdown(out, text_at(grid, line, place));
      buffer_add_char(out, ' ');
    }
    for (size_t place = 0; !line && place < grid->column_count; place++)
      buffer_format(out, "%s| ---%s ", place ? "" : "|\n", is_numeric(kind_at(grid, place)) ? ":" : "");
    buffer_add_text(out, "|\n");
    sink_drain(sink);
  }
}

void tables_print_markdown(struct sink *sink, const struct document *document) {
  static const struct layout layout = {markdown_lead, markdown_title, markdown_grid, markdown_remark,
                                       findings_put_markdown};
  print_document(sink, document, &layout);
}
