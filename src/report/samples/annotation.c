#include "report/samples/annotation.h"

#include "base/units.h"
#include "read/names/vendors.h"
#include "report/samples/sources.h"

typedef struct {
  struct cell file, self_share, total_share, line, self_samples, self_weight, total_weight, function, source;
} output_row;

// Lines without samples are shown this near to one with them, and so are gaps of up to three times as many.
enum { CONTEXT_LINES = 4 };

struct annotator {
  const struct annotation_request *request;
  struct annotation *result;
  struct line_weights weights;
  const struct timeline *timeline;
  // Of the file in hand
  string_id file;
  struct span rest;
  uint32_t next_line; // the first of `rest`
};

static struct cell kept_text(struct annotator *annotator, struct span text) {
  struct strings *texts = &annotator->result->table.texts;
  return cell_text(strings_span(texts, strings_add(texts, text)));
}

static struct cell kept_name(struct annotator *annotator, string_id name) {
  return kept_text(annotator, strings_span(&annotator->weights.texts, name));
}

static struct cell take_source_line(struct annotator *annotator) {
  AUTO_BUFFER line = {0};
  source_take_line(&annotator->rest, &line);
  annotator->next_line++;
  return kept_text(annotator, buffer_span(&line));
}

static void add_context(struct annotator *annotator, uint64_t until) {
  while (annotator->rest.size && annotator->next_line < until) {
    struct cell line = cell_int(annotator->next_line);
    TABLE_ADD_ROW(&annotator->result->table, .file = kept_name(annotator, annotator->file), .line = line,
                  .source = take_source_line(annotator));
  }
}

static void add_sampled_line(struct annotator *annotator, const struct line_weight *line, bool is_first) {
  if (!is_first) add_context(annotator, MIN(line->line, (uint64_t)annotator->next_line + CONTEXT_LINES));
  if (is_first || line->line - annotator->next_line > 2 * CONTEXT_LINES)
    for (; annotator->rest.size && annotator->next_line + CONTEXT_LINES < line->line; annotator->next_line++)
      span_take_until(&annotator->rest, '\n');
  add_context(annotator, line->line);
  int64_t all = annotator->weights.all;
  TABLE_ADD_ROW(&annotator->result->table, .file = kept_name(annotator, line->file),
                .self_share = cell_ratio(line->self ? line->self : UNKNOWN, all),
                .total_share = cell_ratio(line->total, all),
                .line = cell_int(line->file ? line->line : UNKNOWN),
                .self_samples = cell_int(line->self_samples), .self_weight = cell_int(line->self),
                .total_weight = cell_int(line->total), .function = kept_name(annotator, line->function),
                .source = line->file ? take_source_line(annotator) : cell_text(SPAN("(code with no line)")));
}

// Returns the first line of the next file.
static const struct line_weight *add_file(struct annotator *annotator, const struct line_weight *first,
                                          const struct line_weight *end) {
  const char *path = strings_text(&annotator->weights.texts, annotator->file = first->file);
  AUTO(source_text_free) struct source_text source = {0};
  if (first->file)
    source_find(&source, annotator->timeline, path, &annotator->request->source_folders,
                &annotator->result->notes);
  annotator->rest = buffer_span(&source.text);
  annotator->next_line = 1;
  const struct line_weight *line = first;
  for (; line < end && line->file == first->file; line++) add_sampled_line(annotator, line, line == first);
  add_context(annotator, (uint64_t)annotator->next_line + CONTEXT_LINES);
  return line;
}

// Code with no line comes last.
static int compare_lines(const void *a, const void *b) {
  const struct line_weight *first = a, *second = b;
  return first->file != second->file ? COMPARE(first->file - 1, second->file - 1)
                                     : COMPARE(first->line, second->line);
}

static void add_headline(const struct line_weights *weights, buffer *text) {
  AUTO(keys_free) struct keys names = {0};
  ARRAY_EACH (function, weights->functions) keys_add(&names, *function, 0);
  double all = (double)MAX(weights->all, 1);
  buffer_add(text, strings_span(&weights->texts, weights->functions.items[0]));
  if (names.list.count > 1) buffer_format(text, " and %zu more", names.list.count - 1);
  buffer_format(text, ": %s of %.*s, and %s with callees\n", format_share((double)weights->self / all).text,
                SPAN_FORMAT(event_in_plain_words(strings_span(&weights->texts, weights->event))),
                format_share((double)weights->total / all).text);
}

static bool add_files(struct annotator *annotator, struct error *error) {
  struct line_weights *weights = &annotator->weights;
  ARRAY_SORT(weights->lines, compare_lines);
  if (!weights->lines.items->file) {
    error_set(error, "%s has no source lines", strings_text(&weights->texts, weights->functions.items[0]));
    return FAIL_FIX(error, "build it with -g and record again, or install its debug symbols");
  }
  add_headline(weights, &annotator->result->headline);
  TABLE_SET_COLUMNS(&annotator->result->table, COLUMN(file, COLUMN_SECTION, "file"),
                    COLUMN(self_share, COLUMN_SHARE, "self", .is_verbatim = true),
                    COLUMN(total_share, COLUMN_SHARE, "total", .is_verbatim = true),
                    COLUMN(line, COLUMN_NUMBER, "line"), COLUMN(self_samples, COLUMN_COUNT),
                    COLUMN(self_weight, COLUMN_COUNT), COLUMN(total_weight, COLUMN_COUNT),
                    COLUMN(function, COLUMN_NAME),
                    COLUMN(source, COLUMN_TEXT, "source", .is_verbatim = true));
  for (const struct line_weight *line = weights->lines.items, *end = line + weights->lines.count; line < end;)
    line = add_file(annotator, line, end);
  return true;
}

bool annotate(const struct timeline *timeline, const struct annotation_request *request,
              struct annotation *result, struct error *error) {
  *result = (struct annotation){0};
  struct annotator annotator = {request, result, .timeline = timeline};
  bool ok = line_weights_find(&annotator.weights, timeline, request, error) && add_files(&annotator, error);
  line_weights_free(&annotator.weights);
  return ok;
}

void annotation_free(struct annotation *annotation) {
  buffer_free(&annotation->headline);
  table_free(&annotation->table);
  notes_free(&annotation->notes);
}
