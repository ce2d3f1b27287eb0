#include "cli/inputs.h"

#include "base/files.h"
#include "write/messages.h"

static bool check_symbol_paths(const struct read_options *read, struct error *error) {
  if (read->symfs && !path_is_folder(read->symfs))
    error_set(error, "%s: --symfs needs a folder, and this is none", read->symfs);
  else if (read->kallsyms && !path_is_file(read->kallsyms))
    error_set(error, "%s: --kallsyms needs a file, and this is none", read->kallsyms);
  else
    return true;
  return FAIL_FIX(error, "check the path");
}

int command_inputs_prepare(struct command_inputs *inputs, const struct arguments *arguments,
                           size_t path_count) {
  *inputs = (struct command_inputs){.loader.options = &inputs->settings.load};
  struct error error;
  if (!reading_take_options(&inputs->settings, arguments, &error)) return print_error(EXIT_USAGE, &error);
  if (!path_count)
    return print_misuse("no input was given", "name a profile, a capture folder, or - for standard input");
  inputs->settings.load.reading.progress = &inputs->bar.progress;
  allow_many_open_files();
  return check_symbol_paths(&inputs->settings.load.reading, &error) ? EXIT_DONE
                                                                    : print_error(EXIT_FILE, &error);
}

static struct {
  struct command_inputs *inputs;
  char *const *paths;
} offer;

void command_inputs_offer(struct command_inputs *inputs, char *const *paths) {
  offer.inputs = inputs;
  offer.paths = paths;
}

static bool read_alike(const struct load_options *a, const struct load_options *b) {
  return strcmp(a->as_flags.reading, b->as_flags.reading) == 0 &&
         span_equal(span_of(a->reading.step_name), span_of(b->reading.step_name));
}

static bool take_offer(struct command_inputs *inputs, char *const *paths, size_t count,
                       bool takes_summaries) {
  struct loader *offered = offer.inputs ? &offer.inputs->loader : NULL;
  if (!offered || offered->list.operands != count || (offered->list.summaries.count && !takes_summaries) ||
      !read_alike(offered->options, &inputs->settings.load))
    return false;
  for (size_t i = 0; i < count; i++)
    if (strcmp(paths[i], offer.paths[i]) != 0) return false;
  inputs->loader = (struct loader){inputs->loader.options, offered->list, .ahead = offered->ahead};
  *offered = (struct loader){offered->options};
  offer.inputs = NULL;
  return true;
}

int command_inputs_open(struct command_inputs *inputs, const struct arguments *arguments, char *const *paths,
                        size_t count, bool takes_summaries) {
  int status = command_inputs_prepare(inputs, arguments, count);
  struct error error;
  if (status != EXIT_DONE || take_offer(inputs, paths, count, takes_summaries) ||
      loader_find_inputs(&inputs->loader, paths, count, takes_summaries, &error))
    return status;
  return print_error(EXIT_FILE, &error);
}

bool command_inputs_answer(struct command_inputs *inputs, answer_list *answers, unsigned needs,
                           struct timeline *kept, struct error *error) {
  progress_bar_start(&inputs->bar, "Reading");
  bool ok = load_answers(&inputs->loader, answers, needs, kept, error);
  progress_bar_stop(&inputs->bar);
  if (!ok) return false;
  ARRAY_EACH (input, inputs->loader.list.inputs)
    inputs->warnings += print_warnings(input->name, &input->notes);
  inputs->warnings += print_warnings(NULL, &inputs->loader.notes);
  return true;
}

bool command_inputs_merge(struct command_inputs *inputs, unsigned needs, struct timeline *timeline,
                          struct error *error) {
  progress_bar_start(&inputs->bar, "Reading");
  bool ok = load_timeline(&inputs->loader, needs, timeline, error);
  progress_bar_stop(&inputs->bar);
  if (!ok) return false;
  ARRAY_EACH (trace, timeline->traces)
    inputs->warnings += print_warnings(trace_text(trace, trace->name), &trace->notes);
  inputs->warnings += print_warnings(NULL, &timeline->notes);
  return true;
}

int command_inputs_close(struct command_inputs *inputs, int status) {
  loader_free(&inputs->loader);
  reading_settings_free(&inputs->settings);
  return status == EXIT_DONE && inputs->settings.strict && inputs->warnings ? EXIT_GATE_FAILED : status;
}
