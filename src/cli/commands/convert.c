// sonde convert
#include "cli/commands/convert.h"
#include "cli/command.h"
#include "cli/options/choices.h"
#include "cli/progress_bar.h"
#include "write/messages.h"

struct request {
  const char *output, *format;
  struct write_options how;
};

static const struct option options[] = {
    {"output", 'o', "OUT", "the file or folder to write, or - for standard output",
     BIND(struct request, output)},
    {"format", 0, "FORMAT", "the format to write (default: by OUT's extension)", BIND(struct request, format),
     list_output_formats},
    {"metric", 0, "NAME",
     "for stacks: what to weigh them by: elapsed, device, host, peak-bytes, an event or a counter",
     BIND(struct request, how.metric)},
    {"count", 0, NULL, "for stacks: count samples or slices instead of adding up their weights",
     BIND(struct request, how.count)},
    {"lines", 0, NULL, "for flame graphs and folded stacks: a frame for each source line",
     BIND(struct request, how.by_line)},
    {"embed-source", 0, NULL, "for a page: include the source code around the lines in its stacks",
     BIND(struct request, how.embeds_source)},
    {"source-dir", 0, "DIR", "look for that code under this folder first; may be repeated",
     BIND(struct request, how.source_folders)},
};
static const struct option_group convert_options = OPTION_GROUP("Options", options);

static const struct writer *choose_writer(const struct request *request, struct error *error) {
  const char *path = request->output, *name = request->format;
  if (!path || !*path) {
    error_set(error, "no output was given");
    error_set_fix(error, "add -o OUT, such as -o run.pftrace or -o run.svg");
    return NULL;
  }
  const struct writer *writer = name ? writer_named(name) : writer_for_path(path);
  AUTO_BUFFER extensions = {0};
  for (size_t i = 0; !writer && i < writer_count; i++)
    buffer_format(&extensions, "%s%s", i ? ", " : "", writers[i]->extensions[0]);
  if (!writer && name) fail_unlisted(error, "format", name, list_output_formats);
  if (!writer && !name) {
    error_set(error, "%s: its extension names no format", path);
    error_set_fix(error, "end it in one of %s, or add --format", buffer_text(&extensions));
  }
  return writer;
}

static bool check_stack_options(const struct writer *writer, const struct write_options *how,
                                struct error *error) {
  if (how->embeds_source ? writer != &html_writer : how->source_folders.count)
    return FAIL(error, how->embeds_source ? "--embed-source needs the format 'html'"
                                          : "--source-dir needs --embed-source");
  const char *given = how->metric ? "metric" : how->count ? "count" : how->by_line ? "lines" : NULL;
  if (!given || writer == &flame_graph_writer || writer == &folded_writer || writer == &pprof_writer ||
      writer == &html_writer)
    return true;
  error_set(error, "--%s does not apply to the format '%s', which weighs no stacks", given, writer->name);
  return FAIL_FIX(error, "leave it out, or write .svg, .folded, .pprof or .html");
}

bool convert_write(struct command_inputs *inputs, const struct writer *writer,
                   const struct timeline *timeline, const char *path, struct write_options how,
                   struct error *error) {
  AUTO(notes_free) note_list notes = {0};
  how.threads = inputs->settings.load.reading.threads;
  how.notes = &notes;
  struct progress_bar bar;
  bool to_file = strcmp(path, "-") != 0;
  if (to_file) progress_bar_start(&bar, "Writing");
  bool ok = writer_run(writer, path, timeline, &how, error);
  if (to_file) progress_bar_stop(&bar);
  // No report can show these afterwards, so even the mild ones are printed.
  ARRAY_EACH (note, notes)
    if (ok && note->severity == SEVERITY_INFO) print_status("%s", note->message);
  if (ok) inputs->warnings += print_warnings(path, &notes);
  return ok;
}

static void request_free(struct request *request) { options_free(&convert_options, request); }

static int run(const struct arguments *arguments) {
  struct error error;
  AUTO(request_free) struct request request = {0};
  const struct writer *writer =
      options_take(&convert_options, arguments, &request, &error) ? choose_writer(&request, &error) : NULL;
  if (!writer || !check_stack_options(writer, &request.how, &error)) return print_error(EXIT_USAGE, &error);
  if (!writer_check_path(writer, request.output, &error)) return print_error(EXIT_FILE, &error);
  struct command_inputs inputs;
  AUTO(timeline_free) struct timeline timeline = {0};
  int status =
      command_inputs_open(&inputs, arguments, arguments->operands.items, arguments->operands.count, false);
  inputs.loader.only_exports = writer != &html_writer;
  if (status == EXIT_DONE &&
      !(loader_spares(&inputs.loader, request.output, &error) &&
        command_inputs_merge(&inputs, writer->needs, &timeline, &error) &&
        convert_write(&inputs, writer, &timeline, request.output, request.how, &error)))
    status = print_error(EXIT_FILE, &error);
  return command_inputs_close(&inputs, status);
}

const struct command convert_command = {
    .name = "convert",
    .summary = "write a profile in another format",
    .operands = "-o OUT INPUT...",
    .description = "Merges the inputs on one clock and writes them. OUT appears whole or not at all.\n",
    .examples = "sonde convert run -o run.svg\n"
                "sonde convert run -o run.pftrace\n"
                "sonde convert trace.json --metric host -o host.svg\n"
                "sonde convert ranks/ --step 3 -o step3.pftrace\n",
    .groups = {&convert_options},
    .add_groups = add_reading_groups,
    .listing = {"Formats", list_output_formats},
    .run = run,
};
