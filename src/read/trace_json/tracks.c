// Making groups and tracks of the places, once all metadata is in.
#include "read/names/collectives.h"
#include "read/names/vendors.h"
#include "read/trace_json/ascend.h"
#include "read/trace_json/merged_ranks.h"
#include "read/trace_json/reading.h"

// What a track's slices are, where they have no category to say so.
enum role {
  ROLE_NONE,
  ROLE_RUNTIME,
  ROLE_OPERATORS,
  ROLE_TASKS,
  ROLE_KERNELS,
  ROLE_COPIES,
  ROLE_COLLECTIVES,
  ROLE_PROGRAMS,
  ROLE_ASYNC,
  ROLE_NOT_WORK
};

struct track_builder {
  struct reading *reading;
  struct trace *trace;
  unsigned *process_uses;
  uint32_t (*groups)[2]; // by process and side
  ARRAY(uint8_t) roles;  // by track
  u32_array labels;      // by group: its pid, as written
};

static int64_t label_number(const struct trace *trace, string_id label) {
  int64_t number = UNKNOWN;
  span_to_int(trace_span(trace, label), &number);
  return number;
}

static bool is_numbered(struct span name, const char *prefix) {
  int64_t number;
  return span_take_prefix(&name, prefix) && span_to_int(span_trim(name), &number);
}

static bool labels_name_device(struct span labels) {
  return NAME_ANY(is_numbered, labels, "GPU", "MTIA", "XPU", "MLU", "HPU") || span_starts_with(labels, "NPU");
}

static bool is_part_of_npu(struct span process) {
  return NAME_ANY(span_is, process, "Ascend Hardware", "HCCL", "Overlap Analysis");
}

// PyTorch's first profiler has a process for each side, and times operators on a GPU with events.
static bool is_autograd_profiler(const struct track_builder *builder, uint32_t process, const char *side) {
  return span_is(trace_span(builder->trace, builder->reading->processes.items[process].label), side);
}

static enum side side_of_process(const struct track_builder *builder, uint32_t index) {
  const struct process *process = &builder->reading->processes.items[index];
  struct span name = trace_span(builder->trace, process->name);
  if (builder->process_uses[index] & PLACE_HAS_HOST_SLICES) return SIDE_HOST;
  bool device = builder->process_uses[index] & (PLACE_HAS_DEVICE_SLICES | PLACE_HAS_WAITS) ||
                is_part_of_npu(name) || is_autograd_profiler(builder, index, "CUDA functions") ||
                labels_name_device(trace_span(builder->trace, process->labels)) ||
                span_starts_with(name, "/device:") || is_numbered(name, "GPU") ||
                (span_is(name, "COPY") && builder->reading->has_exact_times);
  return device ? SIDE_DEVICE : SIDE_HOST;
}

// PyTorch gives every process the program's name, and tells devices apart by their labels. torch_npu names
// the parts of its one device.
static void name_group(const struct track_builder *builder, uint32_t index, struct group *group) {
  const struct process *process = &builder->reading->processes.items[index];
  struct strings *strings = &builder->trace->strings;
  struct span labels = strings_span(strings, process->labels);
  bool shares_pid_with_host =
      builder->process_uses[index] & PLACE_HAS_HOST_SLICES && group->side == SIDE_DEVICE;
  group->name = shares_pid_with_host ? 0 : process->name;
  if (group->side == SIDE_DEVICE && span_starts_with(labels, "NPU"))
    group->device = process->labels;
  else if (group->side == SIDE_DEVICE && labels_name_device(labels))
    group->name = process->labels;
  else if (is_part_of_npu(strings_span(strings, process->name)))
    group->device = strings_add_text(strings, "NPU");
  if (group->name) return;
  if (group->pid == UNKNOWN)
    group->name = process->label ? process->label : strings_add_text(strings, "Process");
  else
    group->name = strings_format(strings, "%s %s", group->side == SIDE_DEVICE ? "GPU" : "Process",
                                 strings_text(strings, process->label));
}

static uint32_t group_of(struct track_builder *builder, uint32_t index, enum side side) {
  const struct process *process = &builder->reading->processes.items[index];
  uint32_t *id = &builder->groups[index][process->own ? SIDE_HOST : side];
  if (*id != NONE) return *id;
  struct group group = {process->name, side, label_number(builder->trace, process->label),
                        process->order == UNKNOWN ? 0 : process->order};
  if (process->own)
    apply_own_group(builder->trace, process->own, &group);
  else
    name_group(builder, index, &group);
  if (side == SIDE_DEVICE && !process->own) {
    group.model = process->model;
    group.hardware = process->hardware;
  }
  ARRAY_PUSH(builder->labels, process->label);
  ARRAY_EXTEND(builder->reading->own_groups, builder->trace->groups.count + 1, 0);
  ARRAY_LAST(builder->reading->own_groups) = process->own;
  return *id = trace_add_group(builder->trace, group);
}

// Under "CUDA functions", each tid is a device.
static uint32_t add_timed_device(struct track_builder *builder, const struct place *place) {
  struct trace *trace = builder->trace;
  string_id name = strings_format(&trace->strings, "GPU %s", trace_text(trace, place->label));
  NOTE(&trace->notes, operators_timed, 1,
       "this profiler times whole operators on a GPU, so its busy time includes waits inside them");
  ARRAY_PUSH(builder->labels, place->label);
  return trace_add_group(trace, (struct group){name, SIDE_DEVICE, UNKNOWN});
}

static enum role role_of_xla_line(struct span plane, struct span line, struct track *track) {
  enum xla_line kind = xla_line_kind(plane, line);
  track->derived = kind == XLA_LINE_DERIVED;
  track->programs = kind == XLA_LINE_PROGRAMS;
  if (kind == XLA_LINE_WORK) return ROLE_KERNELS;
  return track->programs ? ROLE_PROGRAMS : ROLE_NOT_WORK;
}

static enum role role_of(const struct track_builder *builder, const struct place *place,
                         struct track *track) {
  const struct group *group = &builder->trace->groups.items[track->group];
  struct span process = trace_span(builder->trace, builder->reading->processes.items[place->process].name);
  struct span thread = trace_span(builder->trace, place->name);
  if (place->uses & PLACE_IS_ASYNC) return ROLE_ASYNC;
  if (track->times_operators) return ROLE_KERNELS;
  if (is_autograd_profiler(builder, place->process, "CPU functions")) return ROLE_OPERATORS;
  if (span_is(process, "Ascend Hardware")) return ROLE_TASKS;
  if (group->side == SIDE_HOST)
    return span_is(process, "CANN") || (span_starts_with(process, "CPU ") && span_ends_with(process, " API"))
               ? ROLE_RUNTIME
               : ROLE_NONE;
  if (span_starts_with(process, "/device:")) return role_of_xla_line(process, thread, track);
  if (span_is(process, "COPY")) return ROLE_COPIES;
  if (is_numbered(process, "GPU") && !(place->uses & PLACE_HAS_DEVICE_SLICES)) return ROLE_KERNELS;
  bool collectives = span_is(process, "HCCL") || span_is(process, "Communication");
  // torch_npu's planes show the steps of each collective again.
  track->derived =
      span_is(process, "Overlap Analysis") || (collectives && !span_contains(thread, "Communication"));
  return collectives && !track->derived ? ROLE_COLLECTIVES : ROLE_NONE;
}

static uint32_t track_of(struct track_builder *builder, const struct place *place, const uint32_t *tracks) {
  struct trace *trace = builder->trace;
  enum side side = place->uses & PLACE_HAS_DEVICE_SLICES && !(place->uses & PLACE_HAS_HOST_SLICES)
                       ? SIDE_DEVICE
                       : side_of_process(builder, place->process);
  bool timed = is_autograd_profiler(builder, place->process, "CUDA functions");
  struct track track = {timed ? add_timed_device(builder, place) : group_of(builder, place->process, side),
                        place->name, label_number(trace, place->label), place->order,
                        .times_operators = timed};
  if (track.order == UNKNOWN) track.order = track.tid == UNKNOWN ? 0 : track.tid;
  enum role role = place->own ? ROLE_NONE : role_of(builder, place, &track);
  int64_t main_tid = place->own ? apply_own_track(trace, place->own, &track) : UNKNOWN;
  if (main_tid != UNKNOWN) {
    AUTO_BUFFER label = {0};
    buffer_add_int(&label, main_tid);
    uint32_t main_place = keys_find(&builder->reading->place_keys, place->process,
                                    strings_find(&trace->strings, buffer_span(&label)));
    if (main_place != NONE && tracks[main_place] != NONE) return tracks[main_place];
  }
  if (!track.name && !place->own && role != ROLE_ASYNC) {
    if (track.tid == UNKNOWN)
      track.name = place->label ? place->label : strings_add_text(&trace->strings, "main");
    else
      track.name = strings_format(&trace->strings, "%s %s", side == SIDE_DEVICE ? "stream" : "thread",
                                  trace_text(trace, place->label));
  }
  ARRAY_PUSH(builder->roles, (uint8_t)role);
  return trace_add_track(trace, track);
}

static void class_by_role(struct trace *trace, struct slice *slice, enum role role) {
  struct span name = trace_span(trace, slice->name);
  struct track *track = &trace->tracks.items[slice->track];
  bool unexplained = slice->class == CLASS_OTHER || slice->class == CLASS_OPERATOR;
  if (role == ROLE_ASYNC && !track->name) track->name = slice->name;
  if (role == ROLE_RUNTIME && unexplained) slice->class = name_is_wait(name) ? CLASS_SYNC : CLASS_LAUNCH;
  if (role == ROLE_OPERATORS && unexplained) slice->class = CLASS_OPERATOR;
  if (role == ROLE_KERNELS && unexplained) slice->class = (uint8_t)class_of_gpu_event(name);
  if (role == ROLE_COPIES) slice->class = CLASS_MEMORY;
  if (role == ROLE_COLLECTIVES) slice->class = CLASS_COMMUNICATION;
  if (role == ROLE_PROGRAMS) slice->flags |= SLICE_PROGRAM;
  if (role == ROLE_PROGRAMS || role == ROLE_NOT_WORK) slice->class = CLASS_OTHER;
}

// Newer torch_npu shows each collective on its stream as well, and then the summary of them is a repeat.
static void derive_repeated_collectives(struct track_builder *builder, bool on_streams) {
  for (size_t i = 0; on_streams && i < builder->roles.count; i++)
    builder->trace->tracks.items[i].derived |= builder->roles.items[i] == ROLE_COLLECTIVES;
}

static void move_slices(struct track_builder *builder, const uint32_t *tracks) {
  struct trace *trace = builder->trace;
  bool has_tasks = false, collectives_on_streams = false;
  ARRAY_EACH (slice, trace->slices) {
    slice->track = tracks[slice->track];
    enum role role = builder->roles.items[slice->track];
    if (role != ROLE_NONE) class_by_role(trace, slice, role);
    has_tasks |= role == ROLE_TASKS;
    collectives_on_streams |= role == ROLE_TASKS && slice->class == CLASS_COMMUNICATION &&
                              kernel_is_collective(trace_span(trace, slice->name));
  }
  if (has_tasks) ascend_set_parts_aside(trace);
  derive_repeated_collectives(builder, collectives_on_streams);
  ARRAY_EACH (sample, trace->samples) sample->track = tracks[sample->track];
}

// rocprof cuts a flow's times to whole microseconds, which puts them just before the exact slices.
static void move_flow_points(struct track_builder *builder, const uint32_t *tracks) {
  struct pending *pending = &builder->trace->pending;
  size_t kept = 0;
  ARRAY_EACH (point, pending->flow_points) {
    point->track = tracks[point->track];
    if (builder->reading->has_exact_times && point->phase != POINT_START) point->phase = POINT_END_AT_NEXT;
    if (point->track != NONE) pending->flow_points.items[kept++] = *point;
  }
  NOTE(&builder->trace->notes, flow_without_slice, (int64_t)(pending->flow_points.count - kept),
       "flows that begin or end where there is no slice were left out");
  pending->flow_points.count = kept;
}

static void settle_pending(struct track_builder *builder, const uint32_t *tracks) {
  struct trace *trace = builder->trace;
  ARRAY_EACH (end, trace->pending.ends) end->track = tracks[end->track];
  move_flow_points(builder, tracks);
  ARRAY_EACH (link, trace->pending.links)
    if (link->kind == LAUNCH_BY_SIDE)
      *link = (struct link){link->key, link->slice, FLOW_LAUNCH,
                            trace_group_of(trace, trace->slices.items[link->slice].track)->side == SIDE_HOST};
}

uint32_t *make_tracks(struct reading *reading) {
  struct track_builder builder = {reading, reading->trace, NEW(unsigned, reading->processes.count),
                                  memory_resize(NULL, reading->processes.count, sizeof *builder.groups)};
  memset(builder.groups, 0xFF, reading->processes.count * sizeof *builder.groups);
  uint32_t *tracks = indexes_new(reading->places.count);
  ARRAY_EACH (place, reading->places) builder.process_uses[place->process] |= place->uses;
  for (uint32_t i = 0; i < reading->processes.count; i++)
    if (reading->processes.items[i].own) group_of(&builder, i, SIDE_HOST);
  for (size_t i = 0; i < reading->places.count; i++)
    if (reading->places.items[i].uses & PLACE_HAS_SLICES || reading->places.items[i].own)
      tracks[i] = track_of(&builder, &reading->places.items[i], tracks);
  ARRAY_EACH (counter, reading->trace->counters)
    counter->group = group_of(&builder, counter->group, side_of_process(&builder, counter->group));
  move_slices(&builder, tracks);
  settle_pending(&builder, tracks);
  separate_merged_ranks(reading->trace, builder.labels.items);
  ARRAY_FREE(builder.labels);
  free(builder.process_uses);
  free(builder.groups);
  ARRAY_FREE(builder.roles);
  return tracks;
}
