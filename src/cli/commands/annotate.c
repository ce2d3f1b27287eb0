// sonde annotate
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/options/printing.h"
#include "report/samples/annotation.h"
#include "write/messages.h"

static const struct option options[] = {
    {"event", 'e', "EVENT", "the sampled event (default: the one with the most samples)",
     BIND(struct annotation_request, event)},
    {"source-dir", 0, "DIR", "look for source files under this folder first; may be repeated",
     BIND(struct annotation_request, source_folders)},
};
static const struct option_group annotate_options = OPTION_GROUP("Options", options);

static int print_annotation(struct command_inputs *inputs, const struct annotation_request *request,
                            const struct printing *printing) {
  AUTO(timeline_free) struct timeline timeline = {0};
  struct error error;
  if (!command_inputs_merge(inputs, NEED_STACKS, &timeline, &error)) return print_error(EXIT_FILE, &error);
  AUTO(annotation_free) struct annotation annotation;
  if (!annotate(&timeline, request, &annotation, &error)) return print_error(EXIT_USAGE, &error);
  inputs->warnings += print_warnings(NULL, &annotation.notes);
  struct document document = {buffer_span(&annotation.headline)};
  ARRAY_PUSH(document.tables, (struct titled_table){"annotate", "Source", &annotation.table});
  return printing_print(printing, &document, &error) ? EXIT_DONE : print_error(EXIT_FILE, &error);
}

static int run(const struct arguments *arguments) {
  if (!arguments->operands.count)
    return print_misuse("no function was given", "name one, and then the input");
  struct annotation_request request = {0};
  struct printing printing;
  struct command_inputs inputs = {0};
  struct error error;
  text_list_add(&request.functions, arguments->operands.items[0]);
  int status = options_take(&annotate_options, arguments, &request, &error) &&
                       printing_take_options(&printing, arguments, 0, &error)
                   ? command_inputs_open(&inputs, arguments, arguments->operands.items + 1,
                                         arguments->operands.count - 1, false)
                   : print_error(EXIT_USAGE, &error);
  if (status == EXIT_DONE) status = print_annotation(&inputs, &request, &printing);
  text_list_free(&request.functions);
  options_free(&annotate_options, &request);
  return command_inputs_close(&inputs, status);
}

const struct command annotate_command = {
    .name = "annotate",
    .summary = "show a function's source, with each line's share of the samples",
    .operands = "FUNCTION INPUT...",
    .description =
        "FUNCTION is a name or a glob. A line's self share is of the samples that fell on it, and its total\n"
        "includes what it calls. The program must have been built with -g.\n",
    .examples = "sonde annotate main run\n"
                "sonde annotate --source-dir src 'sort_*' run\n",
    .groups = {&annotate_options, &printing_options},
    .add_groups = add_reading_groups,
    .run = run,
};
