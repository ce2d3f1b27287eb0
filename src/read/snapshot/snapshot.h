// A memory snapshot of PyTorch's allocator, as its pickle gives it.
#pragma once

#include "read/reader.h"
#include "wire/pickle.h"

// The keys and values that mean something. Their ids among the pickle's texts are these, from 1.
// clang-format off
#define SNAPSHOT_WORDS(X) \
  X(action) X(addr) X(size) X(time_us) X(device_free) X(frames) X(filename) X(name) X(line) X(device) X(address) \
  X(total_size) X(requested_size) X(history) X(blocks) X(state) X(real_size) X(stage) X(segments) \
  X(device_traces) X(host_segments) X(host_traces) X(external_annotations) \
  X(alloc) X(free_requested) X(free_completed) X(segment_alloc) X(segment_free) X(segment_map) X(segment_unmap) \
  X(oom) X(inactive) X(START)
// clang-format on
#define AS_WORD(word) WORD_##word,
enum word { NO_WORD, SNAPSHOT_WORDS(AS_WORD) WORD_COUNT, KEY_COUNT = WORD_alloc };

// A dict's number is its place in the array of its kind, then that kind. A list's is the same.
enum item_kind { ITEM_NONE, ITEM_ENTRY, ITEM_PIECE, ITEM_FRAME, ITEM_FRAMES, ITEM_LIST, ITEM_ROOT };
enum { ITEM_KIND_BITS = 3 };
static inline enum item_kind item_kind(uint32_t item) { return item & ((1 << ITEM_KIND_BITS) - 1); }
static inline uint32_t item_place(uint32_t item) { return item >> ITEM_KIND_BITS; }

// One event of a history.
struct entry {
  uint64_t address; // for a failure, the bytes that the device had free
  int64_t size, time;
  uint32_t frames;
  enum word action;
};

// A segment, one of its blocks, a holder of that, or the start or end of an annotation.
struct piece {
  enum word key;   // that tells which: blocks, state, real_size or stage
  string_id value; // of that key
  uint32_t list;   // a segment's blocks, or a block's frames
  string_id name;
  int64_t device, address, size, requested, time;
};

struct source_frame {
  string_id file, function;
  uint32_t line;
};

struct snapshot {
  struct strings texts;
  ARRAY(struct entry) entries;
  ARRAY(struct piece) pieces;
  struct keys frames;       // file and function; line
  struct strings batches;   // of frames, as arrays of their places
  struct keys frame_lists;  // the list before its last batch; that batch
  ARRAY(u32_array) lists;   // of items
  uint32_t root[KEY_COUNT]; // items, by key
  struct extent extent;     // of the entries' times
  bool has_completions;     // of releases
  uint64_t size;            // in bytes
};

// The snapshot must be freed whatever the result.
bool snapshot_parse(struct snapshot *snapshot, struct stream *stream, struct error *error);
void snapshot_free(struct snapshot *snapshot);
// Empty unless the item is a list of anything but frames.
u32_array snapshot_list(const struct snapshot *snapshot, uint32_t item);
// NULL unless the item is a piece that this key tells.
const struct piece *snapshot_piece(const struct snapshot *snapshot, uint32_t item, enum word key);
// Appends a list's frames, innermost first.
void snapshot_frames(const struct snapshot *snapshot, uint32_t item, u32_array *frames);
struct source_frame snapshot_frame(const struct snapshot *snapshot, uint32_t frame);

// Who allocated a block.
struct origin {
  bool known;
  string_id site;
  uint32_t stack;
};

struct origins {
  const struct snapshot *snapshot;
  struct trace *trace;
  ARRAY(struct origin) by_list;
  u32_array frames; // the trace's, by the snapshot's
};

// Gives the row the site and the stack of a list of frames.
void origins_apply(struct origins *origins, uint32_t frames, struct allocation *row);
void origins_free(struct origins *origins);

// Adds each pool's allocations.
bool snapshot_replay(const struct snapshot *snapshot, struct trace *trace, struct error *error);
