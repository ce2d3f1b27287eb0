// The packets of a system trace, and the tracks and counters that its parts share.
#include "read/perfetto/system/system.h"

#include <inttypes.h>

#include "base/search.h"
#include "base/units.h"

static inline bool before(struct kernel_event a, struct kernel_event b, const void *context UNUSED) {
  return a.time < b.time;
}

#define SORT_ITEM struct kernel_event
#include "base/merge_sort.h"

struct system_trace *system_of(struct reading *reading) {
  enum { ASSUMED_KERNEL = 404 };
  if (reading->system) return reading->system;
  reading->system = NEW(struct system_trace, 1);
  reading->system->kernel = ASSUMED_KERNEL;
  return reading->system;
}

uint32_t kernel_thread_for(struct system_trace *system, uint64_t machine, uint64_t tid) {
  uint32_t id = keys_add(&system->thread_keys, machine, (uint32_t)tid);
  if (id == system->threads.count)
    ARRAY_PUSH(system->threads, (struct kernel_thread){(uint32_t)tid, UNKNOWN, .track = NONE});
  return id;
}

// A thread shares the track of its track events, unless it took over the tid of another.
uint32_t kernel_thread_track(struct reading *reading, uint32_t id) {
  struct kernel_thread *thread = &reading->system->threads.items[id];
  if (thread->track == NONE)
    thread->track =
        thread_for(reading, reading->system->thread_keys.list.items[id].a, thread->pid, thread->tid);
  if (thread->name) reading->trace->tracks.items[thread->track].name = thread->name;
  return thread->track;
}

static uint32_t group_of(struct reading *reading, uint64_t machine, int64_t gpu) {
  struct system_trace *system = reading->system;
  uint32_t id = keys_add(&system->group_keys, machine, (uint64_t)gpu);
  if (id < system->groups.count) return system->groups.items[id];
  AUTO_BUFFER name = {0};
  buffer_format(&name, gpu < 0 ? "CPUs" : "GPU %" PRId64, gpu);
  if (machine) buffer_format(&name, " of machine %" PRIu64, machine);
  ARRAY_PUSH(system->groups,
             trace_add_group(reading->trace, (struct group){add_text(reading, buffer_span(&name)),
                                                            gpu < 0 ? SIDE_HOST : SIDE_DEVICE, UNKNOWN, -1}));
  return ARRAY_LAST(system->groups);
}

uint32_t cpus_group(struct reading *reading, uint64_t machine) { return group_of(reading, machine, -1); }

uint32_t gpu_group(struct reading *reading, uint64_t machine, uint64_t gpu) {
  return group_of(reading, machine, (uint32_t)gpu);
}

uint32_t named_track(struct reading *reading, uint32_t group, string_id name) {
  struct system_trace *system = reading->system;
  uint32_t id = keys_add(&system->track_keys, group, name);
  if (id == system->tracks.count)
    ARRAY_PUSH(system->tracks, trace_add_track(reading->trace, (struct track){group, name, UNKNOWN}));
  return system->tracks.items[id];
}

void add_named_point(struct reading *reading, uint32_t group, string_id name, int64_t time, double value) {
  struct system_trace *system = reading->system;
  struct trace *trace = reading->trace;
  extent_cover(&trace->extent, time, time);
  if (!(reading->needs & NEED_SERIES)) return;
  uint32_t id = keys_add(&system->counter_keys, group, name);
  if (id == system->counters.count) {
    ARRAY_PUSH(system->counters, (uint32_t)trace->counters.count);
    ARRAY_PUSH(trace->counters, (struct counter){group, name});
  }
  trace_add_counter_point(trace, (struct counter_point){time, value, system->counters.items[id]});
}

uint32_t *open_slice_at(struct system_trace *system, uint64_t owner, uint64_t cookie) {
  uint32_t id = keys_add(&system->open_keys, owner, cookie);
  ARRAY_EXTEND(system->open_slices, (size_t)id + 1, 0xFF);
  return &system->open_slices.items[id];
}

uint32_t begin_slice(struct trace *trace, int64_t time, string_id name, uint32_t track, uint8_t flags) {
  return trace_add_slice(trace, (struct slice){time, 0, name, track, NONE, CLASS_OTHER,
                                               flags | SLICE_UNFINISHED | SLICE_NEVER_ENDS});
}

void end_slice(struct trace *trace, uint32_t id, int64_t time) {
  struct slice *slice = &trace->slices.items[id];
  slice->duration = MAX(time - slice->start, 0);
  slice->flags &= (uint8_t) ~(SLICE_UNFINISHED | SLICE_NEVER_ENDS);
  trace_cover_slice(trace, slice);
}

static void read_system_info(struct system_trace *system, struct span info) {
  struct span release = proto_find(proto_find(info, SYSTEM_UTSNAME).bytes, UTSNAME_RELEASE).bytes;
  int64_t major, minor;
  if (span_to_int(span_take_until(&release, '.'), &major) &&
      span_to_int(span_take_until(&release, '.'), &minor) && major > 0 && major < 100 && minor >= 0 &&
      minor < 100)
    system->kernel = 100 * major + minor;
}

bool read_system_packet(struct reading *reading, const struct packet *packet,
                        const struct proto_field *payload) {
  struct span bytes = payload->bytes;
  switch (payload->number) {
  case PACKET_FTRACE: read_ftrace_bundle(reading, packet, bytes); return true;
  case PACKET_FTRACE_STATS: read_ftrace_stats(reading, bytes); return true;
  case PACKET_SYS_STATS: read_sys_stats(reading, packet, bytes); return true;
  case PACKET_GPU_STAGE: read_gpu_stage(reading, packet, bytes); return true;
  case PACKET_GPU_COUNTERS: read_gpu_counters(reading, packet, bytes); return true;
  case PACKET_FRAME: read_frame_event(reading, packet, bytes); return true;
  case PACKET_SYSTEM_INFO: read_system_info(system_of(reading), bytes); return false;
  case PACKET_SERVICE:
    if (proto_find(bytes, SERVICE_TRACING_STARTED).value && packet->time != UNKNOWN)
      system_of(reading)->started = packet->time;
    return false;
  default: return false;
  }
}

void system_list_thread(struct reading *reading, uint64_t machine, uint64_t tid, uint64_t pid) {
  struct system_trace *system = system_of(reading);
  uint32_t id = kernel_thread_for(system, machine, tid);
  if (pid) system->threads.items[id].pid = (uint32_t)pid;
}

static void add_notes(const struct system_trace *system, struct trace *trace, int64_t first) {
  NOTE(&trace->notes, packets_lost, system->lost_after > system->lost_before, KERNEL_LOSS);
  NOTE(&trace->notes, ftrace_events_skipped, system->skipped_events,
       "of the kernel's events and figures, only scheduling, atrace's marks and frequencies are read");
  NOTE(&trace->notes, marks_cut_off, system->cut_off,
       "slices that began before the recording were left out, and those that outlast it end with it");
  NOTE(&trace->notes, cpus_start_late, system->whole_from > first,
       "the buffer wrapped around, so some CPUs' events are missing from the first %s",
       format_duration(system->whole_from - first).text);
  NOTE(&trace->notes, wakings_missing, trace->states.count && !system->has_wakings,
       "it has no sched_waking events, so the wait for a CPU after a sleep counts as sleeping");
}

// Slices that outlast the recording are usual. A frame with no end is one whose record was lost.
static void end_open_slices(struct system_trace *system, struct trace *trace) {
  for (size_t i = 0; i < system->open_slices.count; i++) {
    uint32_t slice = system->open_slices.items[i];
    if (slice == NONE) continue;
    bool is_frame = system->open_keys.list.items[i].a >> 63;
    end_slice(trace, slice, is_frame ? trace->slices.items[slice].start : trace->extent.end);
    if (is_frame) trace->slices.items[slice].name = strings_add_text(&trace->strings, "Frame with no end");
    system->cut_off++;
  }
  ARRAY_EACH (thread, system->threads)
    ARRAY_EACH (slice, thread->open) {
      end_slice(trace, *slice, trace->extent.end);
      system->cut_off++;
    }
}

// The events take as much memory as the rows made from them, so a batch's is given back at once.
static void play_batch(struct reading *reading, struct kernel_event *events, size_t count) {
  ARRAY_PREFAULT(reading->trace->states, count);
  ARRAY_PREFAULT(reading->trace->slices, count / 2);
  for (const struct kernel_event *event = events; event < events + count; event++) {
    extent_cover(&reading->trace->extent, event->time, event->time);
    (event->kind <= EVENT_LOSS ? play_scheduling : play_mark)(reading, event);
  }
  memory_release(events, count * sizeof *events);
}

// The kernel's buffer can hold events from before the recording.
void settle_system(struct reading *reading) {
  struct system_trace *system = reading->system;
  if (!system) return;
  enum { BATCH = 32768 };
  struct kernel_event *events = system->events.items;
  size_t count = system->events.count;
  merge_sort(events, count, NULL);
  size_t early = COUNT_LEADING(i, count, events[i].time < system->started);
  int64_t first = early < count ? events[early].time : INT64_MAX;
  for (size_t at = early; at < count; at += BATCH)
    play_batch(reading, events + at, MIN(count - at, (size_t)BATCH));
  for (uint32_t id = 0; id < system->threads.count; id++)
    if (system->threads.items[id].track != NONE) kernel_thread_track(reading, id);
  end_open_slices(system, reading->trace);
  add_notes(system, reading->trace, first);
}

void system_free(struct system_trace *system) {
  if (!system) return;
  ARRAY_EACH (thread, system->threads) ARRAY_FREE(thread->open);
  struct keys *keys[] = {&system->thread_keys,     &system->cpu_keys,     &system->group_keys,
                         &system->track_keys,      &system->counter_keys, &system->open_keys,
                         &system->gpu_counter_keys};
  for (size_t i = 0; i < COUNT_OF(keys); i++) keys_free(keys[i]);
  void *arrays[] = {system->events.items,      system->threads.items,      system->running.items,
                    system->names.items,       system->groups.items,       system->tracks.items,
                    system->counters.items,    system->open_slices.items,  system->queue_names.items,
                    system->stage_names.items, system->gpu_counters.items, system};
  for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
}
