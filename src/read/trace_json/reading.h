// One trace JSON file while it is being read.
//
// Events name their track by a pid and a tid, which are only labels, and what those stand for can be said
// anywhere in the file. So slices are first put in "places", one for each pair of labels, and tracks are
// made from the places at the end.
#pragma once

#include "model/batch.h"
#include "model/schema/rows.h"
#include "read/reader.h"
#include "read/trace_json/argument_list.h"
#include "read/trace_json/cut.h"
#include "read/trace_json/event.h"
#include "wire/json_tree.h"

enum place_use {
  PLACE_HAS_SLICES = 1, // or samples
  PLACE_HAS_DEVICE_SLICES = 2,
  PLACE_HAS_HOST_SLICES = 4,
  PLACE_IS_ASYNC = 8,
  PLACE_HAS_WAITS = 16,
};

struct place {
  uint32_t process;
  string_id label, name;
  int64_t order;
  unsigned uses;
  string_id own; // the "sonde" member of its name's event
};

struct process {
  string_id label, name, labels, model, hardware;
  int64_t order;
  string_id own;
};

struct reading {
  struct trace *trace;
  unsigned needs;
  size_t input_limit;                                 // how many inputs an export may be split into
  struct cut *cut;                                    // or NULL for the whole
  struct keys place_keys, process_keys, counter_keys; // a counter's `group` is its process until the end
  ARRAY(struct place) places;
  ARRAY(struct process) processes;
  u32_array own_groups;  // by group, as far as any has one: the "sonde" member of its name's event
  bool has_quoted_times; // as torch_npu writes them
  bool has_exact_times;  // rocprof's, in arguments; its flows have only whole microseconds
};

// A kind of link that make_tracks turns into a launch, with the host's slice as its producer.
enum { LAUNCH_BY_SIDE = FLOW_KIND_COUNT };

enum { CORRELATION_SPACE = 1 }; // for link_key

// A worker's share

enum metadata_kind { PROCESS_NAME, PROCESS_LABELS, PROCESS_ORDER, THREAD_NAME, THREAD_ORDER };

struct metadata {
  enum metadata_kind kind;
  uint32_t place;
  string_id text, own;
  int64_t number;
};

struct local_place {
  string_id pid, tid;
  unsigned uses; // in this block
  bool listed;
};

struct json_batch {
  struct batch batch; // its tracks are places
  unsigned needs;
  const struct cut *cut;
  struct block_outline outline;
  struct json_event event;
  struct argument_list arguments; // the event's, once they are asked for
  bool has_listed_arguments;
  struct facts facts; // of its slice
  unsigned oddities;  // in the event's arguments
  buffer scratch;

  string_id last_category;
  uint32_t last_place; // in this block, or NONE
  struct keys place_keys, counter_keys;
  ARRAY(struct local_place) places;
  ARRAY(uint8_t) categories, names, collectives; // by string: what is known about it in that role
  struct keys signatures;                        // an operator's name, and a hash of its arguments
  ARRAY(struct facts) costs;
  u32_array used_places; // by this block, in order of first use
  ARRAY(struct metadata) metadata;
  bool has_exact_times, has_quoted_times;
  int64_t least_ranks; // in the job
};

static inline struct trace *batch_part(struct json_batch *batch) { return &batch->batch.part; }
static inline string_id batch_text(struct json_batch *batch, struct span text) {
  return strings_add(&batch->batch.part.strings, text);
}

static inline struct span batch_span(struct json_batch *batch, string_id text) {
  return trace_span(batch_part(batch), text);
}

// The current event's. Most events' are never parsed.
static inline const struct argument_list *batch_arguments(struct json_batch *batch) {
  const struct json_event *event = &batch->event;
  if (!batch->has_listed_arguments)
    argument_list_parse(&batch->arguments,
                        event_has(event, MEMBER_ARGS) ? event->values[MEMBER_ARGS] : (struct json_value){0},
                        &batch_part(batch)->strings);
  batch->has_listed_arguments = true;
  return &batch->arguments;
}

// events.c: the functions of a `struct json_blocks`
void events_begin(void *reading, void *opaque);
void events_parse(void *reading, void *opaque, struct json *json);
void events_release(void *opaque);

// commit.c
void events_commit(void *context, void *opaque);
uint32_t reading_process(struct reading *reading, string_id label);

// slices.c: adds the current event as the part's next slice, which has its times, flags and place. Returns
// the place's new uses.
unsigned add_slice_event(struct json_batch *batch, struct slice *slice);

// arguments.c: appends the current event's arguments to the part's.
void add_arguments(struct json_batch *batch);

// waits.c: adds what the current event, a device's record of a synchronisation, says was waited for.
void add_wait_mark(struct json_batch *batch, uint32_t slice);

// tracks.c: makes groups and tracks of the places, and classes the slices that only their track explains.
// Gives each place's track, or NONE, for the caller to free.
uint32_t *make_tracks(struct reading *reading);

// stack_frames.c: turns the strings that name stacks into the stacks of the top-level "stackFrames".
void resolve_stacks(struct trace *trace, struct span stack_frames);

// What Sonde's own files add (docs/formats/trace-json.md)

// own/columns.c
// Sets the column that has this name in JSON. False if there is none, or if it cannot hold the value.
bool own_take_member(struct strings *strings, enum table_id id, void *row, struct span key, struct span text);
// Sets all such columns but a track. Those that are absent become unknown, or else stay as they are. False
// if one that cannot be unknown is invalid, or is an amount and absent.
bool own_take_columns(struct strings *strings, enum table_id id, void *row, const struct json_node *object);
// NULL if it is not valid. The tree must be freed either way.
const struct json_node *own_parse(struct json_tree *tree, struct span text);

// own/events.c
void add_own_slice(struct json_batch *batch, struct slice slice);
void apply_own_sample(struct json_batch *batch, struct sample *sample, struct event *event);
void apply_own_group(struct trace *trace, string_id own, struct group *group);
// Returns the tid of the track that this is a further lane of, or UNKNOWN.
int64_t apply_own_track(struct trace *trace, string_id own, struct track *track);

// The top-level members that are read once the events are in. The first two are empty in other tools' files.
struct own_members {
  struct span tables, inputs, stack_frames;
};

struct own_file {
  struct contents *contents;
  const struct json_node *root, *list; // of "sonde" and "sonde_inputs", or NULL
  struct strings names;                // of its inputs, where it has no list
  u32_array owners[TABLE_COUNT];       // by row: the input that the file says it is of
};

// own/inputs.c
enum export_kind list_own_export(struct span head, export_list *list);
// Turns the reading's trace into the file's inputs. `tracks` is by place.
void make_inputs(struct reading *reading, const struct own_members *members, const uint32_t *tracks,
                 struct contents *contents);
// Whose a row is. `title` is its name in the file, if it has one.
uint32_t own_input_of(const struct own_file *file, const struct json_node *row, struct span title);

// own/unlisted.c
// Fills the file's `names`. False if those inputs cannot be told apart.
bool find_unlisted_inputs(struct own_file *file, const struct reading *reading);
struct span input_in_title(struct span title);
void apply_unlisted_outcome(const struct own_file *file);

// own/tables.c
// Before the trace is split. `tracks` is by place.
void add_own_lists(struct reading *reading, struct own_file *file, const uint32_t *tracks);
// After it.
void add_own_events_and_dispatches(const struct own_file *file);
void add_own_warnings(struct trace *trace, const struct json_node *object);
