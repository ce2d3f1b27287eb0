// What the commands that print tables share: --format, --top and --full-names.
#pragma once

#include "base/options.h"
#include "write/tables/tables.h"

enum { SUMMARY_ROWS = 10, REPORT_ROWS = 25, TREE_ROWS = 50 };

extern const struct option_group printing_options;

struct printing {
  const struct table_format *format;
  int64_t top;       // as given, or -1
  bool shapes_table; // --format or --top was given
  struct table_style style;
};

// People get `default_top` rows unless they ask for another number.
bool printing_take_options(struct printing *printing, const struct arguments *arguments, size_t default_top,
                           struct error *error);
// Prints the document to standard output in the chosen style, and frees its list of tables.
bool printing_print(const struct printing *printing, struct document *document, struct error *error);
