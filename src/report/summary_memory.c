// What the summary says about memory.
#include <ctype.h>

#include "base/units.h"
#include "base/utf8.h"
#include "report/leak_check.h"
#include "report/summary_parts.h"

enum { POOLS_SHOWN = 4 };

static bool same_pool(const struct table *a, size_t a_row, const struct table *b, size_t b_row) {
  return cell_compare(table_cell(a, a_row, "pool"), table_cell(b, b_row, "pool")) == 0 &&
         cell_compare(table_cell(a, a_row, "input"), table_cell(b, b_row, "input")) == 0;
}

// The first row of `table` for a row of `pools`, or the number of rows.
static size_t first_row_of(const struct table *table, const struct table *pools, size_t pool) {
  size_t row = 0;
  while (row < table_rows(table) && !same_pool(table, row, pools, pool)) row++;
  return row;
}

static struct span pool_name(const struct table *pools, size_t row) {
  struct cell name = table_cell(pools, row, "pool");
  return name.type == CELL_TEXT ? name.text : SPAN("(none)");
}

static bool has_several_inputs(const struct table *pools) {
  for (size_t row = 1; row < table_rows(pools); row++)
    if (cell_compare(table_cell(pools, row, "input"), table_cell(pools, 0, "input"))) return true;
  return false;
}

static void add_peak(const struct table *pools, size_t row, buffer *lines) {
  buffer_format(lines, "%s in %.*s", format_bytes(table_cell(pools, row, "peak_bytes").integer).text,
                SPAN_FORMAT(pool_name(pools, row)));
  if (has_several_inputs(pools))
    buffer_format(lines, " of %.*s", SPAN_FORMAT(table_cell(pools, row, "input").text));
  buffer_format(lines, " (at %s)", format_duration(table_cell(pools, row, "peak_at_ns").integer).text);
}

static void add_peaks(const struct table *pools, size_t count, buffer *lines) {
  buffer_add_text(lines, "Memory peaked at ");
  for (size_t row = 0; row < count; row++) {
    buffer_add_text(lines, !row ? "" : row + 1 < count ? ", " : " and ");
    add_peak(pools, row, lines);
  }
  if (span_is(table_cell(pools, 0, "counted_from").text, "start"))
    buffer_add_text(lines, ", above the level at the start");
  buffer_add_text(lines, ".\n");
}

static void add_holder(const struct table *pools, const struct table *sites, name_shortener *shorten,
                       buffer *lines) {
  size_t row = first_row_of(sites, pools, 0);
  if (row == table_rows(sites) || table_cell(sites, row, "site").type != CELL_TEXT) return;
  buffer_format(lines, "At the peak of %.*s, ", SPAN_FORMAT(pool_name(pools, 0)));
  shorten(lines, table_cell(sites, row, "site").text);
  buffer_format(lines, " held the most: %s.\n",
                format_bytes(table_cell(sites, row, "at_pool_peak_bytes").integer).text);
}

static void add_doubt(const struct table *sites, buffer *lines) {
  for (size_t row = 0; row < table_rows(sites); row++) {
    if (table_cell(sites, row, "pairing").type != CELL_TEXT) continue;
    buffer_add_text(lines,
                    "Who held what at a peak is partly a guess: releases have no address, and were paired "
                    "by size.\n");
    return;
  }
}

// Only the peak is a full bar, and only nothing is blank.
static const char *bar(int64_t bytes, int64_t peak) {
  static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇"};
  if (bytes <= 0) return " ";
  if (bytes >= peak) return "█";
  size_t height = (size_t)((double)bytes / (double)peak * COUNT_OF(bars));
  return bars[MIN(height, COUNT_OF(bars) - 1)];
}

static void add_chart(const struct table *pools, size_t count, const struct table *chart, buffer *lines) {
  size_t width = 0;
  for (size_t row = 0; row < count; row++) width = MAX(width, utf8_width(pool_name(pools, row)));
  for (size_t row = 0; row < count; row++) {
    size_t first = first_row_of(chart, pools, row);
    if (first == table_rows(chart)) continue;
    int64_t peak = table_cell(pools, row, "peak_bytes").integer;
    buffer_format(lines, "  %.*s", SPAN_FORMAT(pool_name(pools, row)));
    buffer_add_repeated(lines, " ", width - utf8_width(pool_name(pools, row)));
    buffer_add_text(lines, " │");
    for (size_t part = 0; part < MEMORY_CHART_WIDTH; part++)
      buffer_add_text(lines, bar(table_cell(chart, first + part, "bytes").integer, peak));
    buffer_format(lines, "│ %s\n", format_bytes(peak).text);
  }
}

static void add_verdict(const struct table *checks, buffer *lines) {
  AUTO_BUFFER words = {0};
  if (leak_verdict(checks, &words) == VERDICT_NOT_CHECKED) return;
  const char *text = buffer_text(&words);
  buffer_format(lines, "%c%s.\n", toupper((unsigned char)text[0]), text + 1);
}

static bool names_a_site(const struct table *sites) {
  for (size_t row = 0; row < table_rows(sites); row++)
    if (table_cell(sites, row, "site").type == CELL_TEXT) return true;
  return false;
}

void compose_memory(struct answer *answers, name_shortener *shorten, buffer *lines) {
  const struct table *pools = &answers[MEMORY_POOLS].table;
  struct table *sites = &answers[MEMORY_SITES].table;
  answers[MEMORY_CHART].hidden = answers[LEAK_CHECK].hidden = true;
  answers[MEMORY_SITES].hidden |= !names_a_site(sites);
  // Beside device work there are no sites, and the sentence is all.
  answers[MEMORY_POOLS].hidden |= !table_rows(sites);
  for (size_t row = 0; row < table_rows(sites); row++)
    sites->quiet.items[row] = !table_cell(sites, row, "at_pool_peak_bytes").integer;
  size_t count = 0, limit = has_several_inputs(pools) ? 1 : POOLS_SHOWN;
  while (count < MIN(table_rows(pools), limit) && table_cell(pools, count, "peak_bytes").integer) count++;
  if (count) {
    add_peaks(pools, count, lines);
    add_chart(pools, count, &answers[MEMORY_CHART].table, lines);
    add_holder(pools, sites, shorten, lines);
    add_doubt(sites, lines);
  }
  add_verdict(&answers[LEAK_CHECK].table, lines);
}
