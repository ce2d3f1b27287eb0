#include "cli/options/printing.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/options/choices.h"
#include "write/messages.h"

enum { WIDTH_WITHOUT_TERMINAL = 140 };

static bool take_format(void *settings, const char *name, struct error *error) {
  for (size_t i = 0; i < table_format_count; i++) {
    ((struct printing *)settings)->format = &table_formats[i];
    if (strcmp(table_formats[i].name, name) == 0) return true;
  }
  return fail_unlisted(error, "format", name, list_table_formats);
}

static const struct option options[] = {
    {"format", 0, "FORMAT", "table (default), csv, json, markdown or arrow", BIND_PARSER(take_format),
     list_table_formats},
    {"top", 0, "N", "show the first N rows; 0 for all, which formats for programs hold by default",
     BIND_INTEGER(struct printing, top, 0, INT64_MAX)},
    {"full-names", 0, NULL, "do not shorten names", BIND(struct printing, style.full_names)},
};
const struct option_group printing_options = OPTION_GROUP("Printing", options);

bool printing_take_options(struct printing *printing, const struct arguments *arguments, size_t default_top,
                           struct error *error) {
  *printing = (struct printing){.top = -1};
  if (!options_take(&printing_options, arguments, printing, error)) return false;
  printing->shapes_table = printing->format || printing->top >= 0;
  if (!printing->format) printing->format = table_formats;
  if (printing->format->is_binary && isatty(STDOUT_FILENO)) {
    error_set(error, "the format %s is binary, and standard output is a terminal", printing->format->name);
    return FAIL_FIX(error, "send it to a file or a pipe");
  }
  size_t top = printing->top >= 0 ? (size_t)printing->top : printing->format->for_people ? default_top : 0;
  struct winsize terminal;
  bool has_width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col;
  printing->style = (struct table_style){top, has_width ? terminal.ws_col : WIDTH_WITHOUT_TERMINAL,
                                         wants_colour(STDOUT_FILENO), printing->style.full_names};
  return true;
}

bool printing_print(const struct printing *printing, struct document *document, struct error *error) {
  struct sink sink;
  bool opened = sink_open(&sink, "-", false, error);
  document->style = printing->style;
  if (opened) printing->format->print(&sink, document);
  ARRAY_FREE(document->tables);
  return opened && sink_finish(&sink, error);
}
