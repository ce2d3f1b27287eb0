// The table of output formats.
#pragma once

#include "model/timeline.h"
#include "wire/sink.h"

struct write_options {
  const char *metric; // for formats that show one: its name, or NULL for the most telling
  bool count;         // weigh every sample as 1
  unsigned threads;
  note_list *notes; // for what the format cannot hold
};

struct writer {
  const char *name;
  const char *description;
  const char *extensions[3];
  bool always_gzip;
  unsigned needs; // enum need
  // Fails only when there is nothing that it can write. The sink keeps its own failures.
  bool (*write)(struct sink *sink, const struct timeline *timeline, const struct write_options *options,
                struct error *error);
};

extern const struct writer perfetto_writer, trace_json_writer, pprof_writer, folded_writer,
    flame_graph_writer;
extern const struct writer *const writers[];
extern const size_t writer_count;

// NULL when there is none. A further ".gz" may follow any extension.
const struct writer *writer_named(const char *name);
const struct writer *writer_for_path(const char *path);
// The file appears whole or not at all, gzipped if its name ends in ".gz".
bool writer_run(const struct writer *writer, const char *path, const struct timeline *timeline,
                const struct write_options *options, struct error *error);
