// Taking packets apart, and naming those that are not read.
#include <inttypes.h>

#include "base/bounds.h"
#include "base/numbers.h"
#include "read/perfetto/reading.h"
#include "wire/inflate.h"

// The format's own limit for a message.
enum { PACKET_LIMIT = 1 << 28, KINDS_NAMED = 20 };

enum use { USE_READ, USE_DATA, USE_METADATA };

static const struct payload {
  const char *name;
  enum use use;
} payloads[] = {
    [PACKET_PROCESS_TREE] = {"process_tree"},
    [PACKET_CLOCK_SNAPSHOT] = {"clock_snapshot"},
    [PACKET_TRACK_EVENT] = {"track_event"},
    [PACKET_PROCESS] = {"process_descriptor"},
    [PACKET_THREAD] = {"thread_descriptor"},
    [PACKET_DEFLATED] = {"compressed_packets"},
    [PACKET_STREAMING_PROFILE] = {"streaming_profile_packet"},
    [PACKET_TRACK] = {"track_descriptor"},
    [PACKET_MODULE_SYMBOLS] = {"module_symbols"},
    [PACKET_PERF_SAMPLE] = {"perf_sample"},
    [PACKET_ZSTD] = {"zstd_compressed_packets"},
    [PACKET_FTRACE] = {"ftrace_events"},
    [PACKET_SYS_STATS] = {"sys_stats"},
    [PACKET_GPU_COUNTERS] = {"gpu_counter_event"},
    [PACKET_GPU_STAGE] = {"gpu_render_stage_event"},
    [PACKET_FRAME] = {"frame_timeline_event"},
    [9] = {"process_stats", USE_DATA},
    [37] = {"profile_packet (heap profile)", USE_DATA},
    [38] = {"battery", USE_DATA},
    [39] = {"android_log", USE_DATA},
    [40] = {"power_rails", USE_DATA},
    [56] = {"heap_graph", USE_DATA},
    [57] = {"graphics_frame_event", USE_DATA},
    [62] = {"vulkan_memory_event", USE_DATA},
    [63] = {"gpu_log", USE_DATA},
    [64] = {"deobfuscation_mapping", USE_DATA},
    [65] = {"vulkan_api_event", USE_DATA},
    [68] = {"smaps_packet", USE_DATA},
    [71] = {"gpu_mem_total_event", USE_DATA},
    [73] = {"memory_tracker_snapshot", USE_DATA},
    [74] = {"streaming_allocation", USE_DATA},
    [75] = {"streaming_free", USE_DATA},
    [77] = {"android_energy_estimation_breakdown", USE_DATA},
    [84] = {"statsd_atom", USE_DATA},
    [88] = {"network_packet", USE_DATA},
    [91] = {"entity_state_residency", USE_DATA},
    [92] = {"network_packet_bundle", USE_DATA},
    [95] = {"etw_events", USE_DATA},
    [117] = {"generic_kernel_task_state_event", USE_DATA},
    [118] = {"generic_kernel_cpu_freq_event", USE_DATA},
    [132] = {"journald_event", USE_DATA},
    [135] = {"stack_sample", USE_DATA},
    [4] = {"inode_file_map", USE_METADATA},
    [5] = {"chrome_events", USE_METADATA},
    [33] = {"trace_config", USE_METADATA},
    [PACKET_FTRACE_STATS] = {"ftrace_stats"},
    [35] = {"trace_stats", USE_METADATA},
    [36] = {"synchronization_marker", USE_METADATA},
    [45] = {"system_info", USE_METADATA},
    [46] = {"trigger", USE_METADATA},
    [47] = {"packages_list", USE_METADATA},
    [48] = {"chrome_benchmark_metadata", USE_METADATA},
    [51] = {"chrome_metadata", USE_METADATA},
    [67] = {"cpu_info", USE_METADATA},
    [69] = {"service_event", USE_METADATA},
    [70] = {"initial_display_state", USE_METADATA},
    [72] = {"extension_descriptor", USE_METADATA},
    [78] = {"ui_state", USE_METADATA},
    [82] = {"translation_table", USE_METADATA},
    [86] = {"android_system_property", USE_METADATA},
    [89] = {"trace_uuid", USE_METADATA},
    [90] = {"track_event_range_of_interest", USE_METADATA},
    [109] = {"chrome_trigger", USE_METADATA},
    [124] = {"trace_provenance", USE_METADATA},
    [126] = {"trace_attributes", USE_METADATA},
    [128] = {"gpu_info", USE_METADATA},
};

const char *payload_name(uint32_t field) { return field < COUNT_OF(payloads) ? payloads[field].name : NULL; }

static int64_t list_skipped(const struct reading *reading, enum use use, buffer *list) {
  int64_t total = 0;
  for (size_t i = 0, named = 0; i < reading->skipped.count; i++) {
    uint32_t field = (uint32_t)reading->skipped_keys.list.items[i].a;
    const char *name = payload_name(field);
    if ((name ? payloads[field].use : USE_DATA) != use) continue;
    total += reading->skipped.items[i];
    if (named++ == KINDS_NAMED) buffer_add_text(list, ", and others");
    if (named > KINDS_NAMED) continue;
    buffer_format(list, "%s%" PRId64 " %s", named > 1 ? ", " : "", reading->skipped.items[i],
                  name ? name : "of field ");
    if (!name) buffer_add_unsigned(list, field);
  }
  return total;
}

void note_skipped(struct reading *reading) {
  AUTO_BUFFER data = {0}, metadata = {0};
  int64_t count = list_skipped(reading, USE_DATA, &data);
  NOTE(&reading->trace->notes, packets_skipped, count, "these kinds of packet are not read: %s",
       buffer_text(&data));
  count = list_skipped(reading, USE_METADATA, &metadata);
  NOTE(&reading->trace->notes, metadata_skipped, count,
       "packets that describe the recording were skipped: %s", buffer_text(&metadata));
}

static void skip(struct reading *reading, uint32_t field) {
  uint32_t id = keys_add(&reading->skipped_keys, field, 0);
  ARRAY_EXTEND(reading->skipped, (size_t)id + 1, 0);
  reading->skipped.items[id]++;
}

static void read_compressed(struct reading *reading, const struct proto_field *field, bool allowed) {
  AUTO_BUFFER bytes = {0};
  bool damaged = false;
  if (reading->refused) return;
  bool whole = allowed && (field->number == PACKET_ZSTD ? inflate_zstd : inflate_zlib)(field->bytes, &bytes,
                                                                                       PACKET_LIMIT);
  reading->packed_total += field->bytes.size;
  reading->inflated_total += bytes.count;
  reading->refused = !bounds_check_expansion(reading->packed_total, reading->inflated_total, reading->error);
  if (reading->refused) return;
  whole &= !read_packets(reading, buffer_span(&bytes), false, &damaged).size;
  NOTE(&reading->trace->notes, compression_damaged, !whole,
       "blocks of compressed packets are damaged, and were read only as far as the damage");
}

static void read_payload(struct reading *reading, const struct packet *packet,
                         const struct proto_field *payload) {
  struct span bytes = payload->bytes;
  uint32_t number = payload->number;
  // Sonde's own rows hold these.
  if (reading->own.inside && reading->own.understood &&
      (number == PACKET_TRACK || number == PACKET_PERF_SAMPLE))
    return;
  switch (number) {
  case 0: break;
  case PACKET_TRACK_EVENT: read_track_event(reading, packet, bytes); break;
  case PACKET_TRACK: read_track_descriptor(reading, packet, bytes); break;
  case PACKET_PROCESS: read_process(reading, packet, bytes); break;
  case PACKET_THREAD: read_thread(reading, packet, bytes); break;
  case PACKET_PROCESS_TREE: read_process_tree(reading, packet, bytes); break;
  case PACKET_CLOCK_SNAPSHOT: read_clock_snapshot(reading, packet, bytes); break;
  case PACKET_PERF_SAMPLE: read_perf_sample(reading, packet, bytes); break;
  case PACKET_STREAMING_PROFILE: read_streaming_profile(reading, packet, bytes); break;
  case PACKET_MODULE_SYMBOLS: read_module_symbols(reading, bytes); break;
  case PACKET_SONDE: read_own(reading, bytes); break;
  default:
    if (!read_system_packet(reading, packet, payload)) skip(reading, number);
  }
}

// Fields come in any order, so all are found before any is applied.
struct packet_fields {
  struct proto_field payload;
  uint64_t timestamp, flags;
  uint32_t sequence, machine, clock;
  bool has_timestamp, follows_loss, is_first, has_defaults, interns;
};

static bool scan_packet(struct span bytes, struct packet_fields *fields) {
  struct cursor message = proto_message(bytes);
  for (struct proto_field field; proto_next(&message, &field);) switch (field.number) {
    case PACKET_TIMESTAMP:
      fields->timestamp = field.value;
      fields->has_timestamp = true;
      break;
    case PACKET_SEQUENCE: fields->sequence = (uint32_t)field.value; break;
    case PACKET_MACHINE: fields->machine = (uint32_t)field.value; break;
    case PACKET_FLAGS: fields->flags |= field.value; break;
    case PACKET_CLEARED: fields->flags |= field.value ? SEQUENCE_CLEARED : 0; break;
    case PACKET_CLOCK: fields->clock = (uint32_t)field.value; break;
    case PACKET_FOLLOWS_LOSS: fields->follows_loss = field.value; break;
    case PACKET_IS_FIRST: fields->is_first = field.value; break;
    case PACKET_DEFAULTS: fields->has_defaults = true; break;
    case PACKET_INTERNED: fields->interns = true; break;
    default:
      if (field.wire == PROTO_BYTES && (!fields->payload.number || payload_name(field.number)))
        fields->payload = field;
    }
  return !message.failed;
}

// False when the packet relies on state that is gone. The tracing service marks a loss before the first
// packet of every sequence, so that one says nothing.
static bool update_sequence(struct reading *reading, struct packet *packet,
                            const struct packet_fields *fields) {
  bool is_new;
  struct sequence *sequence = packet->sequence =
      sequence_for(reading, fields->machine, fields->sequence, &is_new);
  if (fields->follows_loss && !fields->is_first && !is_new) {
    sequence->valid = false;
    NOTE(&reading->trace->notes, packets_lost, 1,
         "packets were lost while recording; record with a larger buffer");
  }
  if (fields->flags & SEQUENCE_CLEARED) sequence_clear(reading, sequence);
  if (fields->flags & SEQUENCE_NEEDS_STATE && !sequence->valid) {
    NOTE(&reading->trace->notes, packets_without_state, 1,
         "packets whose names and times rest on lost or overwritten packets were left out");
    return false;
  }
  return true;
}

static bool is_timed(uint32_t payload) {
  return payload == PACKET_TRACK_EVENT || payload == PACKET_PERF_SAMPLE || payload == PACKET_SYS_STATS ||
         payload == PACKET_GPU_STAGE || payload == PACKET_GPU_COUNTERS || payload == PACKET_FRAME;
}

static void read_packet(struct reading *reading, struct span bytes, bool may_be_compressed) {
  struct packet_fields fields = {0};
  reading->packets++;
  if (!scan_packet(bytes, &fields)) {
    reading->own.damaged = true;
    NOTE(&reading->trace->notes, packet_damaged, 1, "packets that are not valid were left out");
    return;
  }
  if (fields.payload.number == PACKET_DEFLATED || fields.payload.number == PACKET_ZSTD) {
    read_compressed(reading, &fields.payload, may_be_compressed);
    return;
  }
  struct packet packet = {NULL, fields.sequence, fields.machine, UNKNOWN};
  if (!update_sequence(reading, &packet, &fields)) return;
  if (fields.has_defaults)
    sequence_set_defaults(reading, packet.sequence, proto_find(bytes, PACKET_DEFAULTS).bytes);
  struct proto_field field;
  if (fields.interns)
    EACH_FIELD (field, bytes)
      if (field.number == PACKET_INTERNED) sequence_intern(reading, packet.sequence, field.bytes);
  uint32_t clock = fields.clock ? fields.clock : packet.sequence->default_clock;
  // Any packet moves an incremental clock on, and only a sequence's own can be one.
  if (fields.has_timestamp && fields.payload.number != PACKET_CLOCK_SNAPSHOT &&
      (is_timed(fields.payload.number) || clock >= PERFETTO_CLOCK_FIRST_PRIVATE))
    packet.time = clock_time(reading, &packet, clock, fields.timestamp);
  // The service's packets can come before any snapshot, and must not decide the trace's clock.
  if (fields.payload.number == PACKET_SERVICE &&
      (!reading->main_clock || reading->main_clock == PERFETTO_CLOCK_BOOTTIME))
    packet.time = time_clamp(saturating_signed(fields.timestamp));
  read_payload(reading, &packet, &fields.payload);
}

struct span read_packets(struct reading *reading, struct span bytes, bool may_be_compressed, bool *damaged) {
  for (struct cursor file = proto_message(bytes);;) {
    struct span rest = cursor_rest(&file);
    if (!rest.size) return rest;
    bool framed = proto_varint(&file) == (TRACE_PACKET << 3 | PROTO_BYTES);
    uint64_t size = proto_varint(&file);
    *damaged = !framed || size > PACKET_LIMIT || (file.failed && rest.size > PROTO_VARINT_LIMIT);
    if (*damaged || file.failed || size > cursor_left(&file)) return rest;
    read_packet(reading, cursor_bytes(&file, size), may_be_compressed);
  }
}
