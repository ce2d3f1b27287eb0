#include "write/html/answers.h"

#include "read/names/vendors.h"
#include "wire/json_write.h"
#include "write/html/values.h"
#include "write/tables/labels.h"
#include "write/tables/tables.h"

enum { LABEL_WIDTH = 100, ESCAPE_GROWTH = 5 };

void page_fold(answer_list *answers, const struct timeline *timeline, unsigned threads) {
  ARRAY_EACH (trace, timeline->traces) {
    // Folding adds notes and changes nothing else, so the copy shares all but those.
    struct trace copy = *trace;
    copy.notes = (note_list){0};
    notes_merge(&copy.notes, &trace->notes);
    answer_list later = {0};
    answers_request_same(&later, answers);
    answers_fold(&later, &copy, threads);
    answers_merge(answers, &later);
    notes_free(&copy.notes);
  }
}

void page_finish(answer_list *answers, const struct timeline *timeline) {
  AUTO(notes_free) note_list notes = {0};
  notes_merge(&notes, &timeline->notes);
  answers_finish(answers, &notes);
}

size_t page_size_of(struct span json) {
  size_t size = json.size;
  for (size_t i = 0; i < json.size; i++) size += json.data[i] == '<' ? ESCAPE_GROWTH : 0;
  return size;
}

static void put_text_cell(buffer *json, struct span text, bool is_event, struct labels *labels) {
  AUTO_BUFFER label = {0};
  if (is_event) buffer_add(&label, event_in_plain_words(text));
  if (labels->width) labels_add(labels, &label, text);
  bool shortened = label.count && !span_equal(buffer_span(&label), text);
  if (shortened) {
    buffer_add_char(json, '[');
    json_put_string(json, buffer_span(&label));
    buffer_add_char(json, ',');
  }
  page_put_text(json, text, PAGE_TEXT_LIMIT);
  if (shortened) buffer_add_char(json, ']');
}

// A double would round a larger integer, so that goes as its digits.
static void put_integer_cell(buffer *json, int64_t value) {
  const int64_t exact = INT64_C(1) << 53;
  bool quoted = value >= exact || value <= -exact;
  if (quoted) buffer_add_text(json, "{\"digits\":\"");
  buffer_add_int(json, value);
  if (quoted) buffer_add_text(json, "\"}");
}

static void put_row(buffer *json, const struct table *table, size_t row, struct labels *labels) {
  json_put_open(json, NULL, '[');
  for (size_t column = 0; column < table->columns.count; column++) {
    struct cell cell = table_row(table, row)[column];
    if (column) buffer_add_char(json, ',');
    switch (cell.type) {
    case CELL_NULL: buffer_add_text(json, "null"); break;
    case CELL_TEXT:
      put_text_cell(json, cell.text, table->columns.items[column].is_event, &labels[column]);
      break;
    case CELL_INTEGER: put_integer_cell(json, cell.integer); break;
    case CELL_REAL: json_put_double(json, cell.real); break;
    }
  }
  buffer_add_char(json, ']');
}

static void put_columns(buffer *json, const struct table *table, bool several_inputs) {
  static const char *const kinds[] = {
      [COLUMN_TEXT] = "text",           [COLUMN_NAME] = "name",          [COLUMN_PATH] = "path",
      [COLUMN_SECTION] = "section",     [COLUMN_NUMBER] = "number",      [COLUMN_COUNT] = "count",
      [COLUMN_TIME] = "time",           [COLUMN_BYTES] = "bytes",        [COLUMN_SHARE] = "share",
      [COLUMN_FLOP_RATE] = "flop-rate", [COLUMN_BYTE_RATE] = "byte-rate"};
  json_put_open(json, "columns", '[');
  ARRAY_EACH (column, table->columns) {
    json_put_open(json, NULL, '{');
    json_put_text_member(json, "name", span_of(column->name));
    json_put_text_member(json, "kind", span_of(kinds[column->kind]));
    const char *heading = column->kind == COLUMN_SECTION ? column->name : column->heading;
    if (heading && (several_inputs || strcmp(column->name, "input") != 0))
      json_put_text_member(json, "heading", span_of(heading));
    if (column->is_depth) json_put_bool_member(json, "isDepth", true);
    buffer_add_char(json, '}');
  }
  buffer_add_char(json, ']');
}

// One for each column. Those with no width do not shorten.
static struct labels *learn_labels(const struct table *table, const u32_array *rows) {
  ARRAY(struct labels) labels = {0};
  for (size_t column = 0; column < table->columns.count; column++) {
    enum column_kind kind = table->columns.items[column].kind;
    ARRAY_PUSH(labels, (struct labels){kind, kind == COLUMN_NAME || kind == COLUMN_PATH ? LABEL_WIDTH : 0});
    ARRAY_EACH (row, *rows) {
      struct cell cell = table_row(table, *row)[column];
      if (ARRAY_LAST(labels).width && cell.type == CELL_TEXT) labels_learn(&ARRAY_LAST(labels), cell.text);
    }
  }
  return labels.items;
}

// Whether the leading rows of every section fitted. If not, it has put those that did.
static bool put_rows(buffer *json, const struct table *table, struct table_limits limits) {
  AUTO_FREE u32_array rows = {0};
  size_t total = 0, kept = 0;
  for (struct table_section section = {0}; table_next_section(table, limits.rows, true, &section);) {
    total += section.shown.count + section.omitted;
    // No more than this could fit, since a row takes several bytes.
    if (rows.count < limits.bytes) ARRAY_APPEND(rows, section.shown.items, section.shown.count);
  }
  struct labels *labels = learn_labels(table, &rows);
  json_put_open(json, "rows", '[');
  for (size_t size = 0; kept < rows.count; kept++) {
    size_t before = json->count;
    put_row(json, table, rows.items[kept], labels);
    size += page_size_of(span_after(buffer_span(json), before));
    if (size <= limits.bytes) continue;
    json->count = before;
    break;
  }
  buffer_add_char(json, ']');
  json_put_int_member(json, "omitted", (int64_t)(total - kept));
  bool fitted = kept == rows.count;
  for (size_t column = 0; column < table->columns.count; column++) labels_free(&labels[column]);
  free(labels);
  return fitted;
}

void page_put_table(buffer *json, const struct answer *answer, struct table_limits limits,
                    bool several_inputs) {
  const struct report *report = answer->report;
  json_put_open(json, NULL, '{');
  json_put_text_member(json, "report", span_of(report->name));
  json_put_text_member(json, "key", span_of(report->keys[answer->key] ? report->keys[answer->key] : ""));
  json_put_text_member(json, "title", span_of(report->title));
  json_put_text_member(json, "description", span_of(report->description ? report->description : ""));
  json_put_text_member(json, "remark", span_of(answer->table.remark));
  put_columns(json, &answer->table, several_inputs);
  // With fewer rows of each section, the first cannot crowd out the rest.
  for (size_t before = json->count; !put_rows(json, &answer->table, limits) && limits.rows > 1;) {
    json->count = before;
    limits.rows = limits.rows * 2 / 3;
  }
  buffer_add_char(json, '}');
}
