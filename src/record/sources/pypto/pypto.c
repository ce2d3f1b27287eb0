// The source that records PyPTO. Only the program can read its device buffers, so this points PyPTO's output
// at the run's folder, and collects what the program writes there after each launch and as it exits.
#include "abi/pypto.h"
#include "base/files.h"
#include "record/source.h"

extern const char embedded_pypto_sh[];

static bool call(struct source_run *run, const char *const *words, buffer *output, struct error *error) {
  return device_call(run->device, embedded_pypto_sh, words, output, error);
}

static bool prepare(struct source_run *run, struct error *error) {
  if (!run->plan->command) {
    error_set(error, "PyPTO reads its switches as it starts, so --with pypto needs a command");
    return FAIL_FIX(error, "give the command after --");
  }
  if (!run->plan->keep_running) return true;
  error_set(error, "--keep-running would leave PyPTO writing to a folder that Sonde removes");
  return FAIL_FIX(error, "leave it out with --with pypto");
}

static bool environment(struct source_run *run, text_list *settings, struct error *error UNUSED) {
  ARRAY_PUSH(*settings, memory_format("TILE_FWK_OUTPUT_DIR=%s", run->work));
  text_list_add(settings, "DUMP_DEVICE_PERF=true");
  return true;
}

static bool start(struct source_run *run, struct error *error) {
  return call(run, WORDS("pypto_start", run->work), NULL, error);
}

static bool list_files(struct source_run *run, text_list *files, struct error *error) {
  AUTO_BUFFER listing = {0};
  if (!call(run, WORDS("pypto_list", run->work), &listing, error)) return false;
  for (struct span rest = buffer_span(&listing); rest.size;) {
    span_take_prefix(&rest, "./");
    ARRAY_PUSH(*files, span_copy(span_take_until(&rest, '\0')));
  }
  return true;
}

// Releases differ in the middle of the name, and in a suffix.
static bool is_task_file(const char *path) {
  struct span name = span_of(path_name(path));
  return (span_starts_with(name, "tilefwk_L1_prof_data") || span_starts_with(name, "tilefwk_prof_data")) &&
         span_ends_with(name, ".json");
}

static bool is_swimlane_file(const char *path) {
  static const char *const names[] = {PYPTO3_RECORD_FILES};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (strcmp(path_name(path), names[i]) == 0) return true;
  return false;
}

// Adds each rank's folder once; with `profiled`, only those that hold a task file.
static void find_ranks(const text_list *files, bool profiled, text_list *ranks) {
  ARRAY_EACH (file, *files) {
    struct span rest = span_of(*file);
    AUTO_FREE char *rank = span_copy(span_take_until(&rest, '/'));
    if ((profiled ? is_task_file(*file) : rest.size > 0) && !text_list_contains(ranks, rank))
      text_list_add(ranks, rank);
  }
}

static bool check_ranks(struct source_run *run, const text_list *files, struct error *error) {
  AUTO(text_list_free) text_list ranks = {0}, profiled = {0};
  find_ranks(files, false, &ranks);
  find_ranks(files, true, &profiled);
  bool any = profiled.count > 0;
  ARRAY_EACH (rank, ranks)
    NOTE(&run->entry.notes, pypto_rank_without_tasks, any && !text_list_contains(&profiled, *rank),
         "%s has no " PYPTO_TASK_FILE ": that process launched nothing with runtime_debug_mode=1", *rank);
  NOTE(&run->entry.notes, pypto_last_launch, any,
       "PyPTO rewrites " PYPTO_TASK_FILE " after each launch, so it holds only the last one");
  ARRAY_EACH (file, *files) any |= is_swimlane_file(*file);
  if (any) return true;
  error_set(error, "the command wrote no " PYPTO_TASK_FILE " or swimlane records%s",
            files->count ? "" : ", nor any other file of PyPTO's");
  return FAIL_FIX(
      error, "have the program call pypto.set_debug_options(runtime_debug_mode=1), or give its jit decorator "
             "debug_options={\"runtime_debug_mode\": 1}, and let it finish a launch; for PyPTO 3, turn its "
             "swimlane on");
}

static bool stop(struct source_run *run, struct error *error) {
  AUTO(text_list_free) text_list files = {0};
  NOTE(&run->entry.notes, pypto_still_running, run->command->state == COMMAND_RUNNING,
       "the recording ended before the command did, so a file that PyPTO was writing may be cut "
       "short, and the rounds that it writes at exit are missing");
  return call(run, WORDS("pypto_gather", run->work), NULL, error) && list_files(run, &files, error) &&
         check_ranks(run, &files, error);
}

static bool fetch(struct source_run *run, struct error *error) {
  AUTO(text_list_free) text_list files = {0};
  bool ok = list_files(run, &files, error);
  ARRAY_EACH (file, files)
    ok = ok && source_run_store(run, run->work, *file, is_task_file(*file) || is_swimlane_file(*file), error);
  return ok;
}

const struct source pypto_source = {
    .name = "pypto",
    .description = "the tasks of Ascend PyPTO, core by core",
    .prepare = prepare,
    .environment = environment,
    .start = start,
    .stop = stop,
    .fetch = fetch,
};
