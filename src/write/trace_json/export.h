// Writing a timeline as trace-event JSON. What the format has no place for goes into "sonde" members, which
// viewers ignore and src/read/trace_json/own reads back.
#pragma once

#include "model/schema/rows.h"
#include "wire/json_write.h"
#include "write/numbering.h"
#include "write/writer.h"

// How the file refers to the rows of one input.
struct json_input {
  const struct trace *trace;
  struct rows_in_use in_use;
  uint64_t flows_before, stacks_before; // in earlier inputs, which keeps ids apart
  u32_array pids;                       // by group
  u32_array first_tids;                 // by track: where its lanes begin in `tids`
  u32_array tids;
};

struct json_export {
  struct sink *sink;
  buffer *out;
  bool wrote_event;
  struct numbering numbering;
  ARRAY(struct json_input) inputs;

  struct json_input *input;  // the one being written
  const struct trace *trace; // its trace, or the layout in cycles
  uint32_t *lanes;           // by slice
};

#define EACH_INPUT(export)                                                                                   \
  for ((export)->input = (export)->inputs.items;                                                             \
       (export)->input < (export)->inputs.items + (export)->inputs.count &&                                  \
       ((export)->trace = (export)->input->trace);                                                           \
       (export)->input++)

// Begins an event, which the caller ends with a '}'.
void event_open(struct json_export *export, const char *phase, struct span name, uint32_t pid, uint32_t tid);
// For events that are only a picture of rows, and that Sonde passes over.
void layout_event_close(buffer *out);
void put_layout_name(struct json_export *export, const char *event, uint32_t pid, uint32_t tid,
                     struct span name);
// Exact microseconds.
void put_time(buffer *out, const char *key, int64_t nanoseconds);
// Unless it is empty.
void put_known_text(struct json_export *export, const char *key, string_id text);
// A name, with its input's when there are several.
void put_title(struct json_export *export, const char *key, const char *name);
// Which of several inputs the current one is.
void put_input(const struct json_export *export);
// As members: the row's stored columns that are known, and that the format has no place for.
void put_own_columns(struct json_export *export, enum table_id id, const void *row);
// As elements of an array.
void put_warnings(buffer *out, const note_list *notes);
void put_arguments(buffer *out, const struct trace *trace, struct slice_details details);

static inline uint32_t pid_of(const struct json_export *export, uint32_t track) {
  return export->input->pids.items[export->trace->tracks.items[track].group];
}

static inline uint32_t tid_of(const struct json_export *export, uint32_t track, uint32_t lane) {
  return export->input->tids.items[export->input->first_tids.items[track] + lane];
}

static inline uint64_t stack_id(const struct json_export *export, uint32_t stack) {
  return stack == NONE ? 0 : export->input->stacks_before + stack + 1;
}

void export_json_tracks(struct json_export *export);
void export_json_slices(struct json_export *export);
void export_json_counters(struct json_export *export);
void export_json_layout(struct json_export *export, const struct timeline *timeline, note_list *notes);
// A member of the file's "sonde" object.
void export_json_dispatches(struct json_export *export);
