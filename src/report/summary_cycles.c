// What the summary says about cycles.
#include "base/units.h"
#include "report/summary_parts.h"

static bool is_accumulated(const struct table *chains, size_t row) {
  return span_is(table_cell(chains, row, "counting").text, "accumulated");
}

// Of the rows that the first one's share is among.
static int64_t whole_of_first(const struct table *chains) {
  int64_t whole = 0;
  for (size_t row = 0; row < table_rows(chains); row++)
    if (is_accumulated(chains, row) == is_accumulated(chains, 0) &&
        cell_compare(table_cell(chains, row, "input"), table_cell(chains, 0, "input")) == 0)
      whole = saturating_add(whole, table_cell(chains, row, "cycles").integer);
  return whole;
}

static void add_leader(const struct table *chains, bool several_inputs, name_shortener *shorten,
                       buffer *lines) {
  struct cell operators = table_cell(chains, 0, "operators"), labels = table_cell(chains, 0, "labels");
  shorten(lines, operators.type == CELL_TEXT ? operators.text : SPAN("A chain with no name"));
  if (labels.type == CELL_TEXT) {
    buffer_add_text(lines, " (");
    shorten(lines, labels.text);
    buffer_add_char(lines, ')');
  }
  buffer_format(lines, " leads with %s of the %s cycles",
                format_share(table_cell(chains, 0, "share").real).text,
                format_count(whole_of_first(chains)).text);
  if (several_inputs) buffer_format(lines, " of %.*s", SPAN_FORMAT(table_cell(chains, 0, "input").text));
  int64_t dispatches = table_cell(chains, 0, "dispatches").integer;
  if (dispatches > 1)
    buffer_format(lines, ", at a mean of %s in each of %s dispatches",
                  format_count(table_cell(chains, 0, "cycles").integer / dispatches).text,
                  format_count(dispatches).text);
  buffer_add_text(lines, ".\n");
}

static void add_counters(const struct table *chains, buffer *lines) {
  struct cell active = table_cell(chains, 0, "top_active"), stall = table_cell(chains, 0, "top_stall");
  if (active.type == CELL_TEXT)
    buffer_format(lines, "Its largest active counter is %.*s (%s of its cycles)", SPAN_FORMAT(active.text),
                  format_share(table_cell(chains, 0, "top_active_share").real).text);
  if (stall.type == CELL_TEXT)
    buffer_format(lines, "%s largest stall is %.*s (%s)", active.type == CELL_TEXT ? ", and its" : "Its",
                  SPAN_FORMAT(stall.text), format_share(table_cell(chains, 0, "top_stall_share").real).text);
  if (active.type == CELL_TEXT || stall.type == CELL_TEXT) buffer_add_text(lines, ".\n");
}

void compose_cycles(const struct answer *answers, name_shortener *shorten, buffer *lines) {
  const struct table *chains = &answers[CYCLES].table;
  if (!table_rows(chains)) return;
  if (table_cell(chains, 0, "cycles").integer) {
    add_leader(chains, table_rows(&answers[INFO].table) > 1, shorten, lines);
    add_counters(chains, lines);
  }
  if (!column_sum(chains, "cycles")) buffer_add_text(lines, "No chain has any cycles.\n");
  if (is_accumulated(chains, table_rows(chains) - 1))
    buffer_format(lines,
                  "%s accumulated activity: units that work at once are added up, so it is not a length.\n",
                  is_accumulated(chains, 0) ? "These cycles are" : "The second table of cycles is");
}
