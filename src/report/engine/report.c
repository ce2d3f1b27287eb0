#include "report/engine/report.h"

#include "base/threads.h"

uint32_t report_key(const struct report *report, const char *key) {
  for (uint32_t i = 0; key && i < REPORT_KEY_LIMIT && report->keys[i]; i++)
    if (strcmp(report->keys[i], key) == 0) return i;
  return NONE;
}

const char *report_title(const struct report *report, size_t key, struct strings *texts) {
  if (!report->keys[key]) return report->title;
  return strings_text(texts, strings_format(texts, "%s by %s", report->title, report->keys[key]));
}

void answers_request(answer_list *answers, const struct report *report, size_t key) {
  ARRAY_EACH (answer, *answers)
    if (answer->report == report && answer->key == key) return;
  ARRAY_PUSH(*answers, (struct answer){report, key});
  partial_open(&ARRAY_LAST(*answers).partial, &report->shape);
}

void answers_request_by(answer_list *answers, const struct report *report, const char *key) {
  uint32_t index = report_key(report, key);
  answers_request(answers, report, index == NONE ? 0 : index);
}

void answers_request_for_key(answer_list *answers, const struct report *report, const char *key) {
  answers_request_by(answers, report, key);
  ARRAY_LAST(*answers).is_tentative = span_is(span_of(key), "module");
}

void answers_request_same(answer_list *answers, const answer_list *others) {
  ARRAY_EACH (other, *others) {
    answers_request(answers, other->report, other->key);
    ARRAY_LAST(*answers).applies = other->applies;
    ARRAY_LAST(*answers).is_tentative = other->is_tentative;
  }
}

unsigned answers_needs(const answer_list *answers) {
  unsigned needs = 0;
  ARRAY_EACH (answer, *answers) needs |= answer->report->needs | answer->report->key_needs[answer->key];
  return needs;
}

struct folding {
  answer_list *answers;
  const struct trace *trace;
};

// The list is gone through twice, first for the slow ones.
static void fold_one(void *context, size_t turn) {
  const struct folding *folding = context;
  size_t count = folding->answers->count;
  struct answer *answer = &folding->answers->items[turn % count];
  if (answer->report->folds_slowly != (turn < count)) return;
  if (!answer->applies || answer->applies(folding->trace))
    answer->report->fold(&answer->partial, folding->trace, answer->key);
}

static void add_notes(const answer_list *answers, struct trace *trace) {
  ARRAY_EACH (answer, *answers) {
    const struct answer *first = answers->items;
    while (first->report->add_notes != answer->report->add_notes) first++;
    if (first == answer && answer->report->add_notes) answer->report->add_notes(trace);
  }
}

void answers_fold(answer_list *answers, struct trace *trace, unsigned threads) {
  enum { THREADS_ABOVE_ROWS = 50000 };
  bool large = trace->slices.count + trace->samples.count > THREADS_ABOVE_ROWS;
  add_notes(answers, trace);
  ARRAY_EACH (answer, *answers) answer->partial.threads = threads;
  threads_for_each(large ? (unsigned)MIN(threads, answers->count) : 1, 2 * answers->count, fold_one,
                   &(struct folding){answers, trace});
}

void answers_merge(answer_list *answers, answer_list *later) {
  for (size_t i = 0; i < later->count; i++)
    partial_absorb(&answers->items[i].partial, &later->items[i].partial);
  answers_free(later);
}

void answers_finish(answer_list *answers, note_list *notes) {
  ARRAY_EACH (answer, *answers)
    if (answer->report->finish_notes) answer->report->finish_notes(&answer->partial, notes);
  ARRAY_EACH (answer, *answers)
    if (answer->report->fold_notes) answer->report->fold_notes(&answer->partial, SPAN(""), notes);
  ARRAY_EACH (answer, *answers)
    if (answer->report->finish) answer->report->finish(&answer->partial, answer->key, &answer->table);
}

void answers_apply_options(answer_list *answers, const struct report_options *options) {
  ARRAY_EACH (answer, *answers)
    if (answer->report->apply_options)
      answer->report->apply_options(&answer->partial, options, &answer->table);
}

void answers_free(answer_list *answers) {
  ARRAY_EACH (answer, *answers) {
    partial_free(&answer->partial);
    table_free(&answer->table);
  }
  ARRAY_FREE(*answers);
}
