#include "report/summary/summary.h"

#include "base/units.h"
#include "report/memory/leak_check.h"
#include "report/summary/composer.h"

static bool may_be_rank(const struct trace *trace) { return trace->rank.known || trace_communicates(trace); }

// Where a device worked, that is the story, and the many host slices need not be added up.
static bool has_no_work(const struct trace *trace) { return !trace->work.count; }

static bool has_cores(const struct trace *trace) {
  ARRAY_EACH (track, trace->tracks)
    if (track->unit) return true;
  return false;
}

static bool has_no_cores(const struct trace *trace) { return !has_cores(trace); }

// Its threads are those of many programs, most of which have nothing to do.
static bool is_whole_machine(const struct trace *trace) {
  return trace->states.count && !trace->events.count;
}
static bool is_one_program(const struct trace *trace) { return !is_whole_machine(trace); }

static const struct {
  const struct report *report;
  const char *key;
  bool (*applies)(const struct trace *trace);
} candidates[SUMMARY_ANSWER_COUNT] = {
    [INFO] = {&info_report},
    [CYCLES] = {&cycles_summary_report},
    [DEVICES] = {&devices_report},
    [WORK_OPS] = {&work_report, "op"},
    [WORK_CATEGORIES] = {&work_report, "category"},
    [WORK_KERNELS] = {&work_report, "kernel"},
    [ROOFLINE] = {&roofline_report},
    [GAINS] = {&gains_report},
    [PACE] = {&pace_report, NULL, has_no_cores},
    [WARM_UP] = {&warm_up_report, NULL, has_no_cores},
    [LEAD_IN] = {&lead_in_report, NULL, has_no_cores},
    [FEEDING] = {&feeding_report},
    [BETWEEN_STEPS] = {&between_steps_report, NULL, has_no_work},
    [GAPS_UNITS] = {&gaps_report, "unit", has_cores},
    [STEPS] = {&steps_report},
    [RANKS] = {&ranks_report, NULL, may_be_rank},
    [ROUNDS] = {&rounds_report},
    [FRAMES] = {&frames_report},
    [THREADS] = {&threads_report, NULL, is_whole_machine},
    [SLICES] = {&slices_report, NULL, has_no_work},
    [HELPER_SLICES] = {&helper_slices_report, NULL, has_no_work},
    [ELAPSED] = {&elapsed_report, NULL, is_one_program},
    [WAITS] = {&waits_report, NULL, is_one_program},
    [EVENTS] = {&events_report},
    [HOT_FUNCTIONS] = {&hot_report, "function"},
    [HOT_MODULES] = {&hot_report, "module"},
    [HOT_COMMS] = {&hot_report, "comm"},
    [MEMORY_POOLS] = {&memory_report, "pool"},
    [FAILURES] = {&failures_report},
    [GROWTH] = {&growth_report},
    [LEAK_SITES] = {&leaks_report, "site"},
    [MEMORY_SITES] = {&memory_report, "site", has_no_work},
    [MEMORY_CHART] = {&memory_chart_report, NULL, has_no_work},
    [LEAK_CHECK] = {&leak_check_report},
};

void summary_request(answer_list *answers) {
  for (size_t i = 0; i < COUNT_OF(candidates); i++) {
    answers_request_by(answers, candidates[i].report, candidates[i].key);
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

static bool never(const struct trace *trace UNUSED) { return false; }

const struct summary_condition summary_conditions[] = {{"has_no_work", has_no_work},
                                                       {"has_cores", has_cores},
                                                       {"has_no_cores", has_no_cores},
                                                       {"communicates", may_be_rank},
                                                       {"has_ops", has_ops},
                                                       {"has_categories", has_categories},
                                                       {"is_whole_machine", is_whole_machine},
                                                       {"is_one_program", is_one_program},
                                                       {"never", never},
                                                       {0}};

void summary_expect_one_input(answer_list *answers) {
  answers->items[RANKS].applies = never;
  answers->items[WORK_OPS].applies = has_ops;
  answers->items[WORK_CATEGORIES].applies = has_categories;
}

static void add_count(buffer *line, int64_t count, const char *noun) {
  if (count) buffer_format(line, ", %s %s%s", format_count(count).text, noun, plural(count));
}

static void add_headline(const struct table *info, int64_t chains, const struct table *pools, buffer *line) {
  if (table_rows(info) == 1)
    buffer_format(line, "%.*s: %.*s", SPAN_FORMAT(info_row(info, 0)->input.text),
                  SPAN_FORMAT(info_row(info, 0)->format.text));
  else
    buffer_format(line, "%s inputs", format_count((int64_t)table_rows(info)).text);
  int64_t span = COLUMN_SUM(info, info, span_ns);
  if (table_rows(info) == 1 && span) buffer_format(line, ", %s", format_duration(span).text);
  add_count(line, chains, "operator chain");
  add_count(line, COLUMN_SUM(info, info, tracks), "track");
  add_count(line, COLUMN_SUM(info, info, slices), "slice");
  add_count(line, COLUMN_SUM(info, info, samples), "sample");
  add_count(line, COLUMN_SUM(memory, pools, allocations), "allocation");
  if (!chains && !table_rows(pools) && !COLUMN_SUM(info, info, slices) && !COLUMN_SUM(info, info, samples))
    buffer_add_text(line, ", no slices or samples");
  buffer_add_char(line, '\n');
}

static bool is_quiet(const struct table *table) {
  ARRAY_EACH (quiet, table->quiet)
    if (!*quiet) return false;
  return true;
}

void summary_compose(answer_list *answers, const note_list *notes, name_shortener *shorten, buffer *headline,
                     finding_list *findings) {
  const struct composer composer = {answers->items, notes, shorten, findings};
  ARRAY_EACH (answer, *answers) answer->hidden = is_quiet(&answer->table);
  answers->items[INFO].hidden = table_rows(&answers->items[INFO].table) == 1;
  int64_t chains = (int64_t)table_rows(&answers->items[CYCLES].table);
  answers->items[INFO].hidden |= chains && !COLUMN_SUM(info, &answers->items[INFO].table, tracks);
  add_headline(&answers->items[INFO].table, chains, &answers->items[MEMORY_POOLS].table, headline);
  compose_cycles(&composer);
  compose_system(&composer);
  compose_timeline(&composer);
  compose_roofline(&composer);
  compose_ranks(&composer);
  compose_steps(&composer);
  compose_between_steps(&composer);
  compose_rounds(&composer);
  compose_waiting(&composer);
  compose_samples(&composer);
  compose_memory(&composer);
  compose_memory_trouble(&composer);
  finding_list_sort(findings);
  compose_gains(&composer);
  compose_python(&composer);
}
