// What the summary says about memory.
#include <ctype.h>

#include "base/units.h"
#include "base/utf8.h"
#include "report/memory/leak_check.h"
#include "report/summary/composer.h"

enum { POOLS_SHOWN = 4 };

static bool is_pool(const struct memory_row *pool, struct cell input, struct cell name) {
  return cell_compare(pool->pool, name) == 0 && cell_compare(pool->input, input) == 0;
}

static struct span pool_name(const struct table *pools, size_t row) {
  struct cell name = memory_row(pools, row)->pool;
  return name.type == CELL_TEXT ? name.text : SPAN("(none)");
}

static bool has_several_inputs(const struct table *pools) {
  for (size_t row = 1; row < table_rows(pools); row++)
    if (cell_compare(memory_row(pools, row)->input, memory_row(pools, 0)->input)) return true;
  return false;
}

static void add_peak(const struct table *pools, size_t row, buffer *text) {
  buffer_format(text, "%s in ", format_bytes(memory_row(pools, row)->peak_bytes.integer).text);
  utf8_add_printable(text, pool_name(pools, row));
  if (has_several_inputs(pools))
    buffer_format(text, " of %.*s", SPAN_FORMAT(memory_row(pools, row)->input.text));
  if (memory_row(pools, row)->peak_at_ns.type == CELL_INTEGER)
    buffer_format(text, " (at %s)", format_duration(memory_row(pools, row)->peak_at_ns.integer).text);
}

static void add_peaks(const struct table *pools, size_t count, finding_list *findings) {
  buffer *text = finding_list_add(findings, "memory_peak");
  buffer_add_text(text, "Memory peaked at ");
  for (size_t row = 0; row < count; row++) {
    buffer_add_text(text, !row ? "" : row + 1 < count ? ", " : " and ");
    add_peak(pools, row, text);
  }
  if (span_is(memory_row(pools, 0)->counted_from.text, "start"))
    buffer_add_text(text, ", above the level at the start");
  buffer_add_char(text, '.');
  size_t others = table_rows(pools) - count;
  if (others && memory_row(pools, count)->peak_bytes.integer)
    buffer_format(text, " %s more pool%s held up to %s.", format_count((int64_t)others).text,
                  plural((int64_t)others), format_bytes(memory_row(pools, count)->peak_bytes.integer).text);
}

static void add_holder(const struct composer *composer, const struct table *pools,
                       const struct table *sites) {
  const struct memory_row *pool = memory_row(pools, 0),
                          *most = find_memory_row(sites, pool->input, pool->pool, NULL);
  const struct memory_row *named =
      most && most->site.type != CELL_TEXT ? find_memory_row(sites, pool->input, pool->pool, most) : most;
  if (!named || ratio(named->at_pool_peak_bytes.integer, most->at_pool_peak_bytes.integer) < NOTABLE) return;
  buffer *text = finding_list_add(composer->findings, "memory_holder");
  buffer_format(text, "At the peak of %.*s, ", SPAN_FORMAT(pool_name(pools, 0)));
  if (named != most)
    buffer_format(text, "%s had no known site. Of the rest, ",
                  format_bytes(most->at_pool_peak_bytes.integer).text);
  composer->shorten(text, named->site.text);
  buffer_format(text, " held the most: %s.", format_bytes(named->at_pool_peak_bytes.integer).text);
  if (gains_row(table_of(composer, GAINS), 0)->has_modules.integer)
    finding_list_point_to(composer->findings, "-r memory --by module");
}

static void add_doubt(const struct table *sites, finding_list *findings) {
  for (size_t row = 0; row < table_rows(sites); row++) {
    if (memory_row(sites, row)->pairing.type != CELL_TEXT) continue;
    buffer_add_text(finding_list_add(findings, "memory_guessed"),
                    "Who held what at a peak is partly a guess: releases have no address, and were paired "
                    "by size.");
    return;
  }
}

// Only the peak is a full bar, and only nothing is blank.
static const char *bar(int64_t bytes, int64_t peak) {
  static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇"};
  if (bytes <= 0) return " ";
  if (bytes >= peak) return "█";
  size_t heights = COUNT_OF(bars), height = (size_t)(ratio(bytes, peak) * (double)heights);
  return bars[MIN(height, heights - 1)];
}

static void add_chart(const struct table *pools, size_t count, const struct table *chart, buffer *picture) {
  size_t width = 0;
  for (size_t row = 0; row < count; row++) width = MAX(width, utf8_width(pool_name(pools, row)));
  for (size_t row = 0; row < count; row++) {
    size_t first = 0;
    while (first < table_rows(chart) &&
           !is_pool(memory_row(pools, row), memory_chart_row(chart, first)->input,
                    memory_chart_row(chart, first)->pool))
      first++;
    if (first == table_rows(chart)) continue;
    int64_t peak = memory_row(pools, row)->peak_bytes.integer;
    buffer_format(picture, "%.*s", SPAN_FORMAT(pool_name(pools, row)));
    buffer_add_repeated(picture, " ", width - utf8_width(pool_name(pools, row)));
    buffer_add_text(picture, " │");
    for (size_t part = 0; part < MEMORY_CHART_WIDTH; part++)
      buffer_add_text(picture, bar(memory_chart_row(chart, first + part)->bytes.integer, peak));
    buffer_format(picture, "│ %s\n", format_bytes(peak).text);
  }
}

static void add_verdict(const struct table *checks, finding_list *findings) {
  AUTO_BUFFER words = {0};
  enum leak_verdict verdict = leak_verdict(checks, &words);
  if (verdict == VERDICT_NOT_CHECKED) return;
  buffer *text = verdict == VERDICT_LEAKS
                     ? finding_list_add_alarm(findings, "leaks", 1)
                     : finding_list_add(findings, verdict == VERDICT_CLEAN ? "no_leaks" : "leaks_unknown");
  const char *sentence = buffer_text(&words);
  buffer_format(text, "%c%s.", toupper((unsigned char)sentence[0]), sentence + 1);
  if (verdict == VERDICT_LEAKS) finding_list_point_to(findings, "-r leaks");
}

static bool names_a_site(const struct table *sites) {
  for (size_t row = 0; row < table_rows(sites); row++)
    if (memory_row(sites, row)->site.type == CELL_TEXT) return true;
  return false;
}

void compose_memory(const struct composer *composer) {
  struct answer *answers = composer->answers;
  finding_list *findings = composer->findings;
  const struct table *pools = &answers[MEMORY_POOLS].table;
  struct table *sites = &answers[MEMORY_SITES].table;
  answers[MEMORY_CHART].hidden = answers[LEAK_CHECK].hidden = true;
  answers[MEMORY_SITES].hidden |= !names_a_site(sites);
  // Sites are not worked out for a trace with device work, and then the finding stands without a table.
  answers[MEMORY_POOLS].hidden |= !table_rows(sites);
  for (size_t row = 0; row < table_rows(sites); row++)
    sites->quiet.items[row] = !memory_row(sites, row)->at_pool_peak_bytes.integer;
  sites->when_empty = "it held nothing";
  size_t count = 0, limit = has_several_inputs(pools) ? 1 : POOLS_SHOWN;
  while (count < MIN(table_rows(pools), limit) && memory_row(pools, count)->peak_bytes.integer) count++;
  if (count) {
    add_peaks(pools, count, findings);
    add_chart(pools, count, &answers[MEMORY_CHART].table, &ARRAY_LAST(*findings).picture);
    if (answers[MEMORY_POOLS].hidden) finding_list_point_to(findings, "-r memory");
    add_holder(composer, pools, sites);
    add_doubt(sites, findings);
  }
  add_verdict(&answers[LEAK_CHECK].table, findings);
}
