// sonde diff
#include "cli/commands/diff.h"

#include "base/units.h"
#include "write/messages.h"
#include "write/profile/profile.h"
#include "write/short_name.h"

// A bare number could be a share or a percentage, so the sign is required.
static bool take_limit(void *settings, const char *given, struct error *error) {
  struct diff_options *diff = &((struct diff_request *)settings)->options;
  int64_t millionths;
  if (!span_ends_with(span_of(given), "%") ||
      !decimal_parse((struct span){given, strlen(given) - 1}, 6, &millionths) || millionths < 0)
    return FAIL(error, "--fail-above takes a percentage, such as 5%%, not '%s'", given);
  diff->gated = true;
  diff->limit = (double)millionths / 1e8;
  return true;
}

static const struct option options[] = {
    {"report", 'r', "REPORT,...", "what to compare (default: whatever fits)",
     BIND(struct diff_request, chosen.names), list_diff_reports},
    {"by", 0, "KEY", "what a report's rows are (default: its first key)",
     BIND(struct diff_request, chosen.key), list_diff_keys},
    {"whole-runs", 0, NULL, "compare whole runs, even where there are steps",
     BIND(struct diff_request, options.whole_runs)},
    {"fail-above", 0, "PERCENT", "exit with status 1 if a total grew by more than this; 4 if within noise",
     BIND_PARSER(take_limit)},
    {"output", 'o', "OUT", "write a page (.html), a flame graph (.svg) or stacks (.folded), and no table",
     BIND(struct diff_request, output)},
    {"metric", 0, "NAME", "with -o: what to weigh stacks by, as in sonde convert",
     BIND(struct diff_request, metric)},
};
static const struct option_group diff_option_group = OPTION_GROUP("Options", options);

// --by goes to each report that has the key, and alone it picks those reports.
static void request_reports(struct diff_request *request) {
  const struct report_choice *chosen = &request->chosen;
  for (size_t i = 0; i < diff_subject_count; i++) {
    const struct diff_subject *subject = &diff_subjects[i];
    if (chosen->names.count ? text_list_contains(&chosen->names, subject->name)
                            : !chosen->key || report_key(subject->report, chosen->key) != NONE)
      (chosen->names.count ? answers_request_by : answers_request_for_key)(&request->answers[BEFORE],
                                                                           subject->report, chosen->key);
  }
  diff_request_context(&request->answers[BEFORE]);
  answers_request_same(&request->answers[AFTER], &request->answers[BEFORE]);
}

static bool check_operands(const struct arguments *arguments, struct error *error) {
  if (arguments->operands.count != 2) {
    error_set(error, "diff takes two inputs, BEFORE and AFTER, and got %zu", arguments->operands.count);
    return FAIL_FIX(error, "put several runs or ranks of one side in a folder");
  }
  return strcmp(arguments->operands.items[BEFORE], "-") != 0 ||
         strcmp(arguments->operands.items[AFTER], "-") != 0 ||
         FAIL(error, "only one side can come from standard input");
}

static bool take_options(struct diff_request *request, const struct arguments *arguments,
                         struct error *error) {
  struct diff_options *diff = &request->options;
  if (!options_take(&diff_option_group, arguments, request, error)) return false;
  diff->picks = !request->chosen.names.count && !request->chosen.key;
  if (!choices_check_reports(&request->chosen, arguments, list_diff_reports, list_diff_keys, error) ||
      !printing_take_options(&request->printing, arguments, diff->picks ? SUMMARY_ROWS : REPORT_ROWS, error))
    return false;
  if (!request->output && request->metric) return FAIL(error, "--metric applies only with -o");
  if (request->output && request->printing.shapes_table) {
    error_set(error, "--format and --top apply to the table, which -o does not print");
    return FAIL_FIX(error, "run sonde diff once with each");
  }
  diff->readable = request->printing.format->for_people;
  diff->shorten = name_for_sentence;
  return check_operands(arguments, error);
}

static bool print_diff(const struct diff *diff, const struct printing *printing, struct error *error) {
  struct document document = {buffer_span(&diff->lines)};
  ARRAY_EACH (table, diff->tables)
    ARRAY_PUSH(document.tables, (struct titled_table){table->name, table->title, &table->table});
  return printing_print(printing, &document, error);
}

static bool load_side(struct diff_request *request, int side, struct error *error) {
  struct command_inputs *inputs = &request->inputs[side];
  if (!request->output) return command_inputs_answer(inputs, &request->answers[side], 0, NULL, error);
  return loader_spares(&inputs->loader, request->output, error) &&
         command_inputs_answer(inputs, &request->answers[side],
                               inputs->loader.list.summaries.count ? 0 : PROFILE_NEEDS,
                               &request->timelines[side], error);
}

// A summary knows its selection only as flags.
static void take_selection(struct diff_options *diff, const struct summary_options *agreed) {
  struct span flags = span_of(agreed->selection);
  diff->narrowed = agreed->narrowed;
  diff->by_name = span_contains(flags, " --name ");
  diff->windowed = span_contains(flags, " --at ") || span_contains(flags, " --from ") ||
                   span_contains(flags, " --until ") || span_contains(flags, " --step ");
}

static int announce_verdict(struct diff *diff) {
  static const struct {
    const char *words;
    int status;
  } results[] = {[GATE_PASSED] = {"passed", EXIT_DONE},
                 [GATE_CANNOT_TELL] = {"cannot tell", EXIT_CANNOT_TELL},
                 [GATE_FAILED] = {"failed", EXIT_GATE_FAILED}};
  print_status("--fail-above %s: %s", results[diff->result].words, buffer_text(&diff->verdict));
  return results[diff->result].status;
}

static int compare(struct diff_request *request) {
  struct command_inputs *sides = request->inputs;
  struct error error;
  struct summary_options agreed;
  if (!loaders_agree((const struct loader *[]){&sides[BEFORE].loader, &sides[AFTER].loader}, 2, &agreed,
                     &error))
    return print_error(EXIT_USAGE, &error);
  request_reports(request);
  take_selection(&request->options, &agreed);
  for (int side = BEFORE; side <= AFTER; side++) {
    if (!load_side(request, side, &error)) return print_error(EXIT_FILE, &error);
    ARRAY_EACH (input, sides[side].loader.list.inputs)
      run_notes_add(&request->options.runs[side], &input->notes);
  }
  AUTO(diff_free)
  struct diff diff = diff_compare(&request->answers[BEFORE], &request->answers[AFTER], request->options);
  bool shown = request->output ? diff_write_page(request, &diff, &error)
                               : print_diff(&diff, &request->printing, &error);
  int status = shown ? EXIT_DONE : print_error(EXIT_FILE, &error);
  if (status == EXIT_DONE && request->options.gated) status = announce_verdict(&diff);
  return status;
}

static int run(const struct arguments *arguments) {
  struct diff_request request = {arguments};
  struct error error;
  int status = take_options(&request, arguments, &error) ? EXIT_DONE : print_error(EXIT_USAGE, &error);
  bool writes_stacks = request.output && writer_for_path(request.output) != &html_writer;
  if (status == EXIT_DONE && writes_stacks && !diff_check_stack_options(&request, &error))
    status = print_error(EXIT_USAGE, &error);
  for (int side = BEFORE; side <= AFTER && status == EXIT_DONE; side++)
    status = command_inputs_open(&request.inputs[side], arguments, &arguments->operands.items[side], 1,
                                 !writes_stacks);
  if (status == EXIT_DONE && !writes_stacks)
    status = compare(&request);
  else if (status == EXIT_DONE && !diff_write_stacks(&request, &error))
    status = print_error(EXIT_FILE, &error);
  options_free(&diff_option_group, &request);
  // --strict fails only what has not failed otherwise, and its failure outranks doubt.
  bool cannot_tell = status == EXIT_CANNOT_TELL;
  if (cannot_tell) status = EXIT_DONE;
  for (int side = BEFORE; side <= AFTER; side++) {
    answers_free(&request.answers[side]);
    timeline_free(&request.timelines[side]);
    status = command_inputs_close(&request.inputs[side], status);
  }
  return cannot_tell && status == EXIT_DONE ? EXIT_CANNOT_TELL : status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "show what changed between two runs",
    .operands = "BEFORE AFTER",
    .description =
        "Says what grew and what shrank, and whether that is more than noise. BEFORE and AFTER are inputs,\n"
        "as for sonde report.\n",
    .examples = "sonde diff before after\n"
                "sonde diff -o diff.html before after\n"
                "sonde diff --fail-above 5% --format markdown before after\n",
    .groups = {&diff_option_group, &printing_options},
    .add_groups = add_reading_groups,
    .listing = {"Reports", list_diff_reports},
    .run = run,
};
