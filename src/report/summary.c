#include "report/summary.h"

#include "base/units.h"
#include "report/leak_check.h"
#include "report/summary_parts.h"

// Where a device worked, that is the story, and the many host slices need not be added up.
static bool has_no_work(const struct trace *trace) { return !trace->work.count; }

static bool has_cores(const struct trace *trace) {
  ARRAY_EACH (track, trace->tracks)
    if (track->unit) return true;
  return false;
}

static bool has_no_cores(const struct trace *trace) { return !has_cores(trace); }

static const struct {
  const struct report *report;
  const char *key;
  bool (*applies)(const struct trace *trace);
} candidates[SUMMARY_PART_COUNT] = {
    [INFO] = {&info_report},
    [CYCLES] = {&cycles_summary_report},
    [DEVICES] = {&devices_report},
    [WORK_OPS] = {&work_report, "op"},
    [WORK_CATEGORIES] = {&work_report, "category"},
    [WORK_KERNELS] = {&work_report, "kernel"},
    [GAPS] = {&gaps_report, NULL, has_no_cores},
    [GAPS_UNITS] = {&gaps_report, "unit", has_cores},
    [STEPS] = {&steps_report},
    [ROUNDS] = {&rounds_report},
    [SLICES] = {&slices_report, NULL, has_no_work},
    [EVENTS] = {&events_report},
    [HOT_FUNCTIONS] = {&hot_report, "function"},
    [HOT_MODULES] = {&hot_report, "module"},
    [HOT_COMMS] = {&hot_report, "comm"},
    [MEMORY_POOLS] = {&memory_report, "pool"},
    [LEAK_SITES] = {&leaks_report, "site"},
    [MEMORY_SITES] = {&memory_report, "site", has_no_work},
    [MEMORY_CHART] = {&memory_chart_report, NULL, has_no_work},
    [LEAK_CHECK] = {&leak_check_report},
};

void summary_request(answer_list *answers) {
  for (size_t i = 0; i < COUNT_OF(candidates); i++) {
    answers_request(answers, candidates[i].report,
                    candidates[i].key ? report_key(candidates[i].report, candidates[i].key) : 0);
    ARRAY_LAST(*answers).applies = candidates[i].applies;
  }
}

static bool has_ops(const struct trace *trace) {
  ARRAY_EACH (work, trace->work)
    if (work->facts.op) return true;
  return false;
}

static bool has_categories(const struct trace *trace) {
  ARRAY_EACH (work, trace->work)
    if (work->facts.category) return true;
  return false;
}

void summary_expect_one_input(answer_list *answers) {
  answers->items[WORK_OPS].applies = has_ops;
  answers->items[WORK_CATEGORIES].applies = has_categories;
}

int64_t column_sum(const struct table *table, const char *column) {
  int64_t sum = 0;
  uint32_t index = table_column(table, span_of(column));
  for (size_t row = 0; index != NONE && row < table_rows(table); row++)
    sum = saturating_add(sum, table_row(table, row)[index].integer);
  return sum;
}

static void add_count(buffer *line, int64_t count, const char *noun) {
  if (count) buffer_format(line, ", %s %s%s", format_count(count).text, noun, count == 1 ? "" : "s");
}

static void add_headline(const struct table *info, int64_t chains, int64_t allocations, buffer *lines) {
  if (table_rows(info) == 1)
    buffer_format(lines, "%.*s: %.*s", SPAN_FORMAT(table_cell(info, 0, "input").text),
                  SPAN_FORMAT(table_cell(info, 0, "format").text));
  else
    buffer_format(lines, "%s inputs", format_count((int64_t)table_rows(info)).text);
  int64_t span = column_sum(info, "span_ns");
  if (table_rows(info) == 1 && (span || !chains)) buffer_format(lines, ", %s", format_duration(span).text);
  add_count(lines, chains, "operator chain");
  add_count(lines, column_sum(info, "tracks"), "track");
  add_count(lines, column_sum(info, "slices"), "slice");
  add_count(lines, column_sum(info, "samples"), "sample");
  add_count(lines, allocations, "allocation");
  if (!chains && !allocations && !column_sum(info, "slices") && !column_sum(info, "samples"))
    buffer_add_text(lines, ", no slices or samples");
  buffer_add_char(lines, '\n');
}

// Whether no one row has nearly everything.
static bool is_spread(const struct table *table) {
  return table_rows(table) > 1 && table_cell(table, 0, "self_share").real < 0.9;
}

static bool is_mostly_unnamed(const struct table *functions) {
  double named = 0, all = 0;
  for (size_t row = 0; row < table_rows(functions); row++) {
    struct span name = table_cell(functions, row, "name").text;
    double share = table_cell(functions, row, "self_share").real;
    all += share;
    if (!span_contains(name, "+0x") && !span_is(name, "[unknown]")) named += share;
  }
  return named < all / 2;
}

static void add_sampled_time(const struct table *events, buffer *lines) {
  if (table_rows(events) != 1 || !table_cell(events, 0, "time_ns").integer) return;
  struct span event = table_cell(events, 0, "event").text;
  bool on_cpu = span_starts_with(event, "cpu-clock") || span_starts_with(event, "task-clock");
  buffer_format(lines, "The samples stand for %s%s.\n",
                format_duration(table_cell(events, 0, "time_ns").integer).text, on_cpu ? " of CPU time" : "");
}

static void compose_samples(struct answer *answers, buffer *lines) {
  const struct table *events = &answers[EVENTS].table;
  bool unnamed = is_mostly_unnamed(&answers[HOT_FUNCTIONS].table);
  answers[EVENTS].hidden |= table_rows(events) < 2 || !table_cell(events, 1, "samples").integer;
  answers[HOT_MODULES].hidden |= !unnamed;
  answers[HOT_COMMS].hidden |= !is_spread(&answers[HOT_COMMS].table);
  add_sampled_time(events, lines);
  if (unnamed) buffer_add_text(lines, "Most samples are in code with no symbols; -r notes says why.\n");
}

void summary_compose(answer_list *answers, name_shortener *shorten, buffer *lines) {
  ARRAY_EACH (answer, *answers) answer->hidden = !table_rows(&answer->table);
  answers->items[INFO].hidden = table_rows(&answers->items[INFO].table) == 1;
  int64_t chains = (int64_t)table_rows(&answers->items[CYCLES].table);
  answers->items[INFO].hidden |= chains && !column_sum(&answers->items[INFO].table, "tracks");
  add_headline(&answers->items[INFO].table, chains,
               column_sum(&answers->items[MEMORY_POOLS].table, "allocations"), lines);
  compose_cycles(answers->items, shorten, lines);
  compose_timeline(answers->items, shorten, lines);
  compose_rounds(&answers->items[ROUNDS].table, lines);
  compose_samples(answers->items, lines);
  compose_memory(answers->items, shorten, lines);
}
