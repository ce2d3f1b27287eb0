// Gathering the kernel's events from their bundles.
#include <inttypes.h>

#include "base/numbers.h"
#include "read/perfetto/system/system.h"

enum { TYPICAL_EVENT_SIZE = 16 };

struct bundle {
  struct reading *reading;
  struct system_trace *system;
  uint64_t machine;
  uint32_t cpu;
  int64_t offset; // to the trace's clock
};

// The first fields of a small message, by number.
struct fields {
  struct proto_field at[BUNDLE_PREVIOUS_END + 2];
};

static struct fields fields_of(struct span message) {
  struct fields fields = {0};
  struct proto_field field;
  EACH_FIELD (field, message)
    if (field.number < COUNT_OF(fields.at)) fields.at[field.number] = field;
  return fields;
}

// The same without the events, which are most of a bundle.
static struct fields bundle_fields(struct span bundle) {
  struct fields fields = {0};
  struct proto_field field;
  struct span event;
  for (struct cursor rest = proto_message(bundle); proto_next(&rest, &field);) {
    if (field.number < COUNT_OF(fields.at)) fields.at[field.number] = field;
    while (proto_next_repeated(&rest, BUNDLE_EVENT, &event)) continue;
  }
  return fields;
}

static int64_t time_of(const struct bundle *bundle, uint64_t stamp) {
  return time_clamp(time_clamp(saturating_signed(stamp)) + bundle->offset);
}

static uint32_t thread_of(const struct bundle *bundle, uint64_t tid) {
  return kernel_thread_for(bundle->system, bundle->machine, tid);
}

static void add_frequency(struct reading *reading, uint32_t group, const char *unit, uint64_t number,
                          int64_t time, uint64_t kilohertz) {
  if (time < reading->system->started) return;
  string_id name =
      reading->needs & NEED_SERIES
          ? strings_format(&reading->trace->strings, "%s %" PRIu64 " frequency (MHz)", unit, number)
          : 0;
  add_named_point(reading, group, name, time, (double)kilohertz / 1000);
}

static bool take_driver_mark(const struct bundle *bundle, const struct proto_field *payload,
                             struct kernel_event *event) {
  struct fields fields = fields_of(payload->bytes);
  bool is_mali = payload->number == FTRACE_MALI_MARK;
  uint64_t flag = fields.at[DRIVER_MARK_FLAG].value;
  event->kind = is_mali    ? (uint8_t)fields.at[MALI_MARK_TYPE].value
                : flag & 1 ? 'B'
                : flag & 2 ? 'E'
                : flag & 4 ? 'C'
                           : 0;
  event->name = add_text(bundle->reading, fields.at[is_mali ? MALI_MARK_NAME : DRIVER_MARK_NAME].bytes);
  event->other = (uint32_t)fields.at[is_mali ? MALI_MARK_PID : DRIVER_MARK_PID].value;
  event->value = (int32_t)fields.at[DRIVER_MARK_VALUE].value;
  return event->kind == 'B' || event->kind == 'E' || event->kind == 'C';
}

// A mark names its thread's process, which a short-lived thread may have from nowhere else. Counters and
// asynchronous marks can be written for another process.
static bool take_print(const struct bundle *bundle, struct span print, struct kernel_event *event) {
  if (!parse_mark(bundle->reading, proto_find(print, PRINT_TEXT).bytes, event)) return false;
  struct kernel_thread *thread = &bundle->system->threads.items[event->actor];
  if (thread->pid == UNKNOWN && event->kind == 'B' && event->other) thread->pid = event->other;
  return true;
}

static void take_task(const struct bundle *bundle, uint8_t kind, struct proto_field tid,
                      struct proto_field name, struct kernel_event *event) {
  event->kind = kind;
  event->other = thread_of(bundle, tid.value);
  event->name = add_text(bundle->reading, name.bytes);
}

// False for an event that Sonde has no use for.
static bool take_payload(const struct bundle *bundle, const struct proto_field *payload,
                         struct kernel_event *event) {
  if (payload->number == FTRACE_PRINT) return take_print(bundle, payload->bytes, event);
  if (payload->number == FTRACE_DRIVER_MARK || payload->number == FTRACE_MALI_MARK)
    return take_driver_mark(bundle, payload, event);
  if (payload->number > FTRACE_WAKING && payload->number != FTRACE_NEW_TASK &&
      payload->number != FTRACE_RENAME)
    return false;
  const struct fields fields = fields_of(payload->bytes);
  const struct proto_field *at = fields.at;
  switch (payload->number) {
  case FTRACE_SWITCH:
    take_task(bundle, EVENT_SWITCH, at[SWITCH_NEW_TID], at[SWITCH_NEW_NAME], event);
    event->actor = thread_of(bundle, at[SWITCH_OLD_TID].value);
    event->value = (int64_t)at[SWITCH_OLD_STATE].value;
    return true;
  case FTRACE_WAKEUP:
  case FTRACE_WAKING: take_task(bundle, EVENT_WAKING, at[WAKING_TID], at[WAKING_NAME], event); return true;
  case FTRACE_NEW_TASK:
    take_task(bundle, EVENT_NEW_TASK, at[TASK_TID], at[NEW_TASK_NAME], event);
    event->value = (int64_t)at[NEW_TASK_FLAGS].value;
    return true;
  case FTRACE_RENAME: take_task(bundle, EVENT_RENAME, at[TASK_TID], at[RENAME_NAME], event); return true;
  default: return false;
  }
}

static void read_frequency(const struct bundle *bundle, const struct proto_field *payload, int64_t time) {
  struct reading *reading = bundle->reading;
  struct fields fields = fields_of(payload->bytes);
  uint64_t gpu = fields.at[GPU_FREQUENCY_GPU].value;
  if (payload->number == FTRACE_CPU_FREQUENCY)
    add_frequency(reading, cpus_group(reading, bundle->machine), "CPU", fields.at[CPU_FREQUENCY_CPU].value,
                  time, fields.at[CPU_FREQUENCY_KHZ].value);
  else
    add_frequency(reading, gpu_group(reading, bundle->machine, gpu), "GPU", gpu, time,
                  fields.at[GPU_FREQUENCY_KHZ].value);
}

static void read_event(const struct bundle *bundle, struct span bytes) {
  struct proto_field field, payload = {0};
  uint64_t stamp = 0, tid = 0;
  for (struct cursor rest = proto_message(bytes); proto_next_header(&rest, &field);) {
    if (field.number == FTRACE_TIME) stamp = field.value;
    if (field.number == FTRACE_TID) tid = field.value;
    if (field.wire == PROTO_BYTES)
      payload = (struct proto_field){field.number, .bytes = cursor_bytes(&rest, field.value)};
  }
  struct kernel_event event = {time_of(bundle, stamp), .actor = thread_of(bundle, tid), .place = bundle->cpu};
  if (payload.number == FTRACE_CPU_FREQUENCY || payload.number == FTRACE_GPU_FREQUENCY)
    read_frequency(bundle, &payload, event.time);
  else if (take_payload(bundle, &payload, &event))
    ARRAY_PUSH(bundle->system->events, event);
  else
    bundle->system->skipped_events++;
}

// Parallel packed arrays. Each time but the first is a difference.
static void read_compact_run(const struct bundle *bundle, const struct fields *compact, bool switches) {
  struct cursor times =
                    proto_message(compact->at[switches ? COMPACT_SWITCH_TIME : COMPACT_WAKING_TIME].bytes),
                tids = proto_message(compact->at[switches ? COMPACT_SWITCH_TID : COMPACT_WAKING_TID].bytes),
                names =
                    proto_message(compact->at[switches ? COMPACT_SWITCH_NAME : COMPACT_WAKING_NAME].bytes),
                states = proto_message(compact->at[COMPACT_SWITCH_STATE].bytes);
  struct system_trace *system = bundle->system;
  for (uint64_t stamp = 0; cursor_left(&times);) {
    stamp += proto_varint(&times);
    uint64_t tid = proto_varint(&tids), name = proto_varint(&names),
             state = switches ? proto_varint(&states) : 0;
    if (times.failed || tids.failed || states.failed) break;
    ARRAY_PUSH(system->events,
               (struct kernel_event){time_of(bundle, stamp), (int64_t)state, NONE, thread_of(bundle, tid),
                                     name < system->names.count ? system->names.items[name] : 0, bundle->cpu,
                                     switches ? EVENT_SWITCH : EVENT_WAKING});
  }
  NOTE(&bundle->reading->trace->notes, packet_damaged, times.failed || tids.failed || states.failed,
       "packets that are not valid were left out");
}

static void read_compact(const struct bundle *bundle, struct span compact) {
  struct proto_field field;
  bundle->system->names.count = 0;
  EACH_FIELD (field, compact)
    if (field.number == COMPACT_NAME)
      ARRAY_PUSH(bundle->system->names, add_text(bundle->reading, field.bytes));
  struct fields fields = fields_of(compact);
  read_compact_run(bundle, &fields, true);
  read_compact_run(bundle, &fields, false);
}

// The offset of the kernel's own clocks jitters from bundle to bundle, so the first is kept.
static int64_t offset_of(struct reading *reading, const struct packet *packet, const struct fields *fields) {
  struct system_trace *system = reading->system;
  uint64_t clock = fields->at[BUNDLE_CLOCK].value;
  if (!system->has_clock_offset && (clock == FTRACE_CLOCK_GLOBAL || clock == FTRACE_CLOCK_LOCAL)) {
    system->has_clock_offset = true;
    system->clock_offset =
        time_clamp((int64_t)(fields->at[BUNDLE_BOOT_TIME].value - fields->at[BUNDLE_OWN_TIME].value));
  }
  return time_clamp(system->clock_offset + clock_time(reading, packet,
                                                      clock == FTRACE_CLOCK_RAW ? PERFETTO_CLOCK_MONOTONIC_RAW
                                                                                : PERFETTO_CLOCK_BOOTTIME,
                                                      0));
}

// A loss came before the bundle's first event, which is where the CPU's running thread is forgotten.
static void add_loss(const struct bundle *bundle, size_t first) {
  struct system_trace *system = bundle->system;
  int64_t time = INT64_MAX;
  for (size_t i = first; i < system->events.count; i++) time = MIN(time, system->events.items[i].time);
  if (time != INT64_MAX)
    ARRAY_PUSH(system->events, (struct kernel_event){time - 1, .place = bundle->cpu, .kind = EVENT_LOSS});
}

void read_ftrace_bundle(struct reading *reading, const struct packet *packet, struct span bytes) {
  struct system_trace *system = system_of(reading);
  struct fields fields = bundle_fields(bytes);
  struct bundle bundle = {reading, system, packet->machine,
                          keys_add(&system->cpu_keys, packet->machine, fields.at[BUNDLE_CPU].value),
                          offset_of(reading, packet, &fields)};
  uint64_t previous_end = MAX(fields.at[BUNDLE_PREVIOUS_END].value, fields.at[BUNDLE_LAST_READ].value);
  bool is_first = bundle.cpu == system->running.count;
  if (is_first) ARRAY_PUSH(system->running, NONE);
  if (is_first && previous_end) system->whole_from = MAX(system->whole_from, time_of(&bundle, previous_end));
  size_t first = system->events.count;
  ARRAY_PREFAULT(system->events, bytes.size / TYPICAL_EVENT_SIZE);
  read_compact(&bundle, fields.at[BUNDLE_COMPACT].bytes);
  struct proto_field field;
  EACH_FIELD (field, bytes)
    if (field.number == BUNDLE_EVENT) read_event(&bundle, field.bytes);
  if (!fields.at[BUNDLE_LOST].value || is_first) return;
  add_loss(&bundle, first);
  NOTE(&reading->trace->notes, packets_lost, 1, KERNEL_LOSS);
}

void read_ftrace_stats(struct reading *reading, struct span stats) {
  struct system_trace *system = system_of(reading);
  uint64_t phase = proto_find(stats, STATS_PHASE).value;
  int64_t lost = 0;
  struct proto_field field;
  EACH_FIELD (field, stats) {
    if (field.number == STATS_CPU)
      lost += (int64_t)(uint32_t)proto_find(field.bytes, CPU_STATS_OVERRUN).value +
              (uint32_t)proto_find(field.bytes, CPU_STATS_DROPPED).value;
    bool failed = field.number >= STATS_ATRACE_ERRORS && field.number <= STATS_FAILED_EVENTS;
    NOTE(&reading->trace->notes, ftrace_setup_failed, failed && field.bytes.size,
         "some of what was asked for could not be recorded, such as: %.*s",
         SPAN_FORMAT(span_trim(field.bytes)));
  }
  if (phase == STATS_AT_START) system->lost_before = lost;
  if (phase == STATS_AT_END) system->lost_after = lost;
}

void read_sys_stats(struct reading *reading, const struct packet *packet, struct span stats) {
  system_of(reading);
  proto_gather(&reading->numbers, stats, SYS_STATS_CPU_KHZ, PROTO_VARINT);
  for (size_t cpu = 0; packet->time != UNKNOWN && cpu < reading->numbers.count; cpu++)
    add_frequency(reading, cpus_group(reading, packet->machine), "CPU", cpu, packet->time,
                  reading->numbers.items[cpu]);
  struct proto_field field;
  EACH_FIELD (field, stats)
    reading->system->skipped_events += field.wire == PROTO_BYTES && field.number != SYS_STATS_CPU_KHZ;
}
