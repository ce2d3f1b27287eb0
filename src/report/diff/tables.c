// A comparison's tables: exact for programs, or readable for people.
#include <stdio.h>

#include "read/names/vendors.h"
#include "report/diff/comparison.h"

struct readable diff_amount(double amount, enum diff_unit unit) {
  int64_t whole = saturating_round(amount);
  return unit == UNIT_NS      ? format_duration(whole)
         : unit == UNIT_BYTES ? format_bytes(whole)
                              : format_count(whole);
}

static struct readable with_prefix(const char *prefix, struct readable figure) {
  struct readable result;
  snprintf(result.text, sizeof result.text, "%s%.36s", prefix, figure.text);
  return result;
}

static const char *sign_of(double change) { return change > 0 ? "+" : change < 0 ? "-" : ""; }

struct readable diff_change(double change, enum diff_unit unit) {
  return with_prefix(sign_of(change), diff_amount(fabs(change), unit));
}

struct readable diff_percent(const struct contrast_row *row) {
  double change = row_change(row), before = row->sides[BEFORE].mean;
  if (before <= 0) return change > 0 ? (struct readable){"new"} : format_share(0);
  return with_prefix(sign_of(change), format_share(fabs(change) / before));
}

static void add_qualifiers(buffer *out, const struct contrast *contrast,
                           const struct contrast_section *section) {
  struct span group = strings_span(&contrast->strings, section->group);
  if (group.size)
    buffer_format(out, " (%.*s)",
                  SPAN_FORMAT(contrast->subject->sampled ? event_in_plain_words(group) : group));
  if (section->basis == OUTSIDE_REPEATS) buffer_add_text(out, " outside steps");
  if (section->basis == PER_REPEAT && contrast->subject->report != &diff_steps_report)
    buffer_format(out, " per %s", contrast->subject->repeat);
}

void diff_add_label(buffer *out, const struct contrast *contrast, const struct contrast_section *section) {
  buffer_add_text(out, contrast->subject->report->title);
  add_qualifiers(out, contrast, section);
}

static bool counts_differ(const struct contrast_row *row) {
  return fabs(row->sides[AFTER].count - row->sides[BEFORE].count) > row->sides[BEFORE].count * 1e-9;
}

static bool is_same(const struct contrast_row *row) {
  return row->present[BEFORE] == row->present[AFTER] && row_change(row) == 0 && !counts_differ(row);
}

static const char *status_of(const struct contrast_row *row) {
  return is_same(row)            ? "same"
         : !row->present[BEFORE] ? "added"
         : !row->present[AFTER]  ? "removed"
                                 : "changed";
}

const char *diff_verdict(const struct contrast_row *row) {
  const char *status = status_of(row);
  if (strcmp(status, "changed") != 0) return status;
  return row_change(row) == 0 ? "count changed" : row_is_noise(row) ? "within noise" : status;
}

static struct cell word(const char *text) { return cell_text(span_of(text)); }

static struct cell kept(struct diff *diff, const char *text) {
  return cell_text(strings_span(&diff->texts, strings_add_text(&diff->texts, text)));
}

static struct cell text_cell(const struct contrast *contrast, string_id text) {
  return cell_text(strings_span(&contrast->strings, text));
}

static struct cell whole_if(bool known, double value) {
  return cell_int(known ? saturating_round(value) : UNKNOWN);
}

// Without the last digits, which depend on the order of adding.
static struct cell real_if(bool known, double value) {
  return known ? cell_real(round(value * 1e9) / 1e9) : cell_int(UNKNOWN);
}

struct exact_row {
  struct cell report, group, basis, name, detail, unit, before, after, change, change_share, noise,
      within_noise, before_count, after_count, status;
};

struct readable_row {
  struct cell section, before, after, change, percent, noise, count, status, detail, name;
};

static void set_exact_columns(struct table *table) {
  typedef struct exact_row output_row;
  TABLE_SET_COLUMNS(
      table, COLUMN(report, COLUMN_TEXT), COLUMN(group, COLUMN_SECTION), COLUMN(basis, COLUMN_SECTION),
      COLUMN(name, COLUMN_NAME), COLUMN(detail, COLUMN_TEXT), COLUMN(unit, COLUMN_TEXT),
      COLUMN(before, COLUMN_COUNT), COLUMN(after, COLUMN_COUNT), COLUMN(change, COLUMN_COUNT),
      COLUMN(change_share, COLUMN_SHARE), COLUMN(noise, COLUMN_COUNT), COLUMN(within_noise, COLUMN_NUMBER),
      COLUMN(before_count, COLUMN_COUNT), COLUMN(after_count, COLUMN_COUNT), COLUMN(status, COLUMN_TEXT));
}

static void add_exact_row(struct table *table, const struct contrast *contrast,
                          const struct contrast_section *section, const struct contrast_row *row) {
  typedef struct exact_row output_row;
  static const char *const units[] = {"ns", "bytes", "cycles", "events"};
  const char *bases[] = {"run", contrast->subject->repeat, "outside_steps"};
  const struct estimate *before = &row->sides[BEFORE], *after = &row->sides[AFTER];
  bool comparable = section_is_comparable(section), has_noise = !isnan(row->noise);
  TABLE_ADD_ROW(
      table, .report = word(contrast->subject->name), .group = text_cell(contrast, section->group),
      .basis = word(bases[section->basis]), .name = text_cell(contrast, row->name),
      .detail = text_cell(contrast, row->detail), .unit = word(units[section->unit]),
      .before = whole_if(section->runs[BEFORE], before->mean),
      .after = whole_if(section->runs[AFTER], after->mean), .change = whole_if(comparable, row_change(row)),
      .change_share =
          real_if(comparable && before->mean > 0, before->mean > 0 ? row_change(row) / before->mean : 0),
      .noise = whole_if(has_noise, row->noise), .within_noise = whole_if(has_noise, row_is_noise(row)),
      .before_count = real_if(section->runs[BEFORE], before->count),
      .after_count = real_if(section->runs[AFTER], after->count), .status = word(status_of(row)));
}

static void set_readable_columns(struct table *table, const char *name, const char *count,
                                 const char *detail) {
  typedef struct readable_row output_row;
  TABLE_SET_COLUMNS(table, COLUMN(section, name ? COLUMN_SECTION : COLUMN_TEXT),
                    COLUMN(before, COLUMN_COUNT, "before"), COLUMN(after, COLUMN_COUNT, "after"),
                    COLUMN(change, COLUMN_COUNT, "change"), COLUMN(percent, COLUMN_SHARE, "percent"),
                    COLUMN(noise, COLUMN_COUNT, "noise"), COLUMN(count, COLUMN_COUNT, count),
                    COLUMN(status, COLUMN_TEXT, "status"), COLUMN(detail, COLUMN_TEXT, detail),
                    COLUMN(name, name ? COLUMN_NAME : COLUMN_TEXT, name ? name : "total"));
}

static void add_count(buffer *out, double count) {
  if (count >= 100 || fabs(count - round(count)) < 1e-6)
    buffer_add_text(out, format_count(saturating_round(count)).text);
  else
    buffer_format(out, "%.3g", count);
}

static void add_readable_row(struct diff *diff, struct table *table, const struct contrast *contrast,
                             const struct contrast_section *section, const struct contrast_row *row) {
  typedef struct readable_row output_row;
  AUTO_BUFFER counts = {0}, label = {0};
  add_count(&counts, row->sides[BEFORE].count);
  if (counts_differ(row)) {
    buffer_add_text(&counts, " → ");
    add_count(&counts, row->sides[AFTER].count);
  }
  bool is_total = row == &section->total, comparable = section_is_comparable(section);
  if (is_total) diff_add_label(&label, contrast, section);
  const char *group = strings_text(&contrast->strings, section->group), *status = diff_verdict(row);
  if (!is_total) buffer_add_text(&label, group);
  if (!is_total && section->basis == PER_REPEAT)
    buffer_format(&label, "%sper %s", *group ? ", " : "", contrast->subject->repeat);
  if (!label.count) buffer_add_text(&label, "whole run");
  struct cell title = kept(diff, buffer_text(&label));
  enum diff_unit unit = section->unit;
  TABLE_ADD_ROW(
      table, .section = title,
      .before = kept(diff, row->present[BEFORE] ? diff_amount(row->sides[BEFORE].mean, unit).text : ""),
      .after = kept(diff, row->present[AFTER] ? diff_amount(row->sides[AFTER].mean, unit).text : ""),
      .change = kept(diff, comparable ? diff_change(row_change(row), unit).text : ""),
      .percent = kept(diff, comparable ? diff_percent(row).text : ""),
      .noise = kept(diff, isnan(row->noise) ? "" : with_prefix("±", diff_amount(row->noise, unit)).text),
      .count = kept(diff, buffer_text(&counts)), .status = word(comparable ? status : "not compared"),
      .detail = text_cell(contrast, row->detail), .name = is_total ? title : text_cell(contrast, row->name));
}

static void add_row(struct diff *diff, const struct contrast *contrast,
                    const struct contrast_section *section, const struct contrast_row *row) {
  struct table *table = &ARRAY_LAST(diff->tables).table;
  if (diff->options.readable)
    add_readable_row(diff, table, contrast, section, row);
  else
    add_exact_row(table, contrast, section, row);
}

static void begin_table(struct diff *diff, const struct contrast *contrast) {
  struct diff_table made = {"totals", "Totals", {.when_empty = "nothing to compare"}};
  if (contrast) {
    const struct report *report = contrast->subject->report;
    made.name = contrast->subject->name;
    made.title = report_title(report, contrast->key, &diff->texts);
    made.table.when_empty = "no change";
  }
  if (!diff->options.readable)
    set_exact_columns(&made.table);
  else if (contrast)
    set_readable_columns(&made.table, contrast_key_name(contrast), contrast->subject->count,
                         contrast->subject->detail);
  else
    set_readable_columns(&made.table, NULL, NULL, NULL);
  ARRAY_PUSH(diff->tables, made);
}

void diff_make_tables(struct diff *diff) {
  bool readable = diff->options.readable;
  begin_table(diff, NULL);
  ARRAY_EACH (contrast, diff->contrasts)
    ARRAY_EACH (section, contrast->sections)
      if (!section_is_empty(section)) add_row(diff, contrast, section, &section->total);
  ARRAY_EACH (contrast, diff->contrasts) {
    bool counts = false;
    ARRAY_EACH (section, contrast->sections) counts |= section_counts(section);
    if (readable && (!counts || contrast_is_only_totals(contrast))) continue;
    begin_table(diff, contrast);
    ARRAY_EACH (row, contrast->rows) {
      const struct contrast_section *section = &contrast->sections.items[row->section];
      if (!readable || (section_counts(section) && !is_same(row))) add_row(diff, contrast, section, row);
    }
  }
}
