// The table of output formats.
#pragma once

#include "base/folder_output.h"
#include "model/timeline.h"
#include "wire/sink.h"

struct write_options {
  const char *metric; // for formats that show one: its name, or NULL for the most telling
  bool count;         // weigh every sample as 1
  unsigned threads;
  note_list *notes;   // for what the format cannot hold
  bool by_line;       // a function has a frame for each of its lines
  bool embeds_source; // in a page
  text_list source_folders;
};

struct writer {
  const char *name;
  const char *description;
  const char *extensions[3];
  bool is_binary, always_gzip;
  unsigned needs; // enum need
  // Fails only when there is nothing that it can write. The sink keeps its own failures.
  bool (*write)(struct sink *sink, const struct timeline *timeline, const struct write_options *options,
                struct error *error);
  // A format that is a folder has these two instead. The first fills an empty folder. The second says
  // whether an entry of some folder is part of an older export, and so may be deleted.
  bool (*write_folder)(struct folder_output *folder, const struct timeline *timeline,
                       const struct write_options *options, struct error *error);
  bool (*wrote_file)(const char *folder, const char *name);
};

extern const struct writer perfetto_writer, trace_json_writer, pprof_writer, folded_writer,
    flame_graph_writer, sqlite_writer, csv_writer, arrow_writer, html_writer;
extern const struct writer *const writers[];
extern const size_t writer_count;

// NULL when there is none. A further ".gz" may follow any extension.
const struct writer *writer_named(const char *name);
const struct writer *writer_for_path(const char *path);
// Fails when a format that is a folder cannot go to `path`, or would delete what it did not write.
bool writer_check_path(const struct writer *writer, const char *path, struct error *error);
// The file or folder appears whole or not at all. A file is gzipped if its name ends in ".gz".
bool writer_run(const struct writer *writer, const char *path, const struct timeline *timeline,
                const struct write_options *options, struct error *error);
