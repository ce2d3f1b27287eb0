// Track events: slices, instants, counters and flows, in today's form and in Chrome's older one.
#include "base/numbers.h"
#include "read/perfetto/reading.h"

struct track_event {
  struct span bytes, legacy;
  struct proto_field track;
  uint64_t type;
  int64_t time;
  string_id name;
  double value;
  struct proto_field category; // its last, as text or as an id
  uint64_t flow_fields;
  bool has_extra_counters;
};

static void scan_event(struct reading *reading, const struct packet *packet, struct track_event *event) {
  struct sequence *sequence = packet->sequence;
  struct proto_field field;
  EACH_FIELD (field, event->bytes) switch (field.number) {
    case EVENT_TYPE: event->type = field.value; break;
    case EVENT_TRACK: event->track = field; break;
    case EVENT_NAME: event->name = add_text(reading, field.bytes); break;
    case EVENT_NAME_ID:
      event->name = sequence_text(reading, sequence, INTERNED_EVENT_NAME, field.value);
      break;
    case EVENT_COUNTER_INT: event->value = (double)(int64_t)field.value; break;
    case EVENT_COUNTER_VALUE: event->value = proto_as_double(field.value); break;
    case EVENT_LEGACY: event->legacy = field.bytes; break;
    case EVENT_ABSOLUTE_US: event->time = clock_time_us(reading, packet, (int64_t)field.value); break;
    case EVENT_DELTA_US:
      sequence->running_us = saturating_add(sequence->running_us, (int64_t)field.value);
      event->time = clock_time_us(reading, packet, sequence->running_us);
      break;
    case EVENT_FLOW:
    case EVENT_FLOW_OLD:
    case EVENT_LAST_FLOW:
    case EVENT_LAST_FLOW_OLD: event->flow_fields |= UINT64_C(1) << field.number; break;
    case EVENT_CATEGORY:
    case EVENT_CATEGORY_ID: event->category = field; break;
    case EVENT_EXTRA_INTS:
    case EVENT_EXTRA_DOUBLES: event->has_extra_counters = true; break;
    default: break;
    }
  if (!event->name && event->legacy.size)
    event->name = sequence_text(reading, sequence, INTERNED_EVENT_NAME,
                                proto_find(event->legacy, LEGACY_NAME_ID).value);
}

// Counters

static void add_point(struct reading *reading, const struct packet *packet, uint64_t uuid, int64_t time,
                      double value) {
  struct trace *trace = reading->trace;
  extent_cover(&trace->extent, time, time);
  if (!(reading->needs & NEED_SERIES)) return;
  struct described *described = described_for(reading, uuid);
  if (described->counter == NONE) {
    described->counter = (uint32_t)trace->counters.count;
    ARRAY_PUSH(trace->counters, (struct counter){0});
  }
  value *= (double)described->multiplier;
  if (described->incremental) value = *running_total(reading, packet->sequence->generation, uuid) += value;
  trace_add_counter_point(trace, (struct counter_point){time, value, described->counter});
}

static void add_extra_points(struct reading *reading, const struct packet *packet,
                             const struct track_event *event, bool doubles) {
  u64_array *values = &reading->numbers, *uuids = &reading->more_numbers;
  uint32_t tracks = doubles ? EVENT_EXTRA_DOUBLE_TRACKS : EVENT_EXTRA_INT_TRACKS;
  proto_gather(values, event->bytes, doubles ? EVENT_EXTRA_DOUBLES : EVENT_EXTRA_INTS,
               doubles ? PROTO_FIXED64 : PROTO_VARINT);
  proto_gather(uuids, event->bytes, tracks, PROTO_VARINT);
  if (!uuids->count)
    proto_gather(uuids, strings_span(&reading->messages, packet->sequence->event_defaults), tracks,
                 PROTO_VARINT);
  if (values->count > uuids->count)
    NOTE(&reading->trace->notes, counter_without_track, (int64_t)(values->count - uuids->count),
         "counter values that name no track were left out");
  for (size_t i = 0; i < MIN(values->count, uuids->count); i++)
    add_point(reading, packet, uuids->items[i], event->time,
              doubles ? proto_as_double(values->items[i]) : (double)(int64_t)values->items[i]);
}

// Slices

static void describe(struct reading *reading, const struct packet *packet, const struct track_event *event,
                     uint32_t slice) {
  if (!(reading->needs & NEED_ARGUMENTS)) return;
  size_t first = reading->trace->arguments.count;
  read_arguments(reading, packet->sequence, event->bytes);
  trace_describe_slice(reading->trace, slice, read_category(reading, packet->sequence, event->bytes), first);
}

static void add_flows(struct reading *reading, const struct track_event *event, struct flow_stop place) {
  if (!(reading->needs & NEED_WORK)) return;
  place.time = event->time;
  if (event->legacy.size) read_bound_flow(reading, event->legacy, place);
  if (event->flow_fields) read_flows(reading, event->bytes, event->flow_fields, place);
}

static struct span category_of(struct reading *reading, const struct packet *packet,
                               const struct proto_field *field) {
  if (field->number != EVENT_CATEGORY_ID) return field->bytes;
  struct cursor packed = proto_message(field->bytes);
  uint64_t id = field->wire == PROTO_BYTES ? proto_varint(&packed) : field->value;
  return trace_span(reading->trace, sequence_text(reading, packet->sequence, INTERNED_CATEGORY, id));
}

// With an UNKNOWN duration, it awaits its end.
static void add_slice(struct reading *reading, const struct packet *packet, const struct track_event *event,
                      uint32_t track, int64_t duration) {
  struct trace *trace = reading->trace;
  struct track *place = &trace->tracks.items[track];
  if (!place->name && place->tid == UNKNOWN) place->name = event->name;
  ARRAY_PREFAULT_NEXT(trace->slices);
  uint32_t slice =
      trace_add_slice(trace, (struct slice){event->time, MAX(duration, 0), event->name, track, NONE,
                                            CLASS_OTHER, duration == UNKNOWN ? SLICE_UNFINISHED : 0});
  describe(reading, packet, event, slice);
  bool is_work = rocm_take_slice(reading, packet->sequence, event->bytes,
                                 category_of(reading, packet, &event->category), slice);
  add_flows(reading, event, (struct flow_stop){.row = slice, .is_work = is_work});
}

static void add_end(struct reading *reading, const struct packet *packet, const struct track_event *event,
                    uint32_t track) {
  struct trace *trace = reading->trace;
  size_t first = trace->arguments.count;
  if (reading->needs & NEED_ARGUMENTS) read_arguments(reading, packet->sequence, event->bytes);
  extent_cover(&trace->extent, event->time, event->time);
  ARRAY_PREFAULT_NEXT(trace->pending.ends);
  ARRAY_PUSH(trace->pending.ends,
             (struct end_mark){event->time, track, (uint32_t)trace->slices.count, (uint32_t)first,
                               (uint32_t)(trace->arguments.count - first)});
  add_flows(reading, event,
            (struct flow_stop){.row = (uint32_t)trace->pending.ends.count - 1, .on_end = true});
}

static uint32_t track_of(struct reading *reading, const struct packet *packet,
                         const struct track_event *event) {
  const struct sequence *sequence = packet->sequence;
  if (event->track.number) return track_for(reading, event->track.value);
  if (!sequence->default_track && sequence->thread != NONE) return sequence->thread;
  return track_for(reading, sequence->default_track);
}

// Chrome's older events

static int64_t pid_of(const struct reading *reading, const struct packet *packet, struct span legacy) {
  struct proto_field pid = proto_find(legacy, LEGACY_PID);
  if (pid.number) return (int32_t)pid.value;
  uint32_t thread = packet->sequence->thread;
  return thread == NONE ? UNKNOWN : trace_group_of(reading->trace, thread)->pid;
}

// An id holds within its category and scope, and a local one within its process too. Only the phases b, e and
// n may change their name on the way.
static uint64_t legacy_key(struct reading *reading, const struct packet *packet,
                           const struct track_event *event) {
  struct proto_field local = proto_find(event->legacy, LEGACY_LOCAL_ID);
  uint64_t id = local.value | proto_find(event->legacy, LEGACY_ID).value |
                proto_find(event->legacy, LEGACY_GLOBAL_ID).value;
  uint64_t process = local.number ? (uint64_t)pid_of(reading, packet, event->legacy) : 0;
  string_id scope = strings_add(&reading->messages, proto_find(event->legacy, LEGACY_ID_SCOPE).bytes);
  uint64_t phase = proto_find(event->legacy, LEGACY_PHASE).value;
  uint64_t name = phase == 'b' || phase == 'e' || phase == 'n' ? 0 : event->name;
  return hash_pair(hash_pair(id, name << 32 | scope),
                   process << 32 | read_category(reading, packet->sequence, event->bytes));
}

static uint32_t async_track(struct reading *reading, const struct packet *packet,
                            const struct track_event *event) {
  uint32_t group = group_for(reading, packet->machine, pid_of(reading, packet, event->legacy));
  bool global = proto_find(event->legacy, LEGACY_GLOBAL_ID).number;
  uint32_t index = keys_add(&reading->async_ids, legacy_key(reading, packet, event), global ? NONE : group);
  if (index == reading->async_tracks.count)
    ARRAY_PUSH(reading->async_tracks, trace_add_track(reading->trace, (struct track){group, .tid = UNKNOWN}));
  return reading->async_tracks.items[index];
}

static uint32_t legacy_track(struct reading *reading, const struct packet *packet,
                             const struct track_event *event, char phase) {
  if (phase && strchr("benSFTp", phase) && !event->track.number) return async_track(reading, packet, event);
  struct proto_field tid = proto_find(event->legacy, LEGACY_TID);
  if (!tid.number) return track_of(reading, packet, event);
  return thread_for(reading, packet->machine, pid_of(reading, packet, event->legacy), (int32_t)tid.value);
}

static void add_flow_point(struct reading *reading, const struct packet *packet,
                           const struct track_event *event, uint32_t track, char phase) {
  struct flow_point point = {link_key(LEGACY_SPACE, legacy_key(reading, packet, event)), event->time, track,
                             phase == 's' ? POINT_START : POINT_STEP};
  if (phase == 'f')
    point.phase = proto_find(event->legacy, LEGACY_BINDS_ENCLOSING).value ? POINT_END : POINT_END_AT_NEXT;
  if (reading->needs & NEED_WORK) ARRAY_PUSH(reading->trace->pending.flow_points, point);
}

static void note_unread(struct reading *reading, const struct track_event *event) {
  const char *name = trace_text(reading->trace, event->name);
  NOTE(&reading->trace->notes, events_skipped, 1,
       "events that are no slice, instant, flow or counter track's value were skipped%s%s%s",
       *name ? ", such as '" : "", name, *name ? "'" : "");
}

static void read_legacy(struct reading *reading, const struct packet *packet,
                        const struct track_event *event) {
  char phase = (char)proto_find(event->legacy, LEGACY_PHASE).value;
  if (!phase || !strchr("BbSEeFXIiRnTpstf", phase)) {
    note_unread(reading, event);
    return;
  }
  uint32_t track = legacy_track(reading, packet, event, phase);
  int64_t microseconds = phase == 'X' ? (int64_t)proto_find(event->legacy, LEGACY_DURATION_US).value : 0;
  int64_t duration = MIN(MAX(microseconds, 0), (TIME_LIMIT - event->time) / 1000) * 1000;
  if (strchr("EeF", phase))
    add_end(reading, packet, event, track);
  else if (strchr("stf", phase))
    add_flow_point(reading, packet, event, track, phase);
  else
    add_slice(reading, packet, event, track, strchr("BbS", phase) ? UNKNOWN : duration);
}

static void read_own_event(struct reading *reading, const struct packet *packet,
                           const struct track_event *event) {
  if (event->type == EVENT_END) own_end(reading, event->time);
  uint32_t slice = event->type == EVENT_BEGIN ? own_begin(reading, event->time, event->name) : NONE;
  if (slice != NONE) describe(reading, packet, event, slice);
}

void read_track_event(struct reading *reading, const struct packet *packet, struct span bytes) {
  struct track_event event = {bytes, .time = packet->time};
  scan_event(reading, packet, &event);
  if (event.time == UNKNOWN) {
    NOTE(&reading->trace->notes, time_invalid, 1, "events that have no time were left out");
    return;
  }
  if (reading->own.inside && reading->own.understood) {
    read_own_event(reading, packet, &event);
    return;
  }
  if (event.has_extra_counters) {
    add_extra_points(reading, packet, &event, false);
    add_extra_points(reading, packet, &event, true);
  }
  if (event.type == EVENT_BEGIN || event.type == EVENT_INSTANT)
    add_slice(reading, packet, &event, track_of(reading, packet, &event),
              event.type == EVENT_BEGIN ? UNKNOWN : 0);
  else if (event.type == EVENT_END)
    add_end(reading, packet, &event, track_of(reading, packet, &event));
  else if (event.type == EVENT_COUNTER)
    add_point(reading, packet, event.track.number ? event.track.value : packet->sequence->default_track,
              event.time, event.value);
  else
    read_legacy(reading, packet, &event);
}
