// Finding and parsing a folder's files. The task file and the machine traces are known by their content, and
// the side files by their names beside the task file.
#include "read/pypto/pypto.h"

#include "base/files.h"
#include "read/pypto/folder.h"
#include "read/pypto/raw.h"

static const char *const task_files[] = {"tilefwk_L1_prof_data.json", "tilefwk_prof_data.json"};

static bool recognises(struct span head) {
  return pypto_raw_recognises(head) || pypto_machine_recognises(head) || pypto_tasks_recognises(head);
}

// NULL when it is not there, plain or compressed.
static char *find_beside(const char *path, const char *name) {
  static const char *const endings[] = {"", ".gz", ".zst"};
  AUTO_FREE char *folder = path_folder(path);
  for (size_t i = 0; i < COUNT_OF(endings); i++) {
    char *found = memory_format("%s/%s%s", folder, name, endings[i]);
    if (path_is_file(found)) return found;
    free(found);
  }
  return NULL;
}

static bool is_beside_or_above(const char *path, const char *name, const char *root) {
  AUTO_FREE char *found = find_beside(path, name), *folder = path_folder(path);
  return found || (strlen(folder) > strlen(root) && is_beside_or_above(folder, name, root));
}

bool pypto_made_trace(const char *path, const char *root) {
  struct span name = span_of(path_name(path));
  if (span_starts_with(name, "merged_swimlane.json"))
    return is_beside_or_above(path, task_files[0], root) || is_beside_or_above(path, task_files[1], root);
  if (!span_take_prefix(&name, "machine_runtime_operator_trace_")) return false;
  struct span number = span_take_until(&name, '.');
  AUTO_FREE char *raw = memory_format("machine_trace_perf_data_%.*s.json", SPAN_FORMAT(number));
  return is_beside_or_above(path, raw, root);
}

// A task file that was renamed is a launch that someone kept, and so an input of its own.
static char *whole_of(const char *path, struct span head) {
  struct span name = span_of(path_name(path));
  bool belongs = pypto_machine_recognises(head)
                     ? span_starts_with(name, "machine_trace_perf_data")
                     : span_starts_with(name, task_files[0]) || span_starts_with(name, task_files[1]);
  return belongs ? path_folder(path) : NULL;
}

enum side_file { TOPOLOGY, PROGRAM, SIGNALS };

static bool parse_side_file(struct pypto_folder *folder, enum side_file kind, struct stream *stream,
                            note_list *notes, struct error *error) {
  if (kind == TOPOLOGY) return pypto_topology_read(stream, &folder->topology, notes, error);
  if (kind == PROGRAM) return pypto_program_read(stream, &folder->program, error);
  return pypto_signals_read(stream, &folder->signals, error);
}

// Returns whether it is there.
static bool read_side_file(struct pypto_folder *folder, enum side_file kind, const char *beside,
                           const char *name, struct trace *trace) {
  AUTO_FREE char *path = beside ? find_beside(beside, name) : NULL;
  if (!path) return false;
  struct stream *stream = NULL;
  struct error error;
  if (!stream_open(&stream, path, NULL, &error) ||
      !parse_side_file(folder, kind, stream, &trace->notes, &error))
    NOTE_WARNING(&trace->notes, "side_file_unreadable", 1, "%s is of little or no use: %s", path_name(path),
                 error.message);
  if (stream) input_close(stream, trace);
  return true;
}

// The simulator names its files PREFIXswim.json and PREFIXprogram.json.
static bool read_program(struct pypto_folder *folder, const char *path, struct trace *trace) {
  const char *name = path ? path_name(path) : "", *ending = strstr(name, "swim.json");
  AUTO_FREE char *twin = memory_format("%.*sprogram.json", ending ? (int)(ending - name) : 0, name);
  return read_side_file(folder, PROGRAM, path, twin, trace) ||
         read_side_file(folder, PROGRAM, path, "program.json", trace);
}

static void read_side_files(struct pypto_folder *folder, const char *path, unsigned needs,
                            struct trace *trace) {
  bool has_topology = read_side_file(folder, TOPOLOGY, path, "dyn_topo.txt", trace) ||
                      read_side_file(folder, TOPOLOGY, path, "topo.json", trace);
  bool has_program = read_program(folder, path, trace);
  NOTE_INFO(&trace->notes, "topology_missing", !has_topology,
            "no dyn_topo.txt or topo.json lies beside the task file, so tasks lack their names%s",
            folder->program.edges.count ? "" : " and dependencies");
  NOTE_INFO(&trace->notes, "program_missing", has_topology && !has_program && !folder->topology.is_static,
            "no program.json lies beside the task file, so tasks lack their names, labels and operands");
  if (folder->tasks.syncs.count && needs & NEED_ARGUMENTS)
    read_side_file(folder, SIGNALS, path, "mix_event_info.json", trace);
}

static bool parse_raw(struct pypto_folder *folder, struct stream *stream, note_list *notes,
                      struct error *error) {
  AUTO_BUFFER tasks = {0}, machine = {0};
  return pypto_raw_decode(stream, &tasks, &machine, notes, error) &&
         pypto_tasks_parse(&tasks, &folder->tasks, notes, error) &&
         pypto_machine_parse(&machine, &folder->machine, notes, error);
}

// `has_tasks` tells whether the task file has been met.
static bool parse_file(struct pypto_folder *folder, struct stream *stream, bool *has_tasks, note_list *notes,
                       struct error *error) {
  struct span head;
  if (!stream_peek(stream, READER_HEAD_SIZE, &head, error)) return false;
  bool is_raw = pypto_raw_recognises(head);
  if (!is_raw && pypto_machine_recognises(head))
    return pypto_machine_read(stream, &folder->machine, notes, error);
  if (*has_tasks) {
    error_set(error, "the folder has another task file");
    return FAIL_FIX(error, "read one at a time");
  }
  *has_tasks = true;
  return is_raw ? parse_raw(folder, stream, notes, error)
                : pypto_tasks_read(stream, &folder->tasks, notes, error);
}

static bool parse_files(struct pypto_folder *folder, struct input *input, const struct read_options *options,
                        struct trace *trace, struct error *error) {
  const char *task_path = NULL;
  bool piped = input->stream, has_tasks = false, any = false;
  for (size_t i = 0; i < input->files.count; i++) {
    struct stream *stream = NULL;
    bool had_tasks = has_tasks;
    bool ok = input_open(input, i, options->progress, &stream, error) &&
              parse_file(folder, stream, &has_tasks, &trace->notes, error);
    if (stream) input_close(stream, trace);
    if (has_tasks && !had_tasks && !piped) task_path = input->files.items[i];
    if (!ok)
      NOTE_WARNING(&trace->notes, "file_unreadable", 1, "%s: %s", path_name(input->files.items[i]),
                   error->message);
    any |= ok;
  }
  if (!any && !folder->machine.lanes.count) return false;
  if (folder->tasks.tasks.count) read_side_files(folder, task_path, options->needs, trace);
  folder->tick_rate = pypto_find_tick_rate(folder, task_path, options->tick_rate, &trace->notes);
  return true;
}

static void folder_free(struct pypto_folder *folder) {
  pypto_tasks_free(&folder->tasks);
  pypto_topology_free(&folder->topology);
  pypto_program_free(&folder->program);
  pypto_signals_free(&folder->signals);
  pypto_machine_free(&folder->machine);
  keys_free(&folder->keys);
  ARRAY_FREE(folder->nodes);
  ARRAY_FREE(folder->task_keys);
  ARRAY_FREE(folder->task_slices);
}

static bool read_folder(struct input *input, const struct read_options *options, struct trace *trace,
                        struct error *error) {
  struct pypto_folder folder = {0};
  bool ok = parse_files(&folder, input, options, trace, error);
  if (ok && folder.tasks.cores.count) {
    pypto_index_graph(&folder, &trace->notes);
    pypto_fill_cores(&folder, options, trace);
    if (options->needs & NEED_WORK) pypto_fill_flows(&folder, trace);
  }
  if (ok && folder.machine.lanes.count)
    pypto_machine_fill(&folder.machine, folder.tick_rate, trace, options->needs);
  folder_free(&folder);
  return ok;
}

const struct reader pypto_reader = {
    .name = "pypto",
    .description = "Ascend PyPTO's output folder",
    .recognises = recognises,
    .whole_of = whole_of,
    .read = read_folder,
};
