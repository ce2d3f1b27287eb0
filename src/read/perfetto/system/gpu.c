// What GPUs' drivers report: the stages of rendering, and counters.
#include "read/perfetto/system/system.h"

static void read_lists(struct reading *reading, struct span lists) {
  struct system_trace *system = reading->system;
  system->queue_names.count = system->stage_names.count = 0;
  struct proto_field field;
  EACH_FIELD (field, lists) {
    u32_array *names = field.number == STAGE_LISTS_QUEUE ? &system->queue_names : &system->stage_names;
    if (field.number == STAGE_LISTS_QUEUE || field.number == STAGE_LISTS_STAGE)
      ARRAY_PUSH(*names, add_text(reading, proto_find(field.bytes, STAGE_LISTED_NAME).bytes));
  }
}

// Newer drivers intern a name, and older ones give its index in a list.
static string_id name_of(struct reading *reading, const struct packet *packet, struct span stage,
                         bool of_queue) {
  struct proto_field id = proto_find(stage, of_queue ? STAGE_QUEUE_ID : STAGE_ID);
  uint32_t index = (uint32_t)proto_find(stage, of_queue ? STAGE_QUEUE_INDEX : STAGE_INDEX).value;
  const u32_array *names = of_queue ? &reading->system->queue_names : &reading->system->stage_names;
  string_id name = id.number ? sequence_text(reading, packet->sequence, INTERNED_GPU_NAME, id.value)
                   : index < names->count ? names->items[index]
                                          : 0;
  return name ? name
              : strings_format(&reading->trace->strings, "%s %u", of_queue ? "Queue" : "Stage",
                               id.number ? (uint32_t)id.value : index);
}

void read_gpu_stage(struct reading *reading, const struct packet *packet, struct span stage) {
  system_of(reading);
  struct proto_field lists = proto_find(stage, STAGE_LISTS), duration = proto_find(stage, STAGE_DURATION);
  if (lists.number) read_lists(reading, lists.bytes);
  if (!duration.number || packet->time == UNKNOWN) return;
  string_id name = add_text(reading, proto_find(stage, STAGE_NAME).bytes);
  uint32_t track =
      named_track(reading, gpu_group(reading, packet->machine, proto_find(stage, STAGE_GPU).value),
                  name_of(reading, packet, stage, true));
  int64_t end = time_clamp(packet->time + (int64_t)MIN(duration.value, (uint64_t)TIME_LIMIT));
  trace_add_slice(reading->trace, (struct slice){packet->time, end - packet->time,
                                                 name ? name : name_of(reading, packet, stage, false), track,
                                                 NONE, CLASS_COMPUTE, SLICE_SPONTANEOUS});
}

static struct gpu_counter *counter_of(struct system_trace *system, uint32_t group, uint64_t id) {
  uint32_t index = keys_add(&system->gpu_counter_keys, group, id);
  ARRAY_EXTEND(system->gpu_counters, (size_t)index + 1, 0);
  return &system->gpu_counters.items[index];
}

static void read_descriptor(struct reading *reading, uint32_t group, struct span descriptor) {
  struct proto_field spec;
  EACH_FIELD (spec, descriptor) {
    if (spec.number != DESCRIPTOR_SPEC) continue;
    struct gpu_counter *counter = counter_of(reading->system, group, proto_find(spec.bytes, SPEC_ID).value);
    counter->name = add_text(reading, proto_find(spec.bytes, SPEC_NAME).bytes);
    counter->looks_forward = proto_find(spec.bytes, SPEC_DIRECTION).value == SPEC_LOOKS_FORWARD;
  }
}

// A value usually covers the time since the one before, so the first covers nothing known.
static void read_value(struct reading *reading, uint32_t group, int64_t time, struct span bytes) {
  uint64_t id = proto_find(bytes, VALUE_ID).value;
  struct gpu_counter *counter = counter_of(reading->system, group, id);
  if (!counter->name) counter->name = strings_format(&reading->trace->strings, "Counter %u", (uint32_t)id);
  struct proto_field real = proto_find(bytes, VALUE_DOUBLE);
  double value =
      real.number ? proto_as_double(real.value) : (double)(int64_t)proto_find(bytes, VALUE_INT).value;
  if (counter->looks_forward || counter->last_time)
    add_named_point(reading, group, counter->name, counter->looks_forward ? time : counter->last_time, value);
  extent_cover(&reading->trace->extent, time, time);
  counter->last_time = time;
}

void read_gpu_counters(struct reading *reading, const struct packet *packet, struct span event) {
  system_of(reading);
  uint32_t group = gpu_group(reading, packet->machine, proto_find(event, GPU_COUNTERS_GPU).value);
  read_descriptor(reading, group, proto_find(event, GPU_COUNTERS_DESCRIPTOR).bytes);
  uint64_t id = proto_find(event, GPU_COUNTERS_DESCRIPTOR_ID).value;
  struct interned *entry = id ? sequence_entry(reading, packet->sequence, INTERNED_GPU_COUNTERS, id) : NULL;
  if (entry && entry->meaning != group)
    read_descriptor(
        reading, entry->meaning = group,
        proto_find(strings_span(&reading->messages, entry->message), INTERNED_GPU_DESCRIPTOR).bytes);
  struct proto_field field;
  EACH_FIELD (field, event)
    if (field.number == GPU_COUNTERS_VALUE && packet->time != UNKNOWN)
      read_value(reading, group, packet->time, field.bytes);
}
