#include "load/loader.h"

#include <sys/stat.h>

#include "base/pipeline.h"
#include "load/run_starts.h"
#include "store/part.h"
#include "store/times.h"

bool loader_find_inputs(struct loader *loader, char *const *paths, size_t count, bool takes_summaries,
                        struct error *error) {
  loader->list.forced = loader->options->format;
  loader->list.takes_summaries = takes_summaries;
  for (size_t i = 0; i < count; i++)
    if (!input_list_add(&loader->list, paths[i], error)) return false;
  input_list_settle_exports(&loader->list);
  input_list_settle_graph_captures(&loader->list);
  if (loader->list.summaries.count) input_list_settle_summaries(&loader->list);
  return true;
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

bool loaders_agree(const struct loader *const *loaders, size_t count, struct summary_options *agreed,
                   struct error *error) {
  *agreed = loaders[0]->options->as_flags;
  bool settled = *agreed->selection;
  for (size_t i = 0; i < count; i++)
    ARRAY_EACH (input, loaders[i]->list.inputs) settled |= !input->summary;
  for (size_t i = 0; i < count; i++)
    ARRAY_EACH (summary, loaders[i]->list.summaries) {
      if (!settled) *agreed = summary->options;
      settled = true;
      if (strcmp(summary->options.selection, agreed->selection) != 0)
        return fail_for_selection(summary, agreed->selection, error);
    }
  return true;
}

// One reading of all inputs. They go to `answers`, to `timeline`, or to both.
struct pass {
  struct loader *loader;
  struct read_options options;
  answer_list *answers;
  struct timeline *timeline;
  bool cuts;
  size_t started;
  // By input
  struct input_times *times;
  struct trace *traces; // between loading and keeping
  int64_t *delays;      // once a first reading has found them
};

// One file.
struct job {
  size_t first, count; // its inputs
  answer_list answers;
  bool ok;
  struct error error;
};

static size_t count_files(const struct input_list *list) {
  size_t files = 0;
  for (size_t i = 0; i < list->inputs.count;
       i += inputs_in_file(list->inputs.items + i, list->inputs.count - i))
    files++;
  return files;
}

static enum pipeline_fill take_file(void *context, void *opaque, struct error *error UNUSED) {
  struct pass *pass = context;
  struct job *job = opaque;
  const struct input_list *list = &pass->loader->list;
  if (pass->started == list->inputs.count) return PIPELINE_END;
  job->first = pass->started;
  job->count = inputs_in_file(list->inputs.items + job->first, list->inputs.count - job->first);
  pass->started += job->count;
  return PIPELINE_FILLED;
}

static struct input *input_at(const struct pass *pass, size_t index) {
  return &pass->loader->list.inputs.items[index];
}

static void place_stored(const struct pass *pass, size_t index) {
  struct stored_times stored = {0};
  if (pass->loader->list.inputs.count > 1) stored_times_read(input_at(pass, index)->files.items[0], &stored);
  pass->times[index].placement = stored.placement;
}

static bool take_loaded(const struct pass *pass, const struct job *job) {
  struct trace *ahead = pass->loader->ahead;
  if (!ahead) return false;
  for (size_t i = job->first; i < job->first + job->count; i++) {
    pass->traces[i] = ahead[i];
    ahead[i] = (struct trace){0};
    notes_keep_relevant(&pass->traces[i].notes, pass->options.needs);
    if (pass->options.needs & NEED_COMMAND_LINES) continue;
    ARRAY_EACH (group, pass->traces[i].groups) group->command = 0;
  }
  return true;
}

static bool load_traces(const struct pass *pass, struct job *job) {
  if (pass->traces[job->first].format) return true;
  if (!take_loaded(pass, job) && !inputs_load(input_at(pass, job->first), job->count, &pass->options,
                                              pass->traces + job->first, &job->error))
    return false;
  for (size_t i = job->first; i < job->first + job->count; i++) {
    struct input *input = input_at(pass, i);
    input->provenance = input_provenance(input, &pass->traces[i]);
    pass->times[i].placement = placement_of(&pass->traces[i], input->provenance);
  }
  return true;
}

// The first reading. It keeps the traces of a pipe, which has no second, and of the only file, which needs
// none.
static void place_file(void *context, void *opaque) {
  const struct pass *pass = context;
  struct job *job = opaque;
  struct input *inputs = input_at(pass, job->first);
  job->ok = true;
  if (inputs->summary) {
    place_stored(pass, job->first);
  } else if (inputs->stream || pass->timeline || pass->loader->ahead ||
             job->count == pass->loader->list.inputs.count) {
    job->ok = load_traces(pass, job);
  } else {
    AUTO_FREE struct placement *placements = NEW(struct placement, job->count);
    job->ok = inputs_place(inputs, job->count, pass->options, placements, &job->error);
    for (size_t i = 0; i < job->count; i++) pass->times[job->first + i].placement = placements[i];
  }
}

static bool check_job(void *context UNUSED, void *opaque, struct error *error) {
  const struct job *job = opaque;
  if (!job->ok) *error = job->error;
  return job->ok;
}

static void load_stored(const struct pass *pass, struct job *job) {
  struct input *input = input_at(pass, job->first);
  const struct part_reading reading = {input->name, pass->options.needs, &input->notes};
  job->ok = part_read(input->files.items[0], &reading, &job->answers, &job->error);
  if (!job->ok) return;
  place_stored(pass, job->first);
  input_times_take_window(&pass->times[job->first], &job->answers);
}

static void fold_input(const struct pass *pass, struct job *job, size_t index) {
  struct trace *trace = &pass->traces[index];
  int64_t run_start = time_clamp(trace->origin - (pass->delays ? pass->delays[index] : 0));
  struct trace view = trace_view(trace, &pass->loader->options->selection, run_start);
  answer_list answers = {0};
  answers_request_same(&answers, pass->answers);
  answers_fold(&answers, &view, pass->options.threads);
  input_times_take_window(&pass->times[index], &answers);
  answers_merge(&job->answers, &answers);
  // The input keeps the notes until they are printed.
  notes_free(&input_at(pass, index)->notes);
  notes_merge(&input_at(pass, index)->notes, &view.notes);
  trace_free(&view);
  trace->origin = run_start;
  if (!pass->timeline) trace_free(trace);
}

static void load_file(void *context, void *opaque) {
  const struct pass *pass = context;
  struct job *job = opaque;
  if (pass->answers) answers_request_same(&job->answers, pass->answers);
  if (input_at(pass, job->first)->summary) {
    job->ok = true;
    if (pass->answers) load_stored(pass, job);
    return;
  }
  job->ok = load_traces(pass, job);
  for (size_t i = 0; job->ok && pass->answers && i < job->count; i++) fold_input(pass, job, job->first + i);
}

static bool keep_file(void *context, void *opaque, struct error *error) {
  const struct pass *pass = context;
  struct job *job = opaque;
  struct input *first = input_at(pass, job->first);
  if (!check_job(context, job, error)) return false;
  if (pass->answers) answers_merge(pass->answers, &job->answers);
  for (size_t i = 0; pass->timeline && !first->summary && i < job->count; i++)
    timeline_add(pass->timeline, &pass->traces[job->first + i], first[i].provenance);
  return true;
}

static void release_job(void *opaque) {
  struct job *job = opaque;
  answers_free(&job->answers);
}

static bool find_delays(struct pass *pass, unsigned threads, struct error *error) {
  const struct pipeline pipeline = {pass, sizeof(struct job), take_file, place_file, check_job, release_job};
  if (!pipeline_run(&pipeline, threads, error)) return false;
  pass->delays = input_times_delays(pass->times, pass->loader->list.inputs.count);
  pass->started = 0;
  return true;
}

static void free_traces(struct trace *traces, size_t count) {
  for (size_t i = 0; traces && i < count; i++) trace_free(&traces[i]);
  free(traces);
}

// Threads go to files first, and what is left over to the blocks inside each. The caller frees `times`, and
// `traces` if they have nowhere to go.
static bool load_all(struct pass *pass, unsigned needs, struct error *error) {
  const struct loader *loader = pass->loader;
  size_t count = loader->list.inputs.count;
  ARRAY_EACH (input, loader->list.inputs) progress_expect(loader->options->reading.progress, input->size);
  unsigned side_by_side = (unsigned)MIN(loader->options->reading.threads, count_files(&loader->list));
  pass->options = loader->options->reading;
  pass->options.needs |= needs | selection_needs(&loader->options->selection);
  if (pass->cuts) pass->options.cut = &loader->options->selection;
  pass->options.threads /= MAX(side_by_side, 1);
  pass->times = NEW(struct input_times, count);
  pass->traces = NEW(struct trace, count);
  const struct pipeline pipeline = {pass, sizeof(struct job), take_file, load_file, keep_file, release_job};
  bool needs_delays = pass->answers && count > 1 && selection_has_window(&loader->options->selection);
  bool ok = (!needs_delays || find_delays(pass, side_by_side, error)) &&
            pipeline_run(&pipeline, side_by_side, error);
  if (pass->answers || pass->timeline) free_traces(pass->traces, count);
  free(pass->delays);
  return ok;
}

bool load_answers(struct loader *loader, answer_list *answers, unsigned needs, struct timeline *kept,
                  struct error *error) {
  answers_request_note_sources(answers);
  struct pass pass = {loader, .answers = answers, .timeline = kept};
  bool ok = load_all(&pass, needs | answers_needs(answers), error);
  AUTO_FREE struct input_times *times = pass.times;
  if (!ok) return false;
  ARRAY_EACH (summary, loader->list.summaries) {
    const char *reading = loader->options->as_flags.reading;
    NOTE(&summary->notes, summary_read_otherwise, *reading && strcmp(reading, summary->options.reading) != 0,
         "%s is a summary, so%s does not apply to it", summary->name, reading);
    notes_merge(&loader->notes, &summary->notes);
  }
  answers_finish(answers, &loader->notes);
  answers_count_from_runs(answers, loader->list.inputs.items, times, loader->list.inputs.count);
  if (kept) {
    timeline_select(kept, &loader->options->selection);
    ARRAY_EACH (input, loader->list.inputs) notes_merge(&kept->notes, &input->notes);
    notes_merge(&kept->notes, &loader->notes);
  }
  return true;
}

bool load_ahead(struct loader *loader, struct error *error) {
  struct pass pass = {loader};
  bool ok = load_all(&pass, NEED_EVERYTHING | NEED_COMMAND_LINES, error);
  free(pass.times);
  loader->ahead = pass.traces;
  return ok;
}

bool load_timeline(struct loader *loader, unsigned needs, struct timeline *timeline, struct error *error) {
  const struct selection *selection = &loader->options->selection;
  // A window counts from the start of a run, which several inputs show only once they are all read.
  bool has_place =
      selection->step != UNKNOWN || (selection_has_window(selection) && loader->list.inputs.count == 1);
  struct pass pass = {loader, .timeline = timeline, .cuts = loader->only_exports && has_place};
  bool ok = load_all(&pass, needs, error);
  free(pass.times);
  if (!ok) return false;
  timeline_align(timeline, loader->options->reading.threads);
  timeline_select(timeline, &loader->options->selection);
  return true;
}

bool loader_spares(const struct loader *loader, const char *path, struct error *error) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return true;
  ARRAY_EACH (input, loader->list.inputs)
    ARRAY_EACH (file, input->files) {
      struct stat other;
      if (stat(*file, &other) != 0 || other.st_dev != status.st_dev || other.st_ino != status.st_ino)
        continue;
      error_set(error, "%s: it is one of the inputs, and would be replaced", path);
      return FAIL_FIX(error, "write somewhere else");
    }
  return true;
}

void loader_free(struct loader *loader) {
  free_traces(loader->ahead, loader->list.inputs.count);
  input_list_free(&loader->list);
  notes_free(&loader->notes);
}
