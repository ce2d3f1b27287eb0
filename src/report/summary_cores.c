// What the summary says about a device whose tracks are cores, and about its rounds.
#include "base/units.h"
#include "report/summary_parts.h"

static int64_t number(const struct table *table, size_t row, const char *column) {
  return table_cell(table, row, column).integer;
}

static const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

bool has_only_cores(const struct table *devices) {
  for (size_t row = 0; row < table_rows(devices); row++)
    if (table_cell(devices, row, "unit").type == CELL_NULL) return false;
  return table_rows(devices);
}

static bool begins_device(const struct table *devices, size_t row) {
  return !row || cell_compare(table_cell(devices, row, "input"), table_cell(devices, row - 1, "input")) ||
         cell_compare(table_cell(devices, row, "device"), table_cell(devices, row - 1, "device"));
}

// Returns the number of devices.
static int64_t add_end_to_end(const struct table *devices, name_shortener *shorten, buffer *lines) {
  int64_t count = 0, span = 0;
  for (size_t row = 0; row < table_rows(devices); row++) {
    if (!begins_device(devices, row)) continue;
    count++;
    span = saturating_add(span, number(devices, row, "span_ns"));
  }
  if (count == 1)
    shorten(lines, table_cell(devices, 0, "device").text);
  else
    buffer_format(lines, "On average, each of %s devices", format_count(count).text);
  buffer_format(lines, " took %s end to end.\n", format_duration(span / MAX(count, 1)).text);
  return count;
}

static int64_t waiting(const struct table *gaps, struct span unit, const char *cause) {
  int64_t total = 0;
  for (size_t row = 0; row < table_rows(gaps); row++)
    if (span_equal(table_cell(gaps, row, "name").text, unit) &&
        span_is(table_cell(gaps, row, "cause").text, cause))
      total = saturating_add(total, number(gaps, row, "total_ns"));
  return total;
}

// Shares are of all the time that the cores of this kind had.
static void add_unit(const struct answer *answers, struct span unit, buffer *lines) {
  const struct table *devices = &answers[DEVICES].table;
  int64_t cores = 0;
  double busy = 0, available = 0;
  for (size_t row = 0; row < table_rows(devices); row++) {
    if (!span_equal(table_cell(devices, row, "unit").text, unit)) continue;
    cores += number(devices, row, "units");
    busy += (double)number(devices, row, "unit_busy_ns");
    available += (double)number(devices, row, "units") * (double)number(devices, row, "span_ns");
  }
  if (available <= 0) return;
  buffer_format(lines, "%s %.*s core%s %s busy", format_count(cores).text, SPAN_FORMAT(unit),
                cores == 1 ? " was" : "s were", format_share(busy / available).text);
  int64_t dependency = waiting(&answers[GAPS_UNITS].table, unit, "dependency"),
          scheduler = waiting(&answers[GAPS_UNITS].table, unit, "scheduler");
  if (dependency || scheduler)
    buffer_format(lines, "; between tasks, %s went on dependencies and %s on the scheduler",
                  format_share((double)dependency / available).text,
                  format_share((double)scheduler / available).text);
  buffer_add_text(lines, ".\n");
}

static void add_units(const struct answer *answers, buffer *lines) {
  const struct table *devices = &answers[DEVICES].table;
  struct strings seen = {0};
  for (size_t row = 0; row < table_rows(devices); row++) {
    struct span unit = table_cell(devices, row, "unit").text;
    size_t before = strings_count(&seen);
    strings_add(&seen, unit);
    if (strings_count(&seen) > before) add_unit(answers, unit, lines);
  }
  strings_free(&seen);
}

static void add_heaviest(const struct table *kernels, int64_t devices, name_shortener *shorten,
                         buffer *lines) {
  if (table_cell(kernels, 0, "share").type == CELL_NULL || table_cell(kernels, 0, "name").type == CELL_NULL)
    return;
  int64_t count = number(kernels, 0, "count"), cores = number(kernels, 0, "cores"),
          waves = number(kernels, 0, "waves");
  shorten(lines, table_cell(kernels, 0, "name").text);
  buffer_format(lines, " leads with %s of the work: %s task%s of about %s",
                format_share(table_cell(kernels, 0, "share").real).text, format_count(count).text,
                plural(count), format_duration(number(kernels, 0, "total_ns") / count).text);
  if (devices == 1 && cores)
    buffer_format(lines, " on %s core%s, in %s wave%s", format_count(cores).text, plural(cores),
                  format_count(waves).text, plural(waves));
  buffer_add_text(lines, ".\n");
}

static void add_step_gaps(const struct table *steps, buffer *lines) {
  int64_t count = 0, longest = 0;
  for (size_t row = 0; row < table_rows(steps); row++) {
    count += number(steps, row, "gap_ns") > 0;
    longest = MAX(longest, number(steps, row, "gap_ns"));
  }
  if (count)
    buffer_format(lines, "Between steps, all cores stood idle for %s in %s gap%s, the longest %s.\n",
                  format_duration(column_sum(steps, "gap_ns")).text, format_count(count).text, plural(count),
                  format_duration(longest).text);
}

void compose_cores(struct answer *answers, name_shortener *shorten, buffer *lines) {
  answers[WORK_OPS].hidden = answers[WORK_CATEGORIES].hidden = true;
  int64_t devices = add_end_to_end(&answers[DEVICES].table, shorten, lines);
  add_units(answers, lines);
  add_heaviest(&answers[WORK_KERNELS].table, devices, shorten, lines);
  add_step_gaps(&answers[STEPS].table, lines);
}

void compose_rounds(const struct table *rounds, buffer *lines) {
  int64_t count = 0, setup = 0, teardown = 0, work = 0;
  for (size_t row = 0; row < table_rows(rounds); row++) {
    if (table_cell(rounds, row, "overhead_ns").type == CELL_NULL) continue;
    count++;
    setup = saturating_add(setup, number(rounds, row, "setup_ns"));
    teardown = saturating_add(teardown, number(rounds, row, "teardown_ns"));
    work = saturating_add(work, number(rounds, row, "work_ns"));
  }
  if (!count) return;
  buffer_format(lines, "Launch overhead averages %s over %s round%s: %s before and %s after %s of work.\n",
                format_duration(saturating_add(setup, teardown) / count).text, format_count(count).text,
                plural(count), format_duration(setup / count).text, format_duration(teardown / count).text,
                format_duration(work / count).text);
}
