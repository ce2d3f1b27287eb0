// What the summary says about slices, where no device worked.
#include "report/summary/composer.h"

struct own_time {
  int64_t self, count;
};

// For each row of `slices`, what is left without the helper threads. The caller frees it.
static struct own_time *without_helpers(const struct table *slices, const struct table *helpers) {
  struct own_time *own = NEW(struct own_time, table_rows(slices));
  AUTO(strings_free) struct strings names = {0};
  AUTO_FREE u32_array rows = {0}; // by name
  for (uint32_t row = 0; row < table_rows(helpers); row++) {
    string_id name = strings_add(&names, slices_row(helpers, row)->name.text);
    ARRAY_EXTEND(rows, (size_t)name + 1, 0xFF);
    rows.items[name] = MIN(rows.items[name], row);
  }
  for (size_t row = 0; row < table_rows(slices); row++) {
    own[row] =
        (struct own_time){slices_row(slices, row)->self_ns.integer, slices_row(slices, row)->count.integer};
    string_id name = strings_find(&names, slices_row(slices, row)->name.text);
    if (!name || cell_compare(slices_row(slices, row)->class, slices_row(helpers, rows.items[name])->class))
      continue;
    own[row].self =
        saturating_subtract(own[row].self, slices_row(helpers, rows.items[name])->self_ns.integer);
    own[row].count =
        saturating_subtract(own[row].count, slices_row(helpers, rows.items[name])->count.integer);
  }
  return own;
}

static bool is_step(const struct table *slices, size_t row) {
  return span_is(slices_row(slices, row)->class.text, class_name(CLASS_STEP));
}

// Each step has a name of its own, so no one row shows this.
static void add_time_outside_slices(const struct composer *composer, const struct table *slices) {
  const double worth_telling = 0.25;
  int64_t self = 0, total = 0;
  for (size_t row = 0; row < table_rows(slices); row++) {
    if (!is_step(slices, row)) continue;
    self = saturating_add(self, MAX(slices_row(slices, row)->self_ns.integer, 0));
    total = saturating_add(total, slices_row(slices, row)->total_ns.integer);
  }
  if (self < MATERIAL || ratio(self, total) < worth_telling) return;
  buffer_format(finding_list_add(composer->findings, "outside_slices"),
                "Steps spend %s of their time in no other slice of their thread: %s of %s. That is code "
                "which is not traced, or waiting.",
                format_share(ratio(self, total)).text, format_duration(self).text,
                format_duration(total).text);
}

static bool may_lead(const struct table *slices, size_t row, bool with_steps) {
  return !slices->quiet.items[row] && (with_steps || !is_step(slices, row));
}

static size_t first_that_may_lead(const struct table *slices, bool with_steps) {
  size_t row = 0;
  while (row < table_rows(slices) && !may_lead(slices, row, with_steps)) row++;
  return row;
}

// A step leads only where there is nothing else.
static void add_leader(const struct composer *composer, const struct table *slices) {
  bool with_steps = first_that_may_lead(slices, false) == table_rows(slices);
  size_t first = first_that_may_lead(slices, with_steps), row = first;
  if (first == table_rows(slices)) return;
  AUTO_FREE struct own_time *own = without_helpers(slices, table_of(composer, HELPER_SLICES));
  for (size_t other = first; other < table_rows(slices); other++)
    if (may_lead(slices, other, with_steps) && own[other].self > own[row].self) row = other;
  if (own[row].self <= 0)
    own[row = first] = (struct own_time){slices_row(slices, first)->self_ns.integer,
                                         slices_row(slices, first)->count.integer};
  if (!own[row].self || slices_row(slices, row)->name.type == CELL_NULL) return;
  buffer *text = finding_list_add(composer->findings, "longest_slice");
  bool passes_steps = first_that_may_lead(slices, true) < first;
  if (own[row].self != slices_row(slices, first)->self_ns.integer)
    buffer_add_text(text, passes_steps ? "Steps and helper threads aside, " : "Helper threads aside, ");
  else if (passes_steps)
    buffer_add_text(text, "Steps aside, ");
  composer->shorten(text, slices_row(slices, row)->name.text);
  buffer_format(text, " has the most self time: %s in %s slice%s", format_duration(own[row].self).text,
                format_count(own[row].count).text, plural(own[row].count));
  bool overlaps = own[row].self > COLUMN_SUM(info, table_of(composer, INFO), span_ns);
  buffer_add_text(text, overlaps ? " that overlap in time." : ".");
}

void compose_slices(const struct composer *composer) {
  // In a trace of a whole machine, the longest slices are other programs' waits, and frames.
  if (table_rows(table_of(composer, THREADS)) || table_rows(table_of(composer, FRAMES))) return;
  add_time_outside_slices(composer, table_of(composer, SLICES));
  add_leader(composer, table_of(composer, SLICES));
}
