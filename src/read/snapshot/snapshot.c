// PyTorch's memory snapshots, from torch.cuda.memory._dump_snapshot and its kin for other devices.
#include "read/snapshot/snapshot.h"
#include "read/names/vendors.h"

static bool recognises(struct span head) {
  enum { FIRST_KEY = 32 };
  struct span key = pickle_dict_start(head);
  key.size = MIN(key.size, FIRST_KEY);
  return NAME_ANY(span_contains, key, "segments", "device_traces", "allocator_settings",
                  "external_annotations", "host_traces");
}

static uint32_t add_annotation_track(struct trace *trace) {
  string_id name = strings_add_text(&trace->strings, "Annotations");
  return trace_add_track(
      trace, (struct track){trace_add_group(trace, (struct group){name, SIDE_HOST, UNKNOWN}), name, UNKNOWN});
}

// Those of record_function. They name no thread, so they need not nest, and they can outlast the history.
static void add_annotations(const struct snapshot *snapshot, struct trace *trace) {
  u32_array marks = snapshot_list(snapshot, snapshot->root[WORD_external_annotations]);
  AUTO_FREE i64_array starts = {0}; // by name
  ARRAY_EXTEND(starts, strings_count(&snapshot->texts), 0);
  uint32_t track = NONE;
  ARRAY_EACH (item, marks) {
    if (item_kind(*item) != ITEM_PIECE) continue;
    const struct piece *mark = &snapshot->pieces.items[item_place(*item)];
    int64_t start = MAX(starts.items[mark->name], trace->extent.start),
            end = MIN(mark->time, trace->extent.end);
    bool ends = mark->value != WORD_START && starts.items[mark->name] > 0 && start < end;
    starts.items[mark->name] = mark->value == WORD_START ? mark->time : 0;
    if (!ends) continue;
    if (track == NONE) track = add_annotation_track(trace);
    trace_add_slice(trace, (struct slice){.start = start,
                                          .duration = end - start,
                                          .track = track,
                                          .name = strings_add(&trace->strings,
                                                              strings_span(&snapshot->texts, mark->name)),
                                          .class = CLASS_ANNOTATION,
                                          .flags = SLICE_ASYNC});
  }
}

static bool read_snapshot(struct input *input, const struct read_options *options, struct trace *trace,
                          struct error *error) {
  struct stream *stream;
  if (!input_open(input, 0, options->progress, &stream, error)) return false;
  AUTO(snapshot_free) struct snapshot snapshot = {0};
  bool ok = snapshot_parse(&snapshot, stream, error);
  input_close(stream, trace);
  if (!ok || !snapshot_replay(&snapshot, trace, error)) return false;
  if (!trace->allocations.count) {
    error_set(error, "the snapshot is empty: the allocator held no memory, and has no history");
    return FAIL_FIX(error, "dump it in the process that uses the device, after its work");
  }
  trace->extent = snapshot.extent;
  if (snapshot.extent.known) clock_add_point(&trace->clock, snapshot.extent.start, snapshot.extent.start);
  add_annotations(&snapshot, trace);
  NOTE(&trace->notes, bytes_as_requested, 1,
       "figures are the bytes that were requested; max_memory_allocated() counts rounded sizes, and is "
       "higher");
  return true;
}

const struct reader snapshot_reader = {
    .name = "torch-memory",
    .description = "PyTorch's memory snapshots (.pickle)",
    .recognises = recognises,
    .read = read_snapshot,
};
