// Finding and reading the files of one capture of PyPTO 3.
#include "base/files.h"
#include "read/names/vendors.h"
#include "read/pypto/pypto.h"
#include "read/pypto3/capture.h"

// The writer puts the level first, but another tool may have moved the keys.
static bool recognises(struct span head) {
  return span_starts_with(span_trim(head), "{") &&
         NAME_ANY(span_contains, head, "_swimlane_level\"", "\"l2_perf_level\"", "\"aicore_tasks\"",
                  "\"aicpu_");
}

typedef void capture_parser(struct swimlane_capture *capture, struct json *json);

// What came before any damage is kept.
static bool parse(struct swimlane_capture *capture, struct stream *stream, capture_parser *parser,
                  struct error *error) {
  struct document document = {stream};
  bool ok = document_read_rest(&document, error);
  if (ok) {
    AUTO(json_close) struct json json = json_open(&document.text);
    parser(capture, &json);
    ok = document_check(&document, &json, error);
  }
  buffer_free(&document.text);
  return ok;
}

static void read_side_file(struct swimlane_capture *capture, const char *path, capture_parser *parser) {
  struct stream *stream = NULL;
  struct error error;
  if (!stream_open(&stream, path, NULL, &error) || !parse(capture, stream, parser, &error))
    NOTE(&capture->trace->notes, side_file_unreadable, 1, "%s could not be read whole: %s", path_name(path),
         error.message);
  stream_close(stream);
}

// A compressed copy beside a map is no other map.
static void find_name_maps(const char *path, text_list *maps) {
  AUTO_FREE char *folder = path_folder(path);
  AUTO(text_list_free) text_list names = {0};
  struct error ignored;
  if (!folder_list(folder, &names, &ignored)) return;
  ARRAY_EACH (name, names) {
    if (!span_starts_with(span_of(*name), "name_map") || !strstr(*name, ".json")) continue;
    AUTO_FREE char *plain = path_without_compression(*name);
    if (!plain || !text_list_contains(&names, plain)) ARRAY_PUSH(*maps, path_join(folder, *name));
  }
}

// A link to the records leads to the rest of their capture.
static void read_side_files(struct swimlane_capture *capture, const char *path) {
  AUTO_FREE char *graph = path ? pypto_find_beside(path, "deps.json") : NULL;
  AUTO_FREE char *target = path && !graph ? realpath(path, NULL) : NULL;
  if (target) graph = pypto_find_beside(target, "deps.json");
  if (graph) read_side_file(capture, graph, swimlane_parse_graph);
  AUTO(text_list_free) text_list maps = {0};
  if (path) find_name_maps(graph ? graph : path, &maps);
  if (maps.count == 1) read_side_file(capture, *maps.items, swimlane_parse_names);
  note_list *notes = &capture->trace->notes;
  NOTE(notes, task_graph_missing, !graph,
       "no deps.json lies beside the records, so tasks lack their kernels and dependencies; run with dep_gen "
       "on");
  NOTE(notes, kernel_names_missing, graph && maps.count != 1,
       "%s beside the records, so kernels go by their ids",
       maps.count ? "several name maps lie" : "no name_map_*.json lies");
}

static void capture_free(struct swimlane_capture *capture) {
  ARRAY_FREE(capture->core_types);
  ARRAY_FREE(capture->records);
  directory_free(&capture->dispatch_rows);
  ARRAY_FREE(capture->dispatches);
  ARRAY_FREE(capture->phases);
  directory_free(&capture->task_numbers);
  ARRAY_FREE(capture->tasks);
  ARRAY_FREE(capture->edges);
  keys_free(&capture->kernel_ids);
  ARRAY_FREE(capture->kernel_names);
}

// A file that is cut short or damaged gives the records before that point.
static bool read_records(struct swimlane_capture *capture, struct stream *stream, struct error *error) {
  struct document document = {stream};
  struct document_parser parser = {&document, error, json_open(&document.text)};
  swimlane_parse_records(capture, &parser);
  bool is_whole = !parser.unreadable && document_check(&document, &parser.json, error);
  json_close(&parser.json);
  buffer_free(&document.text);
  if (is_whole) return true;
  if (parser.unreadable || !capture->records.count || capture->tick_rate <= 0) return false;
  NOTE(&capture->trace->notes, cut_short, 1, "%s; what came before that was read", error->message);
  return true;
}

static bool read_capture(struct input *input, const struct read_options *options, struct trace *trace,
                         struct error *error) {
  AUTO(capture_free) struct swimlane_capture capture = {trace, options->needs, .threads_group = NONE};
  const char *path = input->stream ? NULL : input->files.items[0];
  struct stream *stream;
  if (!input_open(input, 0, options->progress, &stream, error)) return false;
  bool ok = read_records(&capture, stream, error);
  input_close(stream, trace);
  if (!ok) return false;
  if (capture.tick_rate <= 0) {
    error_set(error, "its metadata gives no clock_freq_hz, so its ticks cannot be turned into time");
    return FAIL_FIX(error, "give the file as PyPTO's runtime wrote it");
  }
  read_side_files(&capture, path);
  swimlane_fill(&capture);
  return true;
}

const struct reader pypto3_reader = {
    .name = "pypto3",
    .description = "PyPTO 3's swimlane records, with deps.json and the name map",
    .recognises = recognises,
    .read = read_capture,
};
