// The sections `reports`, with every report by every key, and `notes`.
#include "report/rows.h"
#include "wire/json_write.h"
#include "write/html/answers.h"

enum { ROW_LIMIT = 2000, REPORTS_BYTES = 900 << 10, NOTES_BYTES = 100 << 10 };

// A key that the input knows nothing of gives rows with no names.
static bool has_something(const struct answer *answer) {
  const struct table *table = &answer->table;
  bool has_names = false;
  for (size_t column = 0; answer->key && column < table->columns.count; column++) {
    if (table->columns.items[column].kind != COLUMN_NAME || !table->columns.items[column].heading) continue;
    has_names = true;
    for (size_t row = 0; row < table_rows(table); row++)
      if (table_row(table, row)[column].type != CELL_NULL) return true;
  }
  return table_rows(table) && !has_names;
}

static bool put_reports(buffer *json, const struct page_content *content) {
  AUTO(answers_free) answer_list answers = {0};
  for (size_t i = 0; i < report_count; i++)
    for (size_t key = 0; reports[i] != &notes_report && !reports[i]->stored_as && key < REPORT_KEY_LIMIT;
         key++)
      if (!key || reports[i]->keys[key]) answers_request(&answers, reports[i], key);
  page_fold(&answers, content->timeline, content->options->threads);
  page_finish(&answers, content->timeline);
  size_t waiting = 0, room = REPORTS_BYTES;
  ARRAY_EACH (answer, answers) {
    answer->hidden = !has_something(answer);
    waiting += !answer->hidden;
  }
  buffer_add_char(json, '[');
  ARRAY_EACH (answer, answers) {
    if (answer->hidden || !waiting) continue;
    // Most tables are short, so each may take twice its share of what is left.
    struct table_limits limits = {ROW_LIMIT, MAX(room * 2 / (waiting + 1), 1)};
    waiting--;
    size_t before = json->count;
    page_put_table(json, answer, limits, content->timeline->traces.count > 1);
    room -= MIN(room, page_size_of(span_after(buffer_span(json), before)));
  }
  buffer_add_char(json, ']');
  return true;
}

static int64_t count_warnings(const struct table *notes) {
  int64_t count = 0;
  for (size_t row = 0; row < table_rows(notes); row++)
    count += span_is(notes_row(notes, row)->severity.text, severity_name(SEVERITY_WARNING));
  return count;
}

static bool put_notes(buffer *json, const struct page_content *content) {
  AUTO(answers_free) answer_list answers = {0};
  answers_request(&answers, &notes_report, 0);
  answers_request_note_sources(&answers);
  page_fold(&answers, content->timeline, content->options->threads);
  struct answer *notes = answers.items;
  if (content->options->notes) notes_report.fold_notes(&notes->partial, SPAN(""), content->options->notes);
  page_finish(&answers, content->timeline);
  bool any = table_rows(&notes->table);
  if (any) {
    buffer_add_char(json, '{');
    json_put_int_member(json, "warnings", count_warnings(&notes->table));
    json_put_key(json, "table");
    page_put_table(json, notes, (struct table_limits){ROW_LIMIT, NOTES_BYTES},
                   content->timeline->traces.count > 1);
    buffer_add_char(json, '}');
  }
  return any;
}

const struct page_section reports_section = {"reports", put_reports};
const struct page_section notes_section = {"notes", put_notes};
