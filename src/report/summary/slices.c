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

void compose_slices(const struct composer *composer) {
  const struct table *slices = table_of(composer, SLICES);
  size_t first = 0;
  while (first < table_rows(slices) && slices->quiet.items[first]) first++;
  // In a trace of a whole machine, the longest slices are other programs' waits.
  if (first == table_rows(slices) || table_rows(table_of(composer, THREADS))) return;
  AUTO_FREE struct own_time *own = without_helpers(slices, table_of(composer, HELPER_SLICES));
  size_t row = first;
  for (size_t other = first; other < table_rows(slices); other++)
    if (!slices->quiet.items[other] && own[other].self > own[row].self) row = other;
  if (own[row].self <= 0)
    own[row = first] = (struct own_time){slices_row(slices, first)->self_ns.integer,
                                         slices_row(slices, first)->count.integer};
  if (!own[row].self || slices_row(slices, row)->name.type == CELL_NULL) return;
  buffer *text = finding_list_add(composer->findings, "longest_slice");
  if (own[row].self != slices_row(slices, first)->self_ns.integer)
    buffer_add_text(text, "Helper threads aside, ");
  composer->shorten(text, slices_row(slices, row)->name.text);
  buffer_format(text, " has the most self time: %s in %s slice%s", format_duration(own[row].self).text,
                format_count(own[row].count).text, plural(own[row].count));
  bool overlaps = own[row].self > COLUMN_SUM(info, table_of(composer, INFO), span_ns);
  buffer_add_text(text, overlaps ? " that overlap in time." : ".");
}
