// Threads' states, as slices on a track under each thread. Sonde reads them back from its own rows.
#include "write/perfetto/export.h"

static void put_event(struct export *export, int64_t time, unsigned type, uint64_t track, string_id name) {
  buffer *out = &export->sink->bytes;
  size_t packet = packet_open(out, PLAIN_SEQUENCE),
         event = event_open(out, time + export->shift, type, track);
  if (name) proto_put_text(out, EVENT_NAME, trace_span(export->trace, name));
  proto_close(out, event);
  proto_close(out, packet);
}

void export_states(struct export *export) {
  const struct trace *trace = export->trace;
  AUTO_FREE uint64_t *uuids = NEW(uint64_t, trace->tracks.count);
  ARRAY_EACH (interval, trace->states) {
    uint64_t *uuid = &uuids[interval->track];
    if (!*uuid)
      *uuid = descriptor_close(export,
                               descriptor_open(export, export->tracks[interval->track].uuid, SPAN("state")));
    put_event(export, interval->start, EVENT_BEGIN, *uuid, interval->label);
    put_event(export, interval->start + interval->duration, EVENT_END, *uuid, 0);
    sink_drain(export->sink);
  }
}
