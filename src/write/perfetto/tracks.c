// Describing processes and threads.
#include "write/perfetto/export.h"

static void put_process(struct export *export, uint32_t sequence, const struct group *group) {
  buffer *out = &export->sink->bytes;
  ARRAY_PUSH(export->pids, numbering_take(&export->numbering, ID_PROCESS, group->pid));
  AUTO_FREE char *title = group_title(export->trace, group, export->several_inputs);
  size_t packet = packet_open(out, sequence), track = proto_open(out, PACKET_TRACK);
  proto_put_int(out, TRACK_UUID, ++export->uuids);
  size_t process = proto_open(out, TRACK_PROCESS);
  proto_put_int(out, PROCESS_PID, ARRAY_LAST(export->pids));
  proto_put_text(out, PROCESS_NAME, span_of(title));
  proto_close(out, process);
  proto_close(out, track);
  proto_close(out, packet);
}

static void put_thread(struct export *export, uint32_t sequence, const struct track *track) {
  buffer *out = &export->sink->bytes;
  ARRAY_PUSH(export->tids, numbering_take(&export->numbering, ID_THREAD, track->tid));
  size_t packet = packet_open(out, sequence), descriptor = proto_open(out, PACKET_TRACK);
  proto_put_int(out, TRACK_UUID, ++export->uuids);
  size_t thread = proto_open(out, TRACK_THREAD);
  proto_put_int(out, THREAD_PID, export->pids.items[track->group]);
  proto_put_int(out, THREAD_TID, ARRAY_LAST(export->tids));
  proto_put_text(out, THREAD_NAME, trace_span(export->trace, track->name));
  proto_close(out, thread);
  proto_close(out, descriptor);
  proto_close(out, packet);
}

void export_tracks(struct export *export) {
  uint32_t sequence = ++export->sequences;
  export->pids.count = export->tids.count = 0;
  ARRAY_EACH (group, export->trace->groups) put_process(export, sequence, group);
  ARRAY_EACH (track, export->trace->tracks) put_thread(export, sequence, track);
}
