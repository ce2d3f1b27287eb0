// sonde report
#include "cli/commands/report.h"
#include "cli/command.h"
#include "cli/commands/follow_up.h"
#include "cli/inputs.h"
#include "cli/options/choices.h"
#include "cli/options/printing.h"
#include "report/memory/leak_check.h"
#include "report/rows.h"
#include "report/summary/summary.h"
#include "write/messages.h"
#include "write/short_name.h"

struct request {
  struct report_choice chosen;
  struct report_options how;
  const char *sort;
  char *const *recorded; // the command that has just been recorded, or NULL
  bool fail_on_leak;
  bool silent; // it prints no tables
  bool is_summary;
  answer_list answers;
  struct printing printing;
};

static const struct option options[] = {
    {"report", 'r', "REPORT,...", "the reports to show (default: a summary of those that fit)",
     BIND(struct request, chosen.names), list_reports},
    {"by", 0, "KEY", "what a report's rows are (default: its first key)", BIND(struct request, chosen.key),
     list_report_keys},
    {"of", 0, "GLOB", "for callers and callees: the functions to look at; may be repeated",
     BIND(struct request, how.of)},
    {"sort", 0, "self|total",
     "for hot and waits: total puts first the most time with callees, or in all threads",
     BIND(struct request, sort)},
    {"fail-on-leak", 0, NULL, "exit with status 1 on a leak, or if leaks are unknown or cannot be checked",
     BIND(struct request, fail_on_leak)},
};
static const struct option_group report_options = OPTION_GROUP("Options", options);

static bool check_options_apply(struct request *request, struct error *error) {
  bool takes_of = false, takes_sort = false;
  ARRAY_EACH (answer, request->answers) {
    takes_of |= answer->report->takes_of;
    takes_sort |= answer->report->takes_sort;
  }
  request->how.by_total = span_is(span_of(request->sort), "total");
  if (request->sort && !request->how.by_total && strcmp(request->sort, "self") != 0)
    return FAIL(error, "--sort takes self or total, not '%s'", request->sort);
  if (request->sort && !takes_sort) return FAIL(error, "--sort applies only to the reports hot and waits");
  if (request->how.of.count && !takes_of)
    return FAIL(error, "--of applies only to the reports callers and callees");
  if (request->how.of.count || !takes_of) return true;
  error_set(error, "callers and callees need a function");
  return FAIL_FIX(error, "add --of NAME, with a name or a glob for one that -r hot shows");
}

// --by goes to each report that has the key. With no -r, it and the other options pick the reports that they
// fit.
static bool choose_reports(struct request *request, const struct arguments *arguments, struct error *error) {
  const struct report_choice *chosen = &request->chosen;
  if (!choices_check_reports(chosen, arguments, list_reports, list_report_keys, error)) return false;
  ARRAY_EACH (given, arguments->given) request->how.is_at_moment |= strcmp(given->option->name, "at") == 0;
  const char *holder = chosen->key || !request->how.is_at_moment ? chosen->key : "site";
  ARRAY_EACH (name, chosen->names)
    answers_request_by(&request->answers, report_named(*name),
                       report_named(*name) == &memory_report ? holder : chosen->key);
  for (size_t i = 0; !chosen->names.count && i < report_count; i++)
    if (report_key(reports[i], chosen->key) != NONE || (reports[i]->takes_of && request->how.of.count) ||
        (reports[i] == &hot_report && request->sort))
      answers_request_for_key(&request->answers, reports[i], chosen->key);
  request->is_summary = !request->answers.count && !request->silent;
  if (request->is_summary) summary_request(&request->answers);
  return check_options_apply(request, error);
}

static size_t default_rows(const struct request *request) {
  ARRAY_EACH (answer, request->answers)
    if (answer->report == &top_down_report || answer->report == &bottom_up_report ||
        answer->report == &modules_report)
      return TREE_ROWS;
  return request->is_summary ? SUMMARY_ROWS : REPORT_ROWS;
}

static bool take_options(struct request *request, const struct arguments *arguments, struct error *error) {
  return options_take(&report_options, arguments, request, error) &&
         choose_reports(request, arguments, error) &&
         printing_take_options(&request->printing, arguments, default_rows(request), error);
}

// Programs find a table by its report's name, so they get each name once, and always `info`.
static bool is_printed(const struct request *request, const struct answer *answer,
                       const struct document *document) {
  if (request->printing.format->for_people) return !answer->hidden;
  ARRAY_EACH (titled, document->tables)
    if (titled->name == answer->report->name) return false;
  return !answer->hidden || answer->report == &info_report;
}

static bool has_named_rows(const struct answer *answer) {
  for (size_t i = 0; answer->report == &memory_report && i < table_rows(&answer->table); i++)
    if (memory_row(&answer->table, i)->site.type == CELL_TEXT) return true;
  return answer->report != &memory_report && table_rows(&answer->table);
}

// If all are empty, `hot` says so.
static void hide_tentative(answer_list *answers) {
  bool any = false;
  ARRAY_EACH (answer, *answers) any |= answer->is_tentative && has_named_rows(answer);
  ARRAY_EACH (answer, *answers)
    if (answer->is_tentative) answer->hidden = any ? !has_named_rows(answer) : answer->report != &hot_report;
}

static bool print_answers(struct request *request, const struct input_list *list,
                          const struct arguments *arguments, struct error *error) {
  AUTO_BUFFER lead = {0};
  AUTO(finding_list_free) finding_list findings = {0};
  answers_apply_options(&request->answers, &request->how);
  hide_tentative(&request->answers);
  if (request->is_summary) {
    AUTO(notes_free) note_list notes = {0};
    ARRAY_EACH (input, list->inputs) notes_merge(&notes, &input->notes);
    summary_compose(&request->answers, &notes, name_for_sentence, &lead, &findings);
  }
  follow_up_findings(&findings, arguments, list);
  follow_up_recording(&findings, request->recorded);
  struct document document = {buffer_span(&lead)};
  if (request->is_summary) document.findings = &findings;
  AUTO(strings_free) struct strings titles = {0};
  ARRAY_EACH (answer, request->answers)
    if (is_printed(request, answer, &document))
      ARRAY_PUSH(document.tables,
                 (struct titled_table){answer->report->name,
                                       report_title(answer->report, answer->key, &titles), &answer->table});
  return printing_print(&request->printing, &document, error);
}

static struct answer *leak_check_in(const answer_list *answers) {
  struct answer *answer = answers->items;
  while (answer->report != &leak_check_report) answer++;
  return answer;
}

static int judge_leaks(const answer_list *answers) {
  AUTO_BUFFER words = {0};
  if (leak_verdict(&leak_check_in(answers)->table, &words) == VERDICT_CLEAN) return EXIT_DONE;
  print_status("--fail-on-leak: %s", buffer_text(&words));
  return EXIT_GATE_FAILED;
}

static int run_request(struct request request, const struct arguments *arguments) {
  struct command_inputs inputs = {0};
  struct error error;
  int status = take_options(&request, arguments, &error)
                   ? command_inputs_open(&inputs, arguments, arguments->operands.items,
                                         arguments->operands.count, true)
                   : print_error(EXIT_USAGE, &error);
  struct summary_options agreed;
  if (status == EXIT_DONE && !loaders_agree((const struct loader *[]){&inputs.loader}, 1, &agreed, &error))
    status = print_error(EXIT_USAGE, &error);
  request.printing.style.several_inputs = inputs.loader.list.inputs.count > 1;
  if (request.is_summary && !request.printing.style.several_inputs)
    summary_expect_one_input(&request.answers);
  if (request.fail_on_leak) {
    answers_request(&request.answers, &leak_check_report, 0);
    leak_check_in(&request.answers)->hidden = true;
  }
  if (status == EXIT_DONE &&
      !(command_inputs_answer(&inputs, &request.answers, 0, NULL, &error) &&
        (request.silent || print_answers(&request, &inputs.loader.list, arguments, &error))))
    status = print_error(EXIT_FILE, &error);
  if (status == EXIT_DONE && request.fail_on_leak) status = judge_leaks(&request.answers);
  answers_free(&request.answers);
  options_free(&report_options, &request);
  return command_inputs_close(&inputs, status);
}

static int run(const struct arguments *arguments) { return run_request((struct request){0}, arguments); }

static int run_on_path(struct request request, const char *path) {
  char *operands[] = {(char *)path, NULL};
  return run_request(request, &(struct arguments){.operands = {operands, 1}});
}

int report_print_summary(const char *path) { return report_print_summary_of(path, NULL); }

int report_print_summary_of(const char *path, char *const *recorded) {
  return run_on_path((struct request){.recorded = recorded}, path);
}

int report_print_warnings(const char *path) { return run_on_path((struct request){.silent = true}, path); }

int report_check_leaks(const char *path, bool with_summary) {
  return run_on_path((struct request){.fail_on_leak = true, .silent = !with_summary}, path);
}

const struct command report_command = {
    .name = "report",
    .summary = "show where the time went",
    .operands = "INPUT...",
    .description =
        "Prints a summary that leads with what matters most, or the reports that -r names. An INPUT is a\n"
        "profile, a folder or archive of them, a capture or summary folder, or - for standard input.\n"
        "Its content tells its format, and it may be compressed.\n",
    .examples = "sonde report run\n"
                "sonde report -r work --by op --step 3 trace.json.gz\n"
                "sonde report -r hot --by module --format csv perf.data\n"
                "sonde report -r callers --of '*qsort*' run\n",
    .groups = {&report_options, &printing_options},
    .add_groups = add_reading_groups,
    .listing = {"Reports", list_reports},
    .run = run,
};
