#include "cli/loading.h"

#include <sys/stat.h>

#include "base/files.h"
#include "base/pipeline.h"
#include "base/units.h"
#include "cli/choices.h"
#include "cli/command.h"
#include "cli/messages.h"
#include "cli/progress_bar.h"
#include "report/stored/part.h"

static const struct option options[] = {
    {"input-format", 0, "FORMAT", "read inputs as this format, whatever they look like", list_input_formats},
    {"symfs", 0, "DIR", "look for binaries under this copy of the device's root"},
    {"kallsyms", 0, "FILE", "the device's /proc/kallsyms"},
    {"tick-rate", 0, "RATE", "how fast an NPU's counter runs, such as 50MHz, where no file gives it"},
    {"cores", 0, "CUBE[,VECTOR]", "how many cores an NPU has (default: twice as many vector as cube)"},
    {"nx-generation", 0, "g1|g2", "read Arm NX statistics from an unknown device as a Mali-G1's or G2's"},
    {"threads", 0, "N", "use at most N threads (default: one for each processor allowed)"},
    {"strict", 0, NULL, "exit with status 1 on any warning"},
};
const struct option_group reading_options = OPTION_GROUP("Reading", options);

static const struct option selecting[] = {
    {"from", 0, "T", "leave out what is before this time from the input's start, such as 1.5ms"},
    {"until", 0, "T", "leave out what is after this time"},
    {"step", 0, "N", "only this step, with the work that it launched"},
    {"step-name", 0, "GLOB", "take the slices with this name as the steps"},
    {"track", 0, "GLOB", "only tracks with this name, or in a group with it; may be repeated"},
    {"name", 0, "GLOB", "only slices with this name, and samples with such a function; may be repeated"},
    {"side", 0, "host|device", "only one side"},
    {"min-duration", 0, "T", "only slices at least this long"},
};
const struct option_group selection_options = OPTION_GROUP("Selection", selecting);

static bool take_selection(struct selection *selection, const struct arguments *arguments,
                           struct error *error) {
  *selection = SELECT_EVERYTHING;
  arguments_values(arguments, "track", false, &selection->tracks);
  arguments_values(arguments, "name", false, &selection->names);
  const char *side = arguments_value(arguments, "side");
  for (enum side each = SIDE_HOST; side && each <= SIDE_DEVICE; each++)
    selection->hides_side[each] = strcmp(side, side_name(each)) != 0;
  if (selection->hides_side[SIDE_HOST] && selection->hides_side[SIDE_DEVICE])
    return FAIL(error, "--side takes host or device, not '%s'", side);
  return arguments_duration(arguments, "from", &selection->from, error) &&
         arguments_duration(arguments, "until", &selection->until, error) &&
         arguments_duration(arguments, "min-duration", &selection->min_duration, error) &&
         arguments_int(arguments, "step", 0, INT64_MAX, &selection->step, error) &&
         (selection->until == UNKNOWN || selection->from < selection->until ||
          FAIL(error, "--from must be before --until"));
}

static bool choose_reader(const char *name, const struct reader **reader, struct error *error) {
  return !name || (*reader = reader_named(name)) ||
         fail_unlisted(error, "input format", name, list_input_formats);
}

static bool take_tick_rate(const char *given, int64_t *rate, struct error *error) {
  static const char *const units[] = {"Hz", "kHz", "MHz", "GHz"};
  size_t size = given ? strspn(given, "0123456789.") : 0;
  for (size_t i = 0; given && i < COUNT_OF(units); i++)
    if (strcasecmp(given + size, units[i]) == 0 &&
        decimal_parse((struct span){given, size}, 3 * (int)i, rate) && *rate > 0)
      return true;
  return !given || FAIL(error, "--tick-rate takes a rate with its unit, such as 50MHz, not '%s'", given);
}

static bool take_cores(const char *given, struct read_options *read, struct error *error) {
  enum { CORE_LIMIT = 100000 };
  if (!given) return true;
  struct span vector = span_of(given), cube = span_take_until(&vector, ',');
  bool ok = span_to_int(cube, &read->cube_cores) && read->cube_cores > 0 && read->cube_cores <= CORE_LIMIT;
  if (ok) read->vector_cores = 2 * read->cube_cores;
  if (ok && strchr(given, ','))
    ok = span_to_int(vector, &read->vector_cores) && read->vector_cores >= 0 &&
         read->vector_cores <= CORE_LIMIT;
  return ok ||
         FAIL(error, "--cores takes the numbers of cube and vector cores, such as 24,48, not '%s'", given);
}

static bool take_nx_generation(const char *given, int *generation, struct error *error) {
  if (!given) return true;
  *generation = strcasecmp(given, "g1") == 0 ? 1 : strcasecmp(given, "g2") == 0 ? 2 : 0;
  return *generation || FAIL(error, "--nx-generation takes g1 or g2, not '%s'", given);
}

static bool take_options(struct loading *loading, const struct arguments *arguments, struct error *error) {
  int64_t threads = threads_available();
  if (!arguments_int(arguments, "threads", 1, INT64_MAX, &threads, error) ||
      !choose_reader(arguments_value(arguments, "input-format"), &loading->list.forced, error))
    return false;
  loading->options = (struct read_options){.threads = (unsigned)MIN(threads, THREADS_LIMIT),
                                           .symfs = arguments_value(arguments, "symfs"),
                                           .kallsyms = arguments_value(arguments, "kallsyms")};
  loading->options.step_name = arguments_value(arguments, "step-name");
  if (!take_selection(&loading->selection, arguments, error) ||
      !take_tick_rate(arguments_value(arguments, "tick-rate"), &loading->options.tick_rate, error) ||
      !take_nx_generation(arguments_value(arguments, "nx-generation"), &loading->options.nx_generation,
                          error) ||
      !take_cores(arguments_value(arguments, "cores"), &loading->options, error))
    return false;
  loading->strict = arguments_value(arguments, "strict");
  if (arguments->operands.count) return true;
  error_set(error, "no input was given");
  return FAIL_FIX(error, "name a profile, a capture folder, or - for standard input");
}

static bool check_symbol_paths(const struct read_options *read, struct error *error) {
  if (read->symfs && !path_is_folder(read->symfs))
    error_set(error, "%s: --symfs needs a folder, and this is none", read->symfs);
  else if (read->kallsyms && !path_is_file(read->kallsyms))
    error_set(error, "%s: --kallsyms needs a file, and this is none", read->kallsyms);
  else
    return true;
  return FAIL_FIX(error, "check the path");
}

// In the table's order, so that the order in which they were typed does not matter.
static const char *spell(struct strings *texts, const struct option_group *group,
                         const struct arguments *arguments) {
  AUTO_BUFFER flags = {0};
  for (const struct option *option = group->options; option < group->options + group->count; option++)
    ARRAY_EACH (given, arguments->given)
      if (given->option == option && option->argument && strcmp(option->name, "threads") != 0)
        buffer_format(&flags, " --%s %s", option->name, given->value);
  return strings_text(texts, strings_add(texts, buffer_span(&flags)));
}

int loading_prepare(struct loading *loading, const struct arguments *arguments) {
  *loading = (struct loading){0};
  struct error error;
  if (!take_options(loading, arguments, &error)) return print_error(EXIT_USAGE, &error);
  if (!check_symbol_paths(&loading->options, &error)) return print_error(EXIT_FILE, &error);
  allow_many_open_files();
  loading->given = (struct summary_options){
      spell(&loading->texts, &selection_options, arguments),
      spell(&loading->texts, &reading_options, arguments),
      arguments_value(arguments, "name") || arguments_value(arguments, "track") ||
          arguments_value(arguments, "side") || arguments_value(arguments, "min-duration")};
  return EXIT_DONE;
}

static int find_inputs(struct loading *loading, const struct arguments *arguments, bool takes_summaries) {
  int status = loading_prepare(loading, arguments);
  if (status != EXIT_DONE) return status;
  struct error error;
  loading->list.takes_summaries = takes_summaries;
  ARRAY_EACH (path, arguments->operands)
    if (!input_list_add(&loading->list, *path, &error)) return print_error(EXIT_FILE, &error);
  return EXIT_DONE;
}

int loading_open(struct loading *loading, const struct arguments *arguments) {
  return find_inputs(loading, arguments, false);
}

int loading_open_with_summaries(struct loading *loading, const struct arguments *arguments) {
  int status = find_inputs(loading, arguments, true);
  if (loading->list.summaries.count) input_list_settle_summaries(&loading->list);
  return status;
}

static bool fail_for_selection(const struct found_summary *summary, const char *wanted, struct error *error) {
  const char *stored = summary->options.selection;
  error_set(error,
            "%s: a summary keeps the selection that it was made with (%s), and cannot take another (%s)",
            summary->name, *stored ? stored + 1 : "none", *wanted ? wanted + 1 : "none");
  if (!*wanted) return FAIL_FIX(error, "select the same from the other inputs:%s", stored);
  return FAIL_FIX(error,
                  "give the inputs themselves, or summarise them again: sonde summarize%s -o DIR INPUT...",
                  wanted);
}

bool loading_agree(const struct loading *loadings, size_t count, struct summary_options *agreed,
                   struct error *error) {
  *agreed = loadings->given;
  bool settled = *agreed->selection;
  for (size_t i = 0; i < count; i++)
    ARRAY_EACH (input, loadings[i].list.inputs) settled |= !input->summary;
  for (size_t i = 0; i < count; i++)
    ARRAY_EACH (summary, loadings[i].list.summaries) {
      if (!settled) *agreed = summary->options;
      settled = true;
      if (strcmp(summary->options.selection, agreed->selection) != 0)
        return fail_for_selection(summary, agreed->selection, error);
    }
  return true;
}

// The inputs go to `answers`, to `timeline`, or to both.
struct run {
  struct loading *loading;
  struct read_options options;
  answer_list *answers;
  struct timeline *timeline;
  size_t started;
};

struct job {
  struct input *input;
  struct trace trace;
  answer_list answers;
  struct strings codes; // of stored notes
  bool ok;
  struct error error;
};

static enum pipeline_fill take_input(void *context, void *opaque, struct error *error) {
  (void)error;
  struct run *run = context;
  if (run->started == run->loading->list.inputs.count) return PIPELINE_END;
  ((struct job *)opaque)->input = &run->loading->list.inputs.items[run->started++];
  return PIPELINE_FILLED;
}

static void load_stored(const struct run *run, struct job *job) {
  struct input *input = job->input;
  answers_request_same(&job->answers, run->answers);
  const struct part_reading reading = {input->name, run->options.needs, &input->notes, &job->codes};
  job->ok = part_read(input->files.items[0], &reading, &job->answers, &job->error);
}

static void load_input(void *context, void *opaque) {
  const struct run *run = context;
  struct job *job = opaque;
  if (job->input->summary) {
    load_stored(run, job);
    return;
  }
  job->ok = input_load(job->input, &run->options, &job->trace, &job->error);
  if (!job->ok || !run->answers) return;
  trace_select(&job->trace, &run->loading->selection);
  answers_request_same(&job->answers, run->answers);
  answers_fold(&job->answers, &job->trace, run->options.threads);
  // The input keeps the notes until they are printed.
  notes_free(&job->input->notes);
  notes_merge(&job->input->notes, &job->trace.notes);
  if (!run->timeline) trace_free(&job->trace);
}

static bool keep_input(void *context, void *opaque, struct error *error) {
  const struct run *run = context;
  struct job *job = opaque;
  struct strings *texts = &run->loading->texts;
  if (job->input->summary)
    ARRAY_EACH (note, job->input->notes)
      note->code = strings_text(texts, strings_add_text(texts, note->code));
  if (!job->ok) {
    *error = job->error;
    return false;
  }
  if (run->answers) answers_merge(run->answers, &job->answers);
  if (run->timeline && !job->input->summary) ARRAY_PUSH(run->timeline->traces, job->trace);
  job->trace = (struct trace){0};
  return true;
}

static void release_job(void *opaque) {
  struct job *job = opaque;
  trace_free(&job->trace);
  answers_free(&job->answers);
  strings_free(&job->codes);
}

// Threads go to inputs first, and what is left over to the blocks inside each.
static bool load_all(struct run *run, unsigned needs, struct error *error) {
  const struct loading *loading = run->loading;
  struct progress_bar bar;
  progress_bar_start(&bar, "Reading");
  ARRAY_EACH (input, loading->list.inputs) progress_expect(&bar.progress, input->size);
  unsigned side_by_side = (unsigned)MIN(loading->options.threads, loading->list.inputs.count);
  run->options = loading->options;
  run->options.needs = loading->strict ? NEED_EVERYTHING : needs | selection_needs(&loading->selection);
  run->options.threads /= MAX(side_by_side, 1);
  run->options.progress = &bar.progress;
  const struct pipeline pipeline = {run, sizeof(struct job), take_input, load_input, keep_input, release_job};
  bool ok = pipeline_run(&pipeline, side_by_side, error);
  progress_bar_stop(&bar);
  return ok;
}

bool loading_answer(struct loading *loading, answer_list *answers, struct error *error) {
  return loading_answer_and_keep(loading, answers, 0, NULL, error);
}

bool loading_answer_and_keep(struct loading *loading, answer_list *answers, unsigned needs,
                             struct timeline *kept, struct error *error) {
  answers_request_note_sources(answers);
  if (!load_all(&(struct run){loading, .answers = answers, .timeline = kept}, needs | answers_needs(answers),
                error))
    return false;
  ARRAY_EACH (input, loading->list.inputs) loading->warnings += print_warnings(input->name, &input->notes);
  note_list notes = {0};
  ARRAY_EACH (summary, loading->list.summaries) {
    const char *reading = loading->given.reading;
    NOTE_WARNING(&summary->notes, "summary_read_otherwise",
                 *reading && strcmp(reading, summary->options.reading) != 0,
                 "%s is a summary, so%s does not apply to it", summary->name, reading);
    notes_merge(&notes, &summary->notes);
  }
  answers_finish(answers, &notes);
  loading->warnings += print_warnings(NULL, &notes);
  if (kept) {
    ARRAY_EACH (input, loading->list.inputs) notes_merge(&kept->notes, &input->notes);
    notes_merge(&kept->notes, &notes);
  }
  notes_free(&notes);
  return true;
}

bool loading_merge(struct loading *loading, unsigned needs, struct timeline *timeline, struct error *error) {
  if (!load_all(&(struct run){loading, .timeline = timeline}, needs, error)) return false;
  timeline_align(timeline);
  ARRAY_EACH (trace, timeline->traces) trace_select(trace, &loading->selection);
  ARRAY_EACH (trace, timeline->traces)
    loading->warnings += print_warnings(trace_text(trace, trace->name), &trace->notes);
  loading->warnings += print_warnings(NULL, &timeline->notes);
  return true;
}

bool loading_spares(const struct loading *loading, const char *path, struct error *error) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return true;
  ARRAY_EACH (input, loading->list.inputs)
    ARRAY_EACH (file, input->files) {
      struct stat other;
      if (stat(*file, &other) != 0 || other.st_dev != status.st_dev || other.st_ino != status.st_ino)
        continue;
      error_set(error, "%s: it is one of the inputs, and would be replaced", path);
      return FAIL_FIX(error, "write somewhere else");
    }
  return true;
}

int loading_close(struct loading *loading, int status) {
  input_list_free(&loading->list);
  selection_free(&loading->selection);
  strings_free(&loading->texts);
  return status == EXIT_DONE && loading->strict && loading->warnings ? EXIT_GATE_FAILED : status;
}
