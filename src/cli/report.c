// sonde report
#include "cli/choices.h"
#include "cli/command.h"
#include "cli/follow_up.h"
#include "cli/loading.h"
#include "cli/messages.h"
#include "cli/printing.h"
#include "report/leak_check.h"
#include "report/summary/summary.h"
#include "write/short_name.h"

enum { SUMMARY_ROWS = 10, REPORT_ROWS = 25 };

static const struct option options[] = {
    {"report", 'r', "REPORT,...", "the reports to show (default: a summary of those that fit)", list_reports},
    {"by", 0, "KEY", "what a report's rows are (default: its first key)", list_report_keys},
    {"fail-on-leak", 0, NULL, "exit with status 1 on a leak, or if leaks are unknown or cannot be checked"},
};
static const struct option_group report_options = OPTION_GROUP("Options", options);

struct request {
  answer_list answers;
  bool is_summary, fail_on_leak;
  bool silent; // it prints no tables
  struct printing printing;
};

static bool request_report(struct request *request, const char *name, const char *by, text_list *keys,
                           struct error *error) {
  const struct report *report = report_named(name);
  if (!report) return fail_unlisted(error, "report", name, list_reports);
  for (size_t i = 0; i < REPORT_KEY_LIMIT && report->keys[i]; i++) text_list_add(keys, report->keys[i]);
  uint32_t key = by ? report_key(report, by) : NONE;
  answers_request(&request->answers, report, key == NONE ? 0 : key);
  return true;
}

// --by goes to each report that has the key, and alone it picks those reports.
static bool choose_reports(struct request *request, const struct arguments *arguments, struct error *error) {
  const char *by = arguments_value(arguments, "by");
  text_list names = {0}, keys = {0};
  arguments_values(arguments, "report", true, &names);
  request->is_summary = !names.count && !by && !request->silent;
  if (request->is_summary) summary_request(&request->answers);
  for (int any_key = 0; by && any_key <= 1 && !names.count; any_key++)
    for (size_t i = 0; i < report_count; i++)
      if (any_key || report_key(reports[i], by) != NONE) text_list_add(&names, reports[i]->name);
  bool ok = true;
  ARRAY_EACH (name, names) ok = ok && request_report(request, *name, by, &keys, error);
  if (ok && by && !keys.count) ok = FAIL(error, "--by does not apply to the report '%s'", names.items[0]);
  if (ok && by && !text_list_contains(&keys, by)) ok = fail_unknown(error, "--by key", by, &keys);
  text_list_free(&names);
  text_list_free(&keys);
  return ok;
}

static bool take_options(struct request *request, const struct arguments *arguments, struct error *error) {
  return choose_reports(request, arguments, error) &&
         printing_take_options(&request->printing, arguments,
                               request->is_summary ? SUMMARY_ROWS : REPORT_ROWS, error);
}

// Programs find a table by its report's name, so they get each name once, and always `info`.
static bool is_printed(const struct request *request, const struct answer *answer,
                       const struct document *document) {
  if (request->printing.format->for_people) return !answer->hidden;
  ARRAY_EACH (titled, document->tables)
    if (titled->name == answer->report->name) return false;
  return !answer->hidden || answer->report == &info_report;
}

static bool print_answers(struct request *request, const struct input_list *list,
                          const struct arguments *arguments, struct error *error) {
  struct sink sink;
  if (!sink_open(&sink, "-", false, error)) return false;
  AUTO_BUFFER lead = {0};
  finding_list findings = {0};
  if (request->is_summary) summary_compose(&request->answers, name_for_sentence, &lead, &findings);
  follow_up_findings(&findings, arguments, list);
  struct document document = {buffer_span(&lead), .style = request->printing.style};
  if (request->is_summary) document.findings = &findings;
  struct strings titles = {0};
  ARRAY_EACH (answer, request->answers) {
    const struct report *report = answer->report;
    const char *key = report->keys[answer->key];
    string_id title = strings_format(&titles, "%s%s%s", report->title, key ? " by " : "", key ? key : "");
    if (is_printed(request, answer, &document))
      ARRAY_PUSH(document.tables,
                 (struct titled_table){report->name, strings_text(&titles, title), &answer->table});
  }
  request->printing.format->print(&sink, &document);
  ARRAY_FREE(document.tables);
  strings_free(&titles);
  finding_list_free(&findings);
  return sink_finish(&sink, error);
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
  struct loading loading = {0};
  struct error error;
  int status = take_options(&request, arguments, &error) ? loading_open_with_summaries(&loading, arguments)
                                                         : print_error(EXIT_USAGE, &error);
  struct summary_options agreed;
  if (status == EXIT_DONE && !loading_agree(&loading, 1, &agreed, &error))
    status = print_error(EXIT_USAGE, &error);
  request.printing.style.several_inputs = loading.list.inputs.count > 1;
  if (request.is_summary && !request.printing.style.several_inputs)
    summary_expect_one_input(&request.answers);
  if (request.fail_on_leak) {
    answers_request(&request.answers, &leak_check_report, 0);
    leak_check_in(&request.answers)->hidden = true;
  }
  if (status == EXIT_DONE && !(loading_answer(&loading, &request.answers, &error) &&
                               (request.silent || print_answers(&request, &loading.list, arguments, &error))))
    status = print_error(EXIT_FILE, &error);
  if (status == EXIT_DONE && request.fail_on_leak) status = judge_leaks(&request.answers);
  answers_free(&request.answers);
  return loading_close(&loading, status);
}

static int run(const struct arguments *arguments) {
  return run_request((struct request){.fail_on_leak = arguments_value(arguments, "fail-on-leak")}, arguments);
}

static int run_on_path(struct request request, const char *path) {
  char *operands[] = {(char *)path, NULL};
  return run_request(request, &(struct arguments){.operands = {operands, 1}});
}

int report_print_summary(const char *path) { return run_on_path((struct request){0}, path); }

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
                "sonde report -r hot --by module --format csv perf.data\n",
    .groups = {&report_options, &printing_options, &selection_options, &reading_options},
    .listing = {"Reports", list_reports},
    .run = run,
};
