// Printing report tables.
#pragma once

#include "model/table.h"
#include "report/summary/findings.h"
#include "wire/sink.h"

enum { TABLE_COLUMN_LIMIT = 64 }; // that people are shown

struct titled_table {
  const char *name;  // the report's, for programs
  const char *title; // for people
  const struct table *table;
};

struct table_style {
  size_t top;   // rows to show in each section; 0 for all
  size_t width; // of the terminal
  bool colour, full_names;
  bool several_inputs; // so rows must say which is theirs
};

// What one command prints.
struct document {
  struct span lead; // lines for people, before the tables
  ARRAY(struct titled_table) tables;
  struct table_style style;
  const finding_list *findings; // after the lead; NULL for anything but a summary
};

struct table_format {
  const char *name;
  bool for_people; // shows only the top rows unless told otherwise
  void (*print)(struct sink *sink, const struct document *document);
  bool is_binary;
};

extern const struct table_format table_formats[];
extern const size_t table_format_count;

// The rows from `first` on that share its section, and which of them to show.
struct table_section {
  size_t first, end;
  u32_array shown;
  size_t omitted; // beyond the top
};

// Start with a zeroed section; it frees itself after the last. People are not shown quiet rows.
bool table_next_section(const struct table *table, size_t top, bool for_people,
                        struct table_section *section);

void tables_print_terminal(struct sink *sink, const struct document *document);
void tables_print_markdown(struct sink *sink, const struct document *document);
void tables_print_csv(struct sink *sink, const struct document *document);
void tables_print_arrow(struct sink *sink, const struct document *document);
void tables_print_json(struct sink *sink, const struct document *document);
