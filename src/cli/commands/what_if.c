// sonde what-if
#include "base/units.h"
#include "cli/command.h"
#include "cli/commands/convert.h"
#include "cli/options/printing.h"
#include "report/replay/scenario_options.h"
#include "write/messages.h"

struct request {
  struct scenario_request asked;
  const char *output;
  const struct writer *writer;
  struct printing printing;
};

static const struct option options[] = {
    {"output", 'o', "OUT", "write the predicted timeline, as sonde convert would",
     BIND(struct request, output)},
};
static const struct option_group what_if_options = OPTION_GROUP("Timeline", options);

typedef struct {
  struct cell scenario, measured_ns, predicted_ns, change_share, gain_ns, options;
} output_row;

static bool changes_nothing(const struct scenario *scenario) {
  AUTO(text_list_free) text_list words = {0};
  scenario_add_words(scenario, &words);
  return !words.count;
}

// A description that is NULL is the options themselves. Returns the predicted time.
static int64_t add_row(struct table *table, const struct replay *replay, const struct fix *fix,
                       note_list *notes) {
  AUTO(outcome_free) struct outcome outcome = scenario_replay(replay, &fix->scenario);
  AUTO(text_list_free) text_list words = {0};
  AUTO_BUFFER joined = {0};
  scenario_add_words(&fix->scenario, &words);
  ARRAY_EACH (word, words) buffer_format(&joined, "%s%s", joined.count ? " " : "", *word);
  struct span flags = strings_span(&table->texts, strings_add(&table->texts, buffer_span(&joined)));
  TABLE_ADD_ROW(table, .scenario = cell_text(fix->description ? span_of(fix->description) : flags),
                .measured_ns = cell_int(outcome.measured), .predicted_ns = cell_int(outcome.predicted),
                .change_share = cell_ratio(outcome.predicted - outcome.measured, outcome.measured),
                .gain_ns = cell_int(outcome.measured - outcome.predicted),
                .options = cell_text(fix->description ? flags : SPAN("")));
  scenario_note_unmatched(&fix->scenario, &outcome, notes);
  return outcome.predicted;
}

// Returns the scenario that gains the most.
static struct scenario fill_table(struct table *table, const struct replay *replay, const struct fixes *fixes,
                                  note_list *notes) {
  TABLE_SET_COLUMNS(
      table, COLUMN(scenario, COLUMN_NAME, "scenario"), COLUMN(measured_ns, COLUMN_TIME, "measured"),
      COLUMN(predicted_ns, COLUMN_TIME, "predicted"), COLUMN(change_share, COLUMN_SHARE, "change"),
      COLUMN(gain_ns, COLUMN_TIME), COLUMN(options, COLUMN_TEXT, "options", .is_verbatim = true));
  struct scenario best = {0};
  int64_t least = INT64_MAX;
  ARRAY_EACH (fix, fixes->list) {
    int64_t predicted = add_row(table, replay, fix, notes);
    if (predicted < least) best = fix->scenario;
    least = MIN(least, predicted);
  }
  TABLE_SORT(table, UP(predicted_ns));
  return best;
}

// The prediction is no copy of its source, which a folder with both would skip.
static bool write_prediction(struct command_inputs *inputs, const struct request *request,
                             struct timeline *timeline, const struct replay *replay,
                             const struct scenario *scenario, struct error *error) {
  AUTO(outcome_free) struct outcome outcome = scenario_replay(replay, scenario);
  for (size_t i = 0; i < replay->inputs.count; i++) {
    size_t place = (size_t)(replay->inputs.items[i].trace - timeline->traces.items);
    outcome_retime(&outcome, replay, i, &timeline->traces.items[place]);
    timeline->provenances.items[place].head =
        hash_pair(timeline->provenances.items[place].head, (uint64_t)outcome.predicted);
  }
  return convert_write(inputs, request->writer, timeline, request->output, (struct write_options){0}, error);
}

static void print_notes(struct command_inputs *inputs, const note_list *notes) {
  ARRAY_EACH (note, *notes)
    if (note->severity == SEVERITY_INFO)
      print_status("%s [%s ×%s]", note->message, note->code, format_count(note->count).text);
  inputs->warnings += print_warnings(NULL, notes);
}

static int predict(struct command_inputs *inputs, const struct request *request, struct timeline *timeline) {
  AUTO(replay_free) struct replay replay = replay_build(timeline->traces.items, timeline->traces.count);
  struct error error;
  if (!replay.inputs.count) {
    error_set(&error, "%s: it has no slices to replay", inputs->loader.list.inputs.items->name);
    error_set_fix(&error, "give a timeline, such as a trace of PyTorch or JAX");
    return print_error(EXIT_FILE, &error);
  }
  bool tries_all = changes_nothing(&request->asked.scenario);
  AUTO(fixes_free) struct fixes fixes = tries_all ? likely_fixes(&replay) : (struct fixes){0};
  ARRAY_PUSH(fixes.list, (struct fix){request->asked.scenario, tries_all ? "no change" : NULL});
  AUTO(table_free) struct table table = {0};
  AUTO(notes_free) note_list notes = {0};
  struct scenario best = fill_table(&table, &replay, &fixes, &notes);
  replay_add_notes(&replay, &notes);
  print_notes(inputs, &notes);
  struct document document = {0};
  ARRAY_PUSH(document.tables,
             (struct titled_table){"what-if",
                                   replay.inputs.items->is_whole_run ? "Time of the run" : "Time of a step",
                                   &table});
  bool ok = printing_print(&request->printing, &document, &error) &&
            (!request->output || write_prediction(inputs, request, timeline, &replay, &best, &error));
  return ok ? EXIT_DONE : print_error(EXIT_FILE, &error);
}

static bool take_options(struct request *request, const struct arguments *arguments, struct error *error) {
  if (!scenario_request_take(&request->asked, arguments, error) ||
      !options_take(&what_if_options, arguments, request, error) ||
      !printing_take_options(&request->printing, arguments, 0, error))
    return false;
  if (!request->output || (request->writer = writer_for_path(request->output))) return true;
  error_set(error, "%s: its extension names no format", request->output);
  return FAIL_FIX(error, "end it in .pftrace, .json or .html");
}

static int load_and_predict(struct command_inputs *inputs, const struct request *request) {
  AUTO(timeline_free) struct timeline timeline = {0};
  struct error error;
  if (!selection_is_everything(&inputs->settings.load.selection))
    return print_misuse("a replay takes whole traces, since a selection leaves out what the rest waited for",
                        "leave the selection out; --step-name may stay");
  unsigned needs = NEED_WORK | NEED_COSTS | (request->writer ? request->writer->needs : 0);
  bool ok = (!request->writer || (writer_check_path(request->writer, request->output, &error) &&
                                  loader_spares(&inputs->loader, request->output, &error))) &&
            command_inputs_merge(inputs, needs, &timeline, &error);
  return ok ? predict(inputs, request, &timeline) : print_error(EXIT_FILE, &error);
}

static int run(const struct arguments *arguments) {
  struct request request = {0};
  struct command_inputs inputs = {0};
  struct error error;
  int status = take_options(&request, arguments, &error)
                   ? command_inputs_open(&inputs, arguments, arguments->operands.items,
                                         arguments->operands.count, false)
                   : print_error(EXIT_USAGE, &error);
  if (status == EXIT_DONE) status = load_and_predict(&inputs, &request);
  scenario_request_free(&request.asked);
  return command_inputs_close(&inputs, status);
}

const struct command what_if_command = {
    .name = "what-if",
    .summary = "predict what a fix would gain",
    .operands = "INPUT...",
    .description =
        "Replays the trace with some times changed, and predicts the time of a step, or without steps, of "
        "the run.\n"
        "With no change given, it tries the likely fixes and ranks them. Give all the ranks of a job.\n",
    .examples = "sonde what-if trace.json\n"
                "sonde what-if --faster 'gemm*=2' --host-faster 1.5 trace.json\n"
                "sonde what-if --no-stragglers ranks/ -o predicted.pftrace\n",
    .groups = {&scenario_options, &what_if_options, &printing_options},
    .add_groups = add_reading_groups,
    .run = run,
};
