// Finding and parsing a folder's files. The task file and the machine traces are known by their content, and
// the side files by their names beside the task file.
#include "read/pypto/pypto.h"

#include "abi/pypto.h"
#include "base/files.h"
#include "base/threads.h"
#include "read/pypto/folder.h"
#include "read/pypto/raw.h"

static const char *const task_files[] = {PYPTO_TASK_FILE, "tilefwk_prof_data.json"};

static bool recognises(struct span head) {
  return pypto_raw_recognises(head) || pypto_machine_recognises(head) || pypto_tasks_recognises(head);
}

char *pypto_find_beside(const char *path, const char *name) {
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
  AUTO_FREE char *found = pypto_find_beside(path, name), *folder = path_folder(path);
  return found || (strlen(folder) > strlen(root) && is_beside_or_above(folder, name, root));
}

bool pypto_made_trace(const char *path, const char *root) {
  struct span name = span_of(path_name(path));
  static const char *const records[] = {PYPTO3_RECORD_FILES};
  for (size_t i = 0; span_starts_with(name, "merged_swimlane") && i < COUNT_OF(records); i++)
    if (is_beside_or_above(path, records[i], root)) return true;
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

// The task file and its side files are parsed side by side, each with notes of its own.
struct launch_reading {
  struct pypto_folder *folder;
  const char *path; // of the task file; NULL when it is a pipe
  struct stream *stream;
  bool is_raw, ok;
  note_list *notes, side_notes;
  struct error *error;
};

// A link to a task file leads to the rest of its launch.
static char *find_side_file(const char *task_path, const char *name) {
  char *found = pypto_find_beside(task_path, name);
  AUTO_FREE char *target = found ? NULL : realpath(task_path, NULL);
  return target ? pypto_find_beside(target, name) : found;
}

// Returns whether it is there.
static bool read_side_file(struct launch_reading *reading, enum side_file kind, const char *name) {
  AUTO_FREE char *path = reading->path ? find_side_file(reading->path, name) : NULL;
  if (!path) return false;
  struct stream *stream = NULL;
  struct error error;
  bool ok = stream_open(&stream, path, NULL, &error) &&
            parse_side_file(reading->folder, kind, stream, &reading->side_notes, &error);
  const char *fault = ok ? stream_damage(stream) : error.message;
  if (fault)
    NOTE(&reading->side_notes, side_file_unreadable, 1, "%s could not be read whole: %s", path_name(path),
         fault);
  stream_close(stream);
  return true;
}

// The simulator names its files PREFIXswim.json and PREFIXprogram.json.
static bool read_program(struct launch_reading *reading) {
  const char *name = reading->path ? path_name(reading->path) : "", *ending = strstr(name, "swim.json");
  AUTO_FREE char *twin = memory_format("%.*sprogram.json", ending ? (int)(ending - name) : 0, name);
  return read_side_file(reading, PROGRAM, twin) || read_side_file(reading, PROGRAM, "program.json");
}

static void read_side_files(struct launch_reading *reading) {
  const struct pypto_folder *folder = reading->folder;
  bool has_topology =
      read_side_file(reading, TOPOLOGY, "dyn_topo.txt") || read_side_file(reading, TOPOLOGY, "topo.json");
  bool has_program = read_program(reading);
  read_side_file(reading, SIGNALS, "mix_event_info.json");
  NOTE(&reading->side_notes, topology_missing, !has_topology,
       "no dyn_topo.txt or topo.json lies beside the task file, so tasks lack their names%s",
       folder->program.edges.count ? "" : " and dependencies");
  NOTE(&reading->side_notes, topology_missing, has_topology && !folder->topology.nodes.count,
       "the topology has no rows, so tasks lack their names");
  NOTE(&reading->side_notes, program_missing, has_topology && !has_program && !folder->topology.is_static,
       "no program.json lies beside the task file, so tasks lack their names, labels and operands");
}

static bool parse_raw(struct pypto_folder *folder, struct stream *stream, note_list *notes,
                      struct error *error) {
  AUTO_BUFFER tasks = {0}, machine = {0};
  return pypto_raw_decode(stream, &tasks, &machine, notes, error) &&
         pypto_tasks_parse(&tasks, &folder->tasks, notes, error) &&
         pypto_machine_parse(&machine, &folder->machine, notes, error);
}

static void read_launch_part(void *context, size_t part) {
  struct launch_reading *reading = context;
  if (part)
    read_side_files(reading);
  else if (reading->is_raw)
    reading->ok = parse_raw(reading->folder, reading->stream, reading->notes, reading->error);
  else
    reading->ok = pypto_tasks_read(reading->stream, &reading->folder->tasks, reading->notes, reading->error);
}

// `has_tasks` tells whether the task file has been met.
static bool parse_file(struct launch_reading *reading, unsigned threads, bool *has_tasks) {
  struct span head;
  if (!stream_peek(reading->stream, READER_HEAD_SIZE, &head, reading->error)) return false;
  reading->is_raw = pypto_raw_recognises(head);
  if (!reading->is_raw && pypto_machine_recognises(head))
    return pypto_machine_read(reading->stream, &reading->folder->machine, reading->notes, reading->error);
  if (*has_tasks) {
    error_set(reading->error, "the folder has another task file");
    return FAIL_FIX(reading->error, "read one at a time");
  }
  *has_tasks = true;
  threads_for_each(threads, 2, read_launch_part, reading);
  notes_merge(reading->notes, &reading->side_notes);
  notes_free(&reading->side_notes);
  return reading->ok;
}

static bool parse_files(struct pypto_folder *folder, struct input *input, const struct read_options *options,
                        struct trace *trace, struct error *error) {
  const char *task_path = NULL;
  bool has_tasks = false, any = false;
  for (size_t i = 0; i < input->files.count; i++) {
    struct launch_reading reading = {folder, input->stream ? NULL : input->files.items[i],
                                     .notes = &trace->notes, .error = error};
    if (!has_tasks) task_path = reading.path;
    bool ok = input_open(input, i, options->progress, &reading.stream, error) &&
              parse_file(&reading, options->threads, &has_tasks);
    if (reading.stream) input_close(reading.stream, trace);
    if (!ok)
      NOTE(&trace->notes, file_unreadable, 1, "%s: %s", path_name(input->files.items[i]), error->message);
    any |= ok;
  }
  if (!any && !folder->machine.lanes.count) return false;
  folder->tick_rate =
      pypto_find_tick_rate(folder, task_path, pypto_settings(options)->tick_rate, &trace->notes);
  return true;
}

static void folder_free(struct pypto_folder *folder) {
  pypto_tasks_free(&folder->tasks);
  pypto_topology_free(&folder->topology);
  pypto_program_free(&folder->program);
  pypto_signals_free(&folder->signals);
  pypto_machine_free(&folder->machine);
  directory_free(&folder->keys);
  ARRAY_FREE(folder->nodes);
  ARRAY_FREE(folder->task_keys);
  ARRAY_FREE(folder->task_slices);
}

static bool read_folder(struct input *input, const struct read_options *options, struct trace *trace,
                        struct error *error) {
  AUTO(folder_free) struct pypto_folder folder = {0};
  bool ok = parse_files(&folder, input, options, trace, error);
  // Their tasks stand for nodes that never ran, through which the graph leads as through any hub.
  pypto_tasks_remove_placeholders(&folder.tasks);
  if (ok && folder.tasks.cores.count) {
    pypto_index_graph(&folder, &trace->notes);
    pypto_fill_cores(&folder, options, trace);
    if (options->needs & NEED_WORK) pypto_fill_flows(&folder, trace);
  }
  if (ok && folder.machine.lanes.count)
    pypto_machine_fill(&folder.machine, folder.tick_rate, trace, options->needs);
  return ok;
}

const struct reader pypto_reader = {
    .name = "pypto",
    .description = "Ascend PyPTO's output folder",
    .options = &pypto_options,
    .recognises = recognises,
    .whole_of = whole_of,
    .read = read_folder,
};
