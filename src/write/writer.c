#include "write/writer.h"

#include <unistd.h>

#include "base/files.h"

const struct writer *const writers[] = {&perfetto_writer, &trace_json_writer,  &pprof_writer,
                                        &folded_writer,   &flame_graph_writer, &sqlite_writer,
                                        &csv_writer,      &arrow_writer,       &html_writer};
const size_t writer_count = COUNT_OF(writers);

const struct writer *writer_named(const char *name) {
  for (size_t i = 0; i < writer_count; i++)
    if (strcmp(writers[i]->name, name) == 0) return writers[i];
  return NULL;
}

const struct writer *writer_for_path(const char *path) {
  struct span whole = span_of(path), plain = whole;
  if (span_ends_with(whole, ".gz")) plain.size -= 3;
  for (size_t i = 0; i < writer_count; i++)
    for (size_t j = 0; j < COUNT_OF(writers[i]->extensions) && writers[i]->extensions[j]; j++)
      if (span_ends_with(whole, writers[i]->extensions[j]) ||
          span_ends_with(plain, writers[i]->extensions[j]))
        return writers[i];
  return NULL;
}

bool writer_check_path(const struct writer *writer, const char *path, struct error *error) {
  if (!writer->write_folder) return true;
  bool is_folder = path_is_folder(path);
  if (strcmp(path, "-") == 0 || span_ends_with(span_of(path), ".gz") ||
      (!is_folder && access(path, F_OK) == 0)) {
    error_set(error, "%s: the format %s is a folder, with a file for each table", path, writer->name);
    return FAIL_FIX(error, "name a new folder; for one table, use sonde query --format %s", writer->name);
  }
  AUTO(text_list_free) text_list names = {0};
  bool ok = !is_folder || folder_list(path, &names, error);
  ARRAY_EACH (name, names) {
    if (!ok || writer->wrote_file(path, *name)) continue;
    error_set(error, "%s: it holds %s, which is no part of an older export", path, *name);
    ok = FAIL_FIX(error, "name a new or empty folder");
  }
  return ok;
}

static bool run_in_folder(const struct writer *writer, const char *path, const struct timeline *timeline,
                          const struct write_options *options, struct error *error) {
  struct folder_output output;
  folder_output_open(&output, path);
  if ((writer->write_folder(&output, timeline, options, error) || FAIL_IN(error, "%s", path)) &&
      writer_check_path(writer, path, error))
    return folder_output_commit(&output, error);
  folder_output_abandon(&output);
  return false;
}

bool writer_run(const struct writer *writer, const char *path, const struct timeline *timeline,
                const struct write_options *options, struct error *error) {
  if (writer->write_folder) return run_in_folder(writer, path, timeline, options, error);
  struct sink sink;
  if (!sink_open(&sink, path, writer->always_gzip || span_ends_with(span_of(path), ".gz"), error))
    return false;
  if ((!writer->is_binary || output_accepts_binary(&sink.output, error)) &&
      (writer->write(&sink, timeline, options, error) || FAIL_IN(error, "%s", path)))
    return sink_finish(&sink, error);
  sink_abandon(&sink);
  return false;
}
