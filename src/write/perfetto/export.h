// Writing one trace of a timeline as Perfetto packets.
#pragma once

#include "abi/perfetto.h"
#include "model/schema/rows.h"
#include "model/schema/stored_rows.h"
#include "write/numbering.h"
#include "write/writer.h"

// For packets that need no state. Others get sequences of their own.
enum { PLAIN_SEQUENCE = 1 };

struct exported_group {
  uint64_t uuid;
  uint32_t pid;
};

struct exported_track {
  uint64_t uuid;  // of its first lane; the others follow
  uint32_t lanes; // 0 when it has nothing to show, and is left out
  uint32_t tid;
};

struct slice_layout {
  u32_array shown;    // slices, in the order in which they are written
  uint32_t *lanes;    // by slice
  size_t *first_flow; // by slice, and one more: where its part of `flows` begins
  uint32_t *flows;    // each flow twice, once for either end
};

// Puts rows into packets, in runs of one table.
struct row_packer {
  buffer *out;
  u32_array texts; // in order of their stored ids
  size_t texts_written;
  struct stored_run run;
  buffer rows; // of the run
};

struct own_export {
  struct rows_in_use in_use;
  struct stored_ids ids;
  struct row_packer packer;
  buffer tail;
};

struct export {
  struct sink *sink;
  const struct write_options *options;
  bool several_inputs, several_devices;
  int64_t shift; // added to every time, since Perfetto drops negative ones

  // Unique in the whole file
  struct numbering numbering;
  uint32_t sequences, ranks;
  uint64_t uuids, flows;
  uint64_t
      devices_uuid; // the parent of all devices, or 0. Viewers do not order the tracks at the top by rank

  const struct trace *trace;
  struct exported_group *groups;
  struct exported_track *tracks;
  struct slice_layout layout;
  struct own_export own;
};

static inline size_t packet_open(buffer *out, uint32_t sequence) {
  size_t packet = proto_open(out, TRACE_PACKET);
  proto_put_int(out, PACKET_SEQUENCE, sequence);
  return packet;
}

// Inside a packet. Hand the result to proto_close.
static inline size_t event_open(buffer *out, int64_t time, unsigned type, uint64_t track) {
  proto_put_int(out, PACKET_TIMESTAMP, (uint64_t)time);
  size_t event = proto_open(out, PACKET_TRACK_EVENT);
  proto_put_int(out, EVENT_TYPE, type);
  proto_put_int(out, EVENT_TRACK, track);
  return event;
}

// An entry of one of InternedData's tables of strings.
static inline void put_interned_text(buffer *out, uint32_t table, uint64_t id, struct span text) {
  size_t entry = proto_open(out, table);
  proto_put_int(out, ENTRY_ID, id);
  proto_put_text(out, ENTRY_TEXT, text);
  proto_close(out, entry);
}

// A new track's packet, open for more fields. Closing it gives its uuid.
struct descriptor {
  uint64_t uuid;
  size_t packet, body;
};

struct descriptor descriptor_open(struct export *export, uint64_t parent, struct span name);
uint64_t descriptor_close(struct export *export, struct descriptor descriptor);

// Fills `layout`, and counts the tracks' lanes.
void layout_build(struct export *export);
void layout_free(struct slice_layout *layout);

// Tracks come before the rest.
void export_tracks(struct export *export);
bool export_slices(struct export *export, struct error *error);
void export_counters(struct export *export);
void export_allocations(struct export *export);
void export_samples(struct export *export);
// After the slices.
void export_states(struct export *export);

// The list of inputs comes before them all. An input's head and then its slices' rows, which need its layout,
// come before its other packets, and its tail after them. The end closes the file.
void export_own_list(struct export *export, const struct timeline *timeline);
void export_own_head(struct export *export);
void export_own_slice_rows(struct export *export);
// Once the head is written, this may run beside anything but the writing of the tail.
void export_own_prepare_tail(struct export *export);
void export_own_tail(struct export *export);
void export_own_end(struct export *export);
