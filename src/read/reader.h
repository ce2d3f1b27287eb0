// The table of input formats, and loading one input into a trace.
#pragma once

#include "base/options.h"
#include "base/sha256.h"
#include "model/provenance.h"
#include "read/names/costs/hardware.h"
#include "wire/stream.h"

struct database;
struct reader;
struct selection;

// Sonde's exports list their inputs. Those of its first release do not.
enum export_kind { NO_EXPORT, EXPORT_LISTED, EXPORT_UNLISTED };

// One rank, or one source on one target with all its chunks.
struct input {
  char *name; // as the user would write it
  const struct reader *reader;
  text_list files;
  uint64_t size;            // of the files, as stored
  struct stream *stream;    // files[0], when it is a pipe and so cannot be opened again
  text_list graph_captures; // that were given with it
  char *symbols;            // the symbols folder of its capture, or NULL
  struct clock_correction correction;
  struct command_run command;
  struct recording_window window;
  note_list notes;     // from finding it
  struct sha256 stamp; // of its files' places, sizes and times
  char *first_found;   // the name of its first file, or of the archive around it
  char *summary;       // the summary folder that stands for it, or NULL. It then has one file, and no reader
  bool named;          // by the user, and not met in a folder
  bool is_alone;       // its path led to no other
  bool captured;       // a capture's manifest lists it
  uint32_t operand;    // which of the user's paths led to it
  struct provenance provenance;

  // The inputs of one export are neighbours in a list. The first of them has the stream.
  enum export_kind export;
  size_t place, held; // its place among the export's inputs, and their number
  char *export_name;  // as the user would write it, if the export holds several; otherwise NULL
};

// An input as an export describes it.
struct export_entry {
  char *name; // or NULL
  struct provenance provenance;
};

typedef ARRAY(struct export_entry) export_list;

// All that one file holds.
struct contents {
  ARRAY(struct trace) traces;
  export_list list; // as the file has it, or empty. Without one, an export names its traces
};

struct read_options {
  unsigned needs; // enum need
  unsigned threads;
  const char *symfs, *kallsyms;
  bool keeps_interpreter; // its frames, beside those of the scripts that it runs
  bool is_own_recording;  // Sonde has just made it
  bool is_graph_capture;  // it is read for the sake of another trace
  const char *step_name;  // a glob for the slices that are steps, or NULL
  text_list collectives;  // globs for the kernels that the user takes for communication
  // Optional. Nothing is needed but what its step, or else its window, shows; not even the work around that.
  const struct selection *cut;
  struct stated_peaks peaks;
  settings_list settings; // of the readers that have options
  struct progress *progress;
};

// How much of a file's start readers get to recognise it by.
enum { READER_HEAD_SIZE = 64 << 10 };

struct reader {
  const char *name;
  const char *description;
  const struct option_group *options; // optional: its own. It finds their values with settings_of
  bool is_often_derived; // from other profiles, so in a folder it is read only if there are none of those
  // Judges by content alone.
  bool (*recognises)(struct span head);
  // For a file whose content bears no mark. A reader has either or both.
  bool (*recognises_name)(const char *path);
  // For a SQLite file, in place of both.
  bool (*recognises_tables)(const struct database *database);
  // Optional. Whether something in a folder is read by way of another file, and so must not be searched.
  bool (*is_reached_through_another)(const char *path);
  // Optional. For a file that is only a piece of an input, the path that all its pieces share; otherwise
  // NULL. The caller frees it.
  char *(*whole_of)(const char *path, struct span head);
  // Optional. Whether a file in a folder was derived from another, and so would count twice. `root` is the
  // folder that the user named.
  bool (*is_derived)(const char *path, const char *root);
  // Fills the trace with all that can be read, and notes the rest. Fails only when nothing useful can be.
  // Errors give the cause; the caller names the input.
  bool (*read)(struct input *input, const struct read_options *options, struct trace *trace,
               struct error *error);
  // A format that Sonde also writes has these two in place of `read`. The first lists an export's inputs, and
  // leaves the list empty if that takes reading the file. The second gives from one to `input->held` traces.
  enum export_kind (*list_export)(struct span head, export_list *list);
  bool (*read_contents)(struct input *input, const struct read_options *options, struct contents *contents,
                        struct error *error);
};

extern const struct reader *const readers[];
extern const size_t reader_count;

// NULL when there is none.
const struct reader *reader_named(const char *name);
const struct reader *reader_for(const char *path, struct span head);
// For a stream that holds a SQLite file, which is replaced by another over the same bytes. Fails if there is
// no reader, unless the user has not `named` it and it has nothing to do with profiles.
bool reader_for_database(const char *path, bool named, struct stream **stream, const struct reader **reader,
                         struct error *error);
bool reader_reaches_through_another(const char *path);
// Says what a file that no reader recognises is, and what to do.
void reader_explain_refusal(struct span head, struct error *error);
// The same for a database. True if it is some profiler's.
bool reader_explain_database(const struct database *database, struct error *error);
// Whether its name or content promises a profile, so that passing over the file deserves a warning.
bool reader_expects_profile(const char *path, struct span head);

// Reads and finishes. The trace must be freed whatever the result.
bool input_load(struct input *input, const struct read_options *options, struct trace *trace,
                struct error *error);
// How many inputs, from the first on, are in the first one's file.
size_t inputs_in_file(const struct input *inputs, size_t count);
// The same as input_load for all those, in one reading.
bool inputs_load(struct input *inputs, size_t count, const struct read_options *options, struct trace *traces,
                 struct error *error);
// For the message when memory runs out, which may come from any thread.
struct reading_state {
  char name[1024]; // of the input that was last begun, printable
  bool has_several;
};

struct reading_state inputs_state(void);
// The input's provenance, with what only reading it shows.
struct provenance input_provenance(const struct input *input, const struct trace *trace);
void input_free(struct input *input);
void export_list_free(export_list *list);
void contents_free(struct contents *contents);

// For readers. input_note_damage notes any damage to the compression, and so does input_close.
bool input_open(struct input *input, size_t file, struct progress *progress, struct stream **stream,
                struct error *error);
void input_note_damage(const struct stream *stream, note_list *notes);
void input_close(struct stream *stream, struct trace *trace);
// For a warning that an export has kept.
void note_original_warning(note_list *notes, struct span message);
// For a reader that needs random access. Pipes and compressed files are spooled to disk.
bool input_open_blob(struct input *input, size_t file, struct trace *trace, struct blob *blob,
                     struct error *error);
