// The state of reading one Perfetto trace, packet by packet in the file's order.
#pragma once

#include "abi/perfetto.h"
#include "abi/perfetto_system.h"
#include "base/sort.h"
#include "model/schema/stored_rows.h"
#include "read/reader.h"

#define EACH_FIELD(field, bytes)                                                                             \
  for (struct cursor field##_rest = proto_message(bytes); proto_next(&field##_rest, &(field));)

// For link_key.
enum { JOINED_SPACE = 1, LEGACY_SPACE };

struct interned {
  string_id message; // in the reading's `messages`
  uint32_t meaning;  // its string, module, frame or stack in the trace; NONE until it is first used
  bool is_json;      // an argument's value
};

// The packets of one writer, which share state.
struct sequence {
  bool valid;             // its state was cleared, and nothing has been lost since
  struct keys entry_keys; // a table and an id
  ARRAY(struct interned) entries;
  uint32_t default_clock;
  uint64_t default_track;
  string_id event_defaults, timebase; // in `messages`
  uint32_t thread;                    // a track, or NONE
  int64_t running_us;                 // for old events and Chrome's samples, which give differences
  uint32_t generation;                // unique for each sequence and clearing
};

struct trace_clock {
  int64_t unit, offset; // in nanoseconds; the offset leads to the trace's clock
  uint64_t last;
  bool incremental, linked;
};

// What a uuid stands for. Its descriptor may come after its events, so names and groups are settled last.
struct described {
  uint64_t parent;
  string_id name;
  uint32_t group, track, counter; // or NONE
  bool is_thread, incremental;
  int64_t multiplier, rank;
};

enum stop_role {
  STOP_FIRST,  // begins a chain afresh
  STOP_NEXT,   // continues one, or begins it
  STOP_BRANCH, // receives an arrow, and leaves the chain where it was
  STOP_LAST,   // receives an arrow, and frees the id
};

// An event that carries a flow's id.
struct flow_stop {
  uint64_t id;
  int64_t time;
  uint32_t row; // a slice, or with `on_end` an end mark
  bool on_end;
  bool is_work; // so it is no link of a chain: the kernels of a graph all come from its launch
  uint8_t role; // enum stop_role
};

// ROCm's agents count CPUs too. Some tracks and versions count GPUs alone.
enum numbering { UNNUMBERED, AMONG_AGENTS, AMONG_GPUS };

struct gpu_id {
  enum numbering numbering;
  int64_t number;
};

struct rocm_work {
  uint32_t slice;
  struct gpu_id gpu;
};

struct own_reading {
  bool inside;     // the events are Sonde's, and its rows describe them
  bool understood; // its version is one that this release reads
  bool ordered;    // the input's slices have all come, and are in their places
  bool damaged;    // some of its rows
  size_t inputs, first_slice, first_figure;
  int64_t shift; // how much later the events are than the rows
  struct stored_ids ids;
  uint32_t open; // the slice that the next end closes, or NONE
};

struct reading {
  struct contents *contents;
  size_t input_limit;
  struct trace *trace; // the last of the contents
  unsigned needs;
  struct strings messages;
  size_t packets;
  uint64_t packed_total, inflated_total; // bytes of compressed packets
  bool refused;                          // for their expansion
  struct error *error;

  struct keys sequence_keys;
  ARRAY(struct sequence) sequences;
  uint32_t generations;

  struct keys clock_keys; // a sequence, or 0 for all, and an id
  ARRAY(struct trace_clock) clocks;
  uint32_t main_clock; // 0 until something decides it

  struct keys uuids, processes, threads, async_ids, totals;
  ARRAY(struct described) described;
  u32_array process_groups, thread_tracks, async_tracks;
  ARRAY(double) total_values; // of counters that give differences, and of sampled events

  struct keys listed_keys; // the processes and threads of process trees
  u32_array listed_names;

  ARRAY(struct flow_stop) flow_stops;
  struct keys symbol_keys; // a module's path and an address
  u32_array symbols;
  struct keys module_keys; // a path and a build id
  u32_array modules;
  u64_array numbers, more_numbers; // scratch
  buffer text;                     // scratch

  ARRAY(struct rocm_work) rocm_work;
  struct system_trace *system; // once a packet has needed it

  struct keys skipped_keys; // a packet's field
  i64_array skipped;
  struct own_reading own;
  clock_points file_clock; // to wall time, from before the first of an export's inputs
};

// The packet being read.
struct packet {
  struct sequence *sequence;
  uint64_t sequence_id, machine;
  int64_t time; // on the trace's clock, or UNKNOWN
};

static inline string_id add_text(struct reading *reading, struct span text) {
  return strings_add(&reading->trace->strings, text);
}

// perfetto.c
// Settles the trace, and goes on with a new one. No state that refers to the old one is kept.
void begin_next_trace(struct reading *reading);

// packets.c
// Reads whole packets and returns the rest. Sets `damaged` if that cannot be the start of one.
struct span read_packets(struct reading *reading, struct span bytes, bool may_be_compressed, bool *damaged);
// NULL for a field that is no payload, or one that is not known.
const char *payload_name(uint32_t field);
void note_skipped(struct reading *reading);

// sequences.c
struct sequence *sequence_for(struct reading *reading, uint64_t machine, uint64_t id, bool *is_new);
void sequence_clear(struct reading *reading, struct sequence *sequence);
void sequence_set_defaults(struct reading *reading, struct sequence *sequence, struct span defaults);
void sequence_intern(struct reading *reading, struct sequence *sequence, struct span data);
// NULL, with a note, for an id that was never defined.
struct interned *sequence_entry(struct reading *reading, struct sequence *sequence, uint32_t table,
                                uint64_t id);
string_id sequence_text(struct reading *reading, struct sequence *sequence, uint32_t table, uint64_t id);
// A running value, which starts at 0.
double *running_total(struct reading *reading, uint64_t owner, uint64_t id);

// clocks.c
void read_clock_snapshot(struct reading *reading, const struct packet *packet, struct span snapshot);
// Moves an incremental clock on.
int64_t clock_time(struct reading *reading, const struct packet *packet, uint32_t id, uint64_t timestamp);
int64_t clock_time_us(struct reading *reading, const struct packet *packet, int64_t monotonic_us);

// tracks.c
uint32_t group_for(struct reading *reading, uint64_t machine, int64_t pid);
uint32_t thread_for(struct reading *reading, uint64_t machine, int64_t pid, int64_t tid);
// Valid until the next call.
struct described *described_for(struct reading *reading, uint64_t uuid);
uint32_t track_for(struct reading *reading, uint64_t uuid);
void read_track_descriptor(struct reading *reading, const struct packet *packet, struct span descriptor);
uint32_t read_process(struct reading *reading, const struct packet *packet, struct span process);
uint32_t read_thread(struct reading *reading, const struct packet *packet, struct span thread);
void read_process_tree(struct reading *reading, const struct packet *packet, struct span tree);
void settle_tracks(struct reading *reading);

// events.c
void read_track_event(struct reading *reading, const struct packet *packet, struct span bytes);

// flows.c
// `place` gives the event's time and row, and `fields` has a bit for each field that holds ids.
void read_flows(struct reading *reading, struct span event, uint64_t fields, struct flow_stop place);
void read_bound_flow(struct reading *reading, struct span legacy, struct flow_stop place);
void add_flow(struct trace *trace, struct flow flow);
void settle_flows(struct reading *reading);

// arguments.c
void read_arguments(struct reading *reading, struct sequence *sequence, struct span event);
struct span annotation_name(struct reading *reading, struct sequence *sequence, struct span annotation);
// An empty text where the value is not a plain one.
struct argument annotation_value(struct reading *reading, struct sequence *sequence, struct span annotation);
string_id read_category(struct reading *reading, struct sequence *sequence, struct span event);

// rocm.c
// Gives a slice that has just been added its class, if ROCm's profilers wrote it. Returns whether it is work.
bool rocm_take_slice(struct reading *reading, struct sequence *sequence, struct span event,
                     struct span category, uint32_t id);
void settle_rocm(struct reading *reading);

// system/system.c
// False for a payload that is none of a system trace's measurements.
bool read_system_packet(struct reading *reading, const struct packet *packet,
                        const struct proto_field *payload);
void system_list_thread(struct reading *reading, uint64_t machine, uint64_t tid, uint64_t pid);
void settle_system(struct reading *reading);
void system_free(struct system_trace *system);

// samples.c
void read_perf_sample(struct reading *reading, const struct packet *packet, struct span bytes);
void read_streaming_profile(struct reading *reading, const struct packet *packet, struct span bytes);
void read_module_symbols(struct reading *reading, struct span bytes);
void settle_samples(struct reading *reading);

// own.c
enum export_kind list_own_inputs(struct span head, export_list *list);
void read_own(struct reading *reading, struct span bytes);
// The slice that a begin stands for, or NONE.
uint32_t own_begin(struct reading *reading, int64_t time, string_id name);
void own_end(struct reading *reading, int64_t time);
void settle_own(struct reading *reading);
