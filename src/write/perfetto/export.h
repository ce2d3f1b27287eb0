// Writing one trace of a timeline as Perfetto packets.
#pragma once

#include "abi/perfetto.h"
#include "wire/proto_write.h"
#include "write/numbering.h"
#include "write/writer.h"

struct export {
  struct sink *sink;
  const struct write_options *options;
  bool several_inputs;
  int64_t shift; // added to every time, since Perfetto drops negative ones

  // Unique in the whole file
  struct numbering numbering;
  uint32_t sequences;
  uint64_t uuids;

  const struct trace *trace;
  u32_array pids, tids; // by group, and by track
};

static inline size_t packet_open(buffer *out, uint32_t sequence) {
  size_t packet = proto_open(out, TRACE_PACKET);
  proto_put_int(out, PACKET_SEQUENCE, sequence);
  return packet;
}

// An entry of one of InternedData's tables of strings.
static inline void put_interned_text(buffer *out, uint32_t table, uint64_t id, struct span text) {
  size_t entry = proto_open(out, table);
  proto_put_int(out, ENTRY_ID, id);
  proto_put_text(out, ENTRY_TEXT, text);
  proto_close(out, entry);
}

void export_tracks(struct export *export);
void export_samples(struct export *export);
