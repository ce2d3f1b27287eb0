#include "write/writer.h"

const struct writer *const writers[] = {&perfetto_writer, &trace_json_writer, &pprof_writer, &folded_writer,
                                        &flame_graph_writer};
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

bool writer_run(const struct writer *writer, const char *path, const struct timeline *timeline,
                const struct write_options *options, struct error *error) {
  struct sink sink;
  if (!sink_open(&sink, path, writer->always_gzip || span_ends_with(span_of(path), ".gz"), error))
    return false;
  if (writer->write(&sink, timeline, options, error)) return sink_finish(&sink, error);
  sink_abandon(&sink);
  return FAIL_IN(error, "%s", path);
}
