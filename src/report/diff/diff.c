#include "report/diff/parts.h"

const struct diff_subject diff_subjects[] = {
    {"steps", "the length of a step", &diff_steps_report, "step"},
    {"work", "the time of device work", &diff_work_report, "step", "count"},
    {"slices", "the self time under each name", &diff_slices_report, "step", "count"},
    {"hot", "where the samples fell", &diff_hot_report, NULL, "samples", "module", .sampled = true},
    {"memory", "each pool's peak", &diff_memory_report, NULL, "allocations", .lacking_is_zero = true},
    {"cycles", "a neural accelerator's cycles", &diff_cycles_report, "dispatch", NULL, "operators"},
};
const size_t diff_subject_count = COUNT_OF(diff_subjects);

static bool shows(const struct diff *diff, const struct report *report) {
  ARRAY_EACH (contrast, diff->contrasts)
    ARRAY_EACH (section, contrast->sections)
      if (contrast->subject->report == report && section_counts(section)) return true;
  return false;
}

static bool fits(const struct diff *diff, const struct contrast *contrast) {
  const struct report *report = contrast->subject->report;
  if (report == &diff_steps_report && (diff->options.narrowed || diff->options.whole_runs)) return false;
  if (report == &diff_steps_report && contrast->sections.count &&
      !section_is_comparable(contrast->sections.items))
    return false;
  // A host that drives a device mostly waits for it, which the length of a step already tells.
  if (report == &diff_slices_report && shows(diff, &diff_work_report)) return false;
  return contrast->rows.count;
}

struct diff diff_compare(const answer_list *before, const answer_list *after, struct diff_options options) {
  struct diff diff = {options};
  for (size_t i = 0; i < before->count; i++) {
    const struct answer *answer = &before->items[i];
    for (const struct diff_subject *subject = diff_subjects; subject < diff_subjects + diff_subject_count;
         subject++) {
      if (subject->report != answer->report) continue;
      struct contrast contrast = {subject, answer->key, {&answer->partial, &after->items[i].partial}};
      contrast_make(&contrast, options.whole_runs);
      if (!options.picks || fits(&diff, &contrast))
        ARRAY_PUSH(diff.contrasts, contrast);
      else
        contrast_free(&contrast);
    }
  }
  if (options.gated) diff_judge(&diff);
  diff_compose(&diff);
  diff_make_tables(&diff);
  return diff;
}

void diff_free(struct diff *diff) {
  ARRAY_EACH (contrast, diff->contrasts) contrast_free(contrast);
  ARRAY_FREE(diff->contrasts);
  ARRAY_EACH (table, diff->tables) table_free(&table->table);
  ARRAY_FREE(diff->tables);
  buffer_free(&diff->lines);
  buffer_free(&diff->verdict);
  strings_free(&diff->texts);
}
