// Perfetto's protobuf format. Times are converted here, and no packet names a clock.
#include "write/perfetto/export.h"

static void put_clock(buffer *out, unsigned id, int64_t time) {
  size_t clock = proto_open(out, SNAPSHOT_CLOCK);
  proto_put_int(out, CLOCK_ID, id);
  proto_put_int(out, CLOCK_TIMESTAMP, (uint64_t)time);
  proto_close(out, clock);
}

// Lets the viewer show wall time.
static void put_wall_time(struct export *export, int64_t wall_start) {
  buffer *out = &export->sink->bytes;
  size_t packet = packet_open(out, ++export->sequences), snapshot = proto_open(out, PACKET_CLOCK_SNAPSHOT);
  put_clock(out, PERFETTO_CLOCK_BOOTTIME, export->shift);
  put_clock(out, PERFETTO_CLOCK_REALTIME, wall_start);
  proto_close(out, snapshot);
  proto_close(out, packet);
}

static bool write_perfetto(struct sink *sink, const struct timeline *timeline,
                           const struct write_options *options, struct error *error) {
  (void)error;
  struct export export = {sink, options, timeline->traces.count > 1};
  if (timeline->wall_start > 0) put_wall_time(&export, timeline->wall_start);
  ARRAY_EACH (trace, timeline->traces) {
    export.trace = trace;
    export_tracks(&export);
    export_samples(&export);
  }
  numbering_free(&export.numbering);
  ARRAY_FREE(export.pids);
  ARRAY_FREE(export.tids);
  return true;
}

const struct writer perfetto_writer = {
    .name = "perfetto",
    .description = "a timeline for ui.perfetto.dev",
    .extensions = {".pftrace", ".perfetto-trace"},
    .needs = NEED_EVERYTHING,
    .write = write_perfetto,
};
