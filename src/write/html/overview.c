// The section `overview`: the summary's findings and tables, and the figures that head them.
#include "base/units.h"
#include "report/summary/composer.h"
#include "report/summary/summary.h"
#include "wire/json_write.h"
#include "write/html/answers.h"
#include "write/html/evidence.h"
#include "write/html/values.h"
#include "write/short_name.h"

enum { ROW_LIMIT = 10, TABLE_BYTES = 12 << 10, FINDING_LIMIT = 50 };

static void put_figure(buffer *json, const char *label, struct readable value, struct span subject) {
  json_put_open(json, NULL, '{');
  json_put_text_member(json, "label", span_of(label));
  json_put_text_member(json, "value", span_of(value.text));
  json_put_key(json, "subject");
  page_put_text(json, subject, PAGE_TEXT_LIMIT);
  buffer_add_char(json, '}');
}

static void put_count(buffer *json, const char *label, int64_t count) {
  if (count) put_figure(json, label, format_count(count), SPAN(""));
}

// The row with the most of a column. NONE when none has any.
static size_t greatest(const struct table *table, size_t column) {
  size_t best = NONE;
  for (size_t row = 0; row < table_rows(table); row++)
    if (table_row(table, row)[column].integer > (best == NONE ? 0 : table_row(table, best)[column].integer))
      best = row;
  return best;
}

// Such cycles are activity, and add up to no length.
static bool has_accumulated(const struct table *chains) {
  for (size_t row = 0; row < table_rows(chains); row++)
    if (span_is(cycles_row(chains, row)->counting.text, "accumulated")) return true;
  return false;
}

// Whether a device may have been busy with work that the selection hides.
static bool selects_work(const struct timeline *timeline) {
  const struct selection *selection = &timeline->selection;
  return timeline->narrowed && (selection->names.count || selection->tracks.count || selection->min_duration);
}

static void put_figures(buffer *json, const struct answer *answers, bool has_some_work) {
  const struct table *info = &answers[INFO].table, *devices = &answers[DEVICES].table,
                     *pools = &answers[MEMORY_POOLS].table;
  size_t longest = greatest(info, COLUMN_OF(struct info_row, span_ns)),
         busiest = greatest(devices, COLUMN_OF(struct devices_row, busy_ns)),
         fullest = greatest(pools, COLUMN_OF(struct memory_row, peak_bytes));
  bool from_start = fullest != NONE && span_is(memory_row(pools, fullest)->counted_from.text, "start");
  bool several = table_rows(info) > 1;
  json_put_open(json, "figures", '[');
  if (longest != NONE)
    put_figure(json, several ? "Longest span" : "Span",
               format_duration(info_row(info, longest)->span_ns.integer), SPAN(""));
  AUTO_BUFFER device = {0};
  if (busiest != NONE) {
    struct span unit = devices_row(devices, busiest)->unit.text;
    buffer_add(&device, devices_row(devices, busiest)->device.text);
    if (unit.size) buffer_format(&device, ", %.*s", SPAN_FORMAT(unit));
    put_figure(json,
               has_some_work             ? "Busy with the selected work"
               : table_rows(devices) > 1 ? "Utilization of the busiest"
                                         : "Utilization",
               format_share(devices_row(devices, busiest)->utilization.real), buffer_span(&device));
  }
  if (!several) put_count(json, "Steps", (int64_t)table_rows(&answers[STEPS].table));
  if (fullest != NONE)
    put_figure(json, from_start ? "Peak above the start" : "Peak memory",
               format_bytes(memory_row(pools, fullest)->peak_bytes.integer),
               memory_row(pools, fullest)->pool.text);
  if (!several && !has_accumulated(&answers[CYCLES].table))
    put_count(json, "Cycles", COLUMN_SUM(cycles, &answers[CYCLES].table, cycles));
  put_count(json, "Operator chains", (int64_t)table_rows(&answers[CYCLES].table));
  put_count(json, "Tracks", COLUMN_SUM(info, info, tracks));
  put_count(json, "Slices", COLUMN_SUM(info, info, slices));
  put_count(json, "Samples", COLUMN_SUM(info, info, samples));
  put_count(json, "Lost samples", COLUMN_SUM(info, info, lost_samples));
  put_count(json, "Allocations", COLUMN_SUM(memory, pools, allocations));
  buffer_add_char(json, ']');
}

static void put_inputs(buffer *json, const struct table *info) {
  json_put_int_member(json, "inputs", (int64_t)table_rows(info));
  if (table_rows(info) != 1) return;
  json_put_text_member(json, "input", info_row(info, 0)->input.text);
  json_put_text_member(json, "format", info_row(info, 0)->format.text);
}

static void put_finding(buffer *json, const struct summary_finding *finding,
                        const struct page_content *content) {
  json_put_open(json, NULL, '{');
  json_put_text_member(json, "code", span_of(finding->code));
  json_put_bool_member(json, "alarm", finding->alarm);
  json_put_key(json, "text");
  AUTO_BUFFER text = {0};
  buffer_add(&text, buffer_span(&finding->text));
  if (finding->is_closing && !finding->what_if.count)
    buffer_format(&text, " %.*s COMMAND", SPAN_FORMAT(buffer_span(&finding->command)));
  page_put_text(json, buffer_span(&text), PAGE_TEXT_LIMIT);
  page_put_texts(json, "arguments", &finding->arguments);
  page_put_texts(json, "whatIf", &finding->what_if);
  page_put_evidence(json, finding, content);
  buffer_add_char(json, '}');
}

static bool put_overview(buffer *json, const struct page_content *content) {
  const struct timeline *timeline = content->timeline;
  AUTO(answers_free) answer_list answers = {0};
  AUTO(finding_list_free) finding_list findings = {0};
  AUTO_BUFFER headline = {0};
  summary_request(&answers);
  if (timeline->traces.count == 1) summary_expect_one_input(&answers);
  page_fold(&answers, timeline, content->options->threads);
  page_finish(&answers, timeline);
  AUTO(notes_free) note_list notes = {0};
  ARRAY_EACH (trace, timeline->traces) notes_merge(&notes, &trace->notes);
  summary_compose(&answers, &notes, name_for_sentence, &headline, &findings);
  buffer_add_char(json, '{');
  put_inputs(json, &answers.items[INFO].table);
  put_figures(json, answers.items, selects_work(timeline));
  json_put_open(json, "findings", '[');
  for (size_t i = 0; i < MIN(findings.count, FINDING_LIMIT); i++)
    put_finding(json, &findings.items[i], content);
  buffer_add_char(json, ']');
  json_put_int_member(json, "omitted", (int64_t)(findings.count - MIN(findings.count, FINDING_LIMIT)));
  json_put_open(json, "tables", '[');
  ARRAY_EACH (answer, answers)
    if (!answer->hidden)
      page_put_table(json, answer, (struct table_limits){ROW_LIMIT, TABLE_BYTES}, timeline->traces.count > 1);
  buffer_add_text(json, "]}");
  return true;
}

const struct page_section overview_section = {"overview", put_overview};
