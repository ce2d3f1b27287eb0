// Describing the tracks that have something to show. The host's become processes and threads; a device's
// become plain tracks, which need no ids and keep their order in every viewer.
#include "base/sort.h"
#include "write/perfetto/export.h"

struct descriptor descriptor_open(struct export *export, uint64_t parent, struct span name) {
  buffer *out = &export->sink->bytes;
  struct descriptor descriptor = {.uuid = ++export->uuids};
  descriptor.packet = packet_open(out, PLAIN_SEQUENCE);
  descriptor.body = proto_open(out, PACKET_TRACK);
  proto_put_int(out, TRACK_UUID, descriptor.uuid);
  if (parent) proto_put_int(out, TRACK_PARENT, parent);
  if (name.size) proto_put_text(out, TRACK_NAME, name);
  return descriptor;
}

uint64_t descriptor_close(struct export *export, struct descriptor descriptor) {
  proto_close(&export->sink->bytes, descriptor.body);
  proto_close(&export->sink->bytes, descriptor.packet);
  sink_drain(export->sink);
  return descriptor.uuid;
}

// Viewers merge siblings of one name unless told otherwise. With a key, only the lanes of one track merge.
static void put_place(buffer *out, uint64_t rank, uint64_t merge_key) {
  proto_put_int(out, TRACK_RANK, rank);
  proto_put_int(out, TRACK_MERGE_BEHAVIOUR, MERGE_BY_KEY);
  proto_put_int(out, TRACK_MERGE_KEY, merge_key);
}

static void put_group(struct export *export, const struct group *group, struct exported_group *exported) {
  buffer *out = &export->sink->bytes;
  AUTO_FREE char *title =
      title_in_input(export->trace, trace_text(export->trace, group->name), export->several_inputs);
  bool device = group->side == SIDE_DEVICE;
  struct descriptor descriptor =
      descriptor_open(export, device ? export->devices_uuid : 0, device ? span_of(title) : SPAN(""));
  exported->pid = numbering_take(&export->numbering, ID_PROCESS, device ? UNKNOWN : group->pid);
  if (device) {
    put_place(out, ++export->ranks, descriptor.uuid);
    proto_put_int(out, TRACK_CHILD_ORDERING, ORDER_BY_RANK);
  } else {
    proto_put_int(out, TRACK_RANK, ++export->ranks);
    size_t process = proto_open(out, TRACK_PROCESS);
    proto_put_int(out, PROCESS_PID, exported->pid);
    proto_put_text(out, PROCESS_NAME, span_of(title));
    proto_close(out, process);
  }
  exported->uuid = descriptor_close(export, descriptor);
}

static void put_thread(struct export *export, const struct track *track, uint32_t tid, uint32_t rank) {
  buffer *out = &export->sink->bytes;
  struct descriptor descriptor = descriptor_open(export, 0, SPAN(""));
  proto_put_int(out, TRACK_RANK, rank);
  size_t thread = proto_open(out, TRACK_THREAD);
  proto_put_int(out, THREAD_PID, export->groups[track->group].pid);
  proto_put_int(out, THREAD_TID, tid);
  proto_put_text(out, THREAD_NAME, trace_span(export->trace, track->name));
  proto_close(out, thread);
  descriptor_close(export, descriptor);
}

static void put_track(struct export *export, const struct track *track, struct exported_track *exported) {
  bool thread = export->trace->groups.items[track->group].side == SIDE_HOST;
  uint32_t rank = ++export->ranks;
  exported->uuid = export->uuids + 1;
  exported->tid = numbering_take(&export->numbering, ID_THREAD, thread ? track->tid : UNKNOWN);
  if (thread) put_thread(export, track, exported->tid, rank);
  for (uint32_t lane = thread; lane < exported->lanes; lane++) {
    struct descriptor descriptor =
        descriptor_open(export, thread ? exported->uuid : export->groups[track->group].uuid,
                        trace_span(export->trace, track->name));
    put_place(&export->sink->bytes, rank, exported->uuid);
    descriptor_close(export, descriptor);
  }
}

static void put_groups(struct export *export) {
  const struct trace *trace = export->trace;
  AUTO_FREE bool *used = NEW(bool, trace->groups.count);
  for (size_t i = 0; i < trace->tracks.count; i++)
    used[trace->tracks.items[i].group] |= export->tracks[i].lanes > 0;
  ARRAY_EACH (point, trace->counter_points) used[trace->counters.items[point->counter].group] = true;
  AUTO_FREE sort_array order = {0};
  for (uint32_t i = 0; i < trace->groups.count; i++)
    if (used[i]) ARRAY_PUSH(order, (struct sort_item){trace->groups.items[i].order, .row = i});
  sort_items(order.items, order.count);
  ARRAY_EACH (item, order) {
    const struct group *group = &trace->groups.items[item->row];
    if (group->side == SIDE_DEVICE && export->several_devices && !export->devices_uuid) {
      struct descriptor descriptor = descriptor_open(export, 0, SPAN("Devices"));
      proto_put_int(&export->sink->bytes, TRACK_CHILD_ORDERING, ORDER_BY_RANK);
      export->devices_uuid = descriptor_close(export, descriptor);
    }
    put_group(export, group, &export->groups[item->row]);
  }
}

void export_tracks(struct export *export) {
  const struct trace *trace = export->trace;
  ARRAY_EACH (sample, trace->samples)
    export->tracks[sample->track].lanes = MAX(export->tracks[sample->track].lanes, 1);
  ARRAY_EACH (interval, trace->states)
    export->tracks[interval->track].lanes = MAX(export->tracks[interval->track].lanes, 1);
  put_groups(export);
  AUTO_FREE sort_array order = {0};
  for (uint32_t i = 0; i < trace->tracks.count; i++)
    if (export->tracks[i].lanes)
      ARRAY_PUSH(order, (struct sort_item){trace->tracks.items[i].order, .row = i});
  sort_items(order.items, order.count);
  ARRAY_EACH (item, order) put_track(export, &trace->tracks.items[item->row], &export->tracks[item->row]);
}
