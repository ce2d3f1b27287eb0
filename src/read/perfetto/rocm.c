// The kernels, copies and calls of rocprofv3 and rocprofiler-systems, which only their categories tell apart.
//
// Tracks do not say whose they are, so the work is moved to its GPUs once it has all been read.
#include "read/names/rocm.h"

#include <inttypes.h>

#include "model/finish/finish.h"
#include "read/names/vendors.h"
#include "read/perfetto/reading.h"

static struct gpu_id gpu_in_argument(const struct trace *trace, const struct argument *argument) {
  if (argument->type == ARGUMENT_INT) return (struct gpu_id){AMONG_AGENTS, argument->integer};
  struct span text = argument->type == ARGUMENT_TEXT ? trace_span(trace, argument->text) : SPAN("");
  struct gpu_id gpu = {span_take_prefix(&text, "GPU-") ? AMONG_GPUS : AMONG_AGENTS};
  span_take_prefix(&text, "Agent-");
  return span_to_int(text, &gpu.number) ? gpu : (struct gpu_id){0};
}

// As in "COMPUTE AGENT [1] QUEUE [0] (GPU)" and "GPU Kernel Dispatch [0] Queue 1". A copy's track names its
// destination.
static struct gpu_id gpu_in_track(struct span track, struct span slice) {
  struct gpu_id gpu = {span_starts_with(track, "GPU Kernel Dispatch") ? AMONG_GPUS : AMONG_AGENTS};
  if (span_starts_with(track, "STREAM") || span_ends_with(slice, "_TO_HOST")) return (struct gpu_id){0};
  span_take_until(&track, '[');
  return span_to_int(span_take_until(&track, ']'), &gpu.number) ? gpu : (struct gpu_id){0};
}

static void add_work(struct reading *reading, struct sequence *sequence, struct span event, uint32_t id,
                     bool is_copy) {
  struct trace *trace = reading->trace;
  struct slice *slice = &trace->slices.items[id];
  struct span name = trace_span(trace, slice->name);
  const char *owner = is_copy && span_contains(name, "HOST_TO_DEVICE") ? "dst_agent" : "src_agent";
  struct rocm_work work = {id};
  struct facts facts = no_facts(id);
  struct proto_field field;
  EACH_FIELD (field, event) {
    if (field.number != EVENT_ANNOTATION) continue;
    struct span key = annotation_name(reading, sequence, field.bytes);
    bool names_gpu = is_copy ? span_is(key, owner) : NAME_ANY(span_is, key, "agent", "node_id");
    if (!names_gpu && !span_is(key, "copy_bytes")) continue;
    struct argument argument = annotation_value(reading, sequence, field.bytes);
    if (names_gpu)
      work.gpu = gpu_in_argument(trace, &argument);
    else if (argument.type == ARGUMENT_INT)
      facts.bytes = argument.integer;
  }
  if (facts.bytes >= 0 && reading->needs & NEED_WORK) trace_add_facts(trace, facts);
  slice->name = add_text(reading, without_descriptor_suffix(name));
  slice->class = is_copy ? CLASS_MEMORY : (uint8_t)class_of_gpu_event(name);
  ARRAY_PUSH(reading->rocm_work, work);
}

bool rocm_take_slice(struct reading *reading, struct sequence *sequence, struct span event,
                     struct span category, uint32_t id) {
  struct trace *trace = reading->trace;
  struct slice *slice = &trace->slices.items[id];
  struct span name = trace_span(trace, slice->name);
  span_take_prefix(&category, "rocm_");
  if (NAME_ANY(span_is, category, "hip_api", "hsa_api"))
    slice->class = name_is_wait(name) ? CLASS_SYNC : CLASS_LAUNCH;
  if (span_is(category, "rccl_api")) slice->class = CLASS_OPERATOR;
  if (span_is(category, "marker_api")) slice->class = CLASS_ANNOTATION;
  if (!NAME_ANY(span_is, category, "kernel_dispatch", "memory_copy", "hip_stream") ||
      span_ends_with(name, "HOST_TO_HOST"))
    return false;
  add_work(reading, sequence, event, id,
           span_starts_with(name, "MEMORY_COPY_") || span_is(category, "memory_copy"));
  return true;
}

// Where each numbering names at most one GPU, they are taken for the same. Returns it, or else one with no
// number.
static struct gpu_id only_gpu(struct reading *reading) {
  struct gpu_id seen[AMONG_GPUS + 1] = {0};
  bool has_several = false;
  ARRAY_EACH (work, reading->rocm_work) {
    struct gpu_id *known = &seen[work->gpu.numbering];
    has_several |= known->numbering && known->number != work->gpu.number;
    *known = work->gpu;
  }
  NOTE(&reading->trace->notes, gpus_numbered_twice,
       has_several && seen[AMONG_AGENTS].numbering && seen[AMONG_GPUS].numbering,
       "it numbers GPUs in two ways, so one may be shown as two devices; record with annotations on");
  return has_several ? (struct gpu_id){0} : seen[seen[AMONG_GPUS].numbering ? AMONG_GPUS : AMONG_AGENTS];
}

static uint32_t add_gpu(struct trace *trace, struct gpu_id gpu) {
  string_id name = gpu.numbering ? strings_format(&trace->strings, "GPU %s%" PRId64,
                                                  gpu.numbering == AMONG_AGENTS ? "agent " : "", gpu.number)
                                 : strings_add_text(&trace->strings, "GPU");
  return trace_add_group(trace, (struct group){name, SIDE_DEVICE, UNKNOWN, INT32_MAX});
}

// A track goes to the GPU of its first work, and each further GPU gets a copy of it.
static void move_work(struct reading *reading, struct gpu_id only) {
  struct trace *trace = reading->trace;
  AUTO(keys_free) struct keys gpus = {0}, places = {0};
  AUTO_FREE u32_array groups = {0}, tracks = {0};
  ARRAY_EACH (work, reading->rocm_work) {
    struct gpu_id gpu = only.numbering ? only : work->gpu;
    uint32_t *track = &trace->slices.items[work->slice].track,
             index = keys_add(&gpus, gpu.numbering, (uint64_t)gpu.number);
    if (index == groups.count) ARRAY_PUSH(groups, add_gpu(trace, gpu));
    uint32_t place = keys_add(&places, *track, index);
    if (place == tracks.count) {
      bool is_taken = trace_group_of(trace, *track)->side == SIDE_DEVICE;
      ARRAY_PUSH(tracks, is_taken ? trace_add_track(trace, trace->tracks.items[*track]) : *track);
      trace->tracks.items[ARRAY_LAST(tracks)].group = groups.items[index];
    }
    *track = tracks.items[place];
  }
}

void settle_rocm(struct reading *reading) {
  struct trace *trace = reading->trace;
  if (!reading->rocm_work.count) return;
  pair_ends(trace, NULL);
  ARRAY_EACH (work, reading->rocm_work) {
    const struct slice *slice = &trace->slices.items[work->slice];
    if (!work->gpu.numbering)
      work->gpu = gpu_in_track(trace_span(trace, trace->tracks.items[slice->track].name),
                               trace_span(trace, slice->name));
  }
  move_work(reading, only_gpu(reading));
}
