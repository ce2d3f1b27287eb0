// Perfetto's protobuf format. Times are converted here, and no packet names a clock.
#include "base/threads.h"
#include "base/units.h"
#include "write/cycle_layout.h"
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
  size_t packet = packet_open(out, PLAIN_SEQUENCE), snapshot = proto_open(out, PACKET_CLOCK_SNAPSHOT);
  put_clock(out, PERFETTO_CLOCK_BOOTTIME, export->shift);
  put_clock(out, PERFETTO_CLOCK_REALTIME, wall_start);
  proto_close(out, snapshot);
  proto_close(out, packet);
}

// Track 0 is the root. Viewers that do not know these fields order processes and threads their own way.
static void put_root(buffer *out) {
  size_t packet = packet_open(out, PLAIN_SEQUENCE), track = proto_open(out, PACKET_TRACK);
  proto_put_int(out, TRACK_UUID, 0);
  proto_put_int(out, TRACK_PROCESS_ORDERING, ROOT_ORDER_BY_RANK);
  proto_put_int(out, TRACK_THREAD_ORDERING, ROOT_ORDER_BY_RANK);
  proto_close(out, track);
  proto_close(out, packet);
}

static int64_t earliest_time(const struct trace *trace) {
  int64_t earliest = 0;
  ARRAY_EACH (slice, trace->slices)
    if (slice_is_shown(slice)) earliest = MIN(earliest, slice->start);
  ARRAY_EACH (sample, trace->samples) earliest = MIN(earliest, sample->time);
  ARRAY_EACH (interval, trace->states) earliest = MIN(earliest, interval->start);
  ARRAY_EACH (point, trace->counter_points) earliest = MIN(earliest, point->time);
  ARRAY_EACH (allocation, trace->allocations) earliest = MIN(earliest, allocation->time);
  return earliest;
}

static void survey(struct export *export, const struct timeline *timeline) {
  size_t devices = 0;
  ARRAY_EACH (trace, timeline->traces) {
    export->shift = MAX(export->shift, -earliest_time(trace));
    ARRAY_EACH (group, trace->groups) devices += group->side == SIDE_DEVICE;
  }
  export->several_inputs = timeline->traces.count > 1;
  export->several_devices = devices > 1;
  NOTE(export->options->notes, times_shifted, export->shift > 0,
       "Perfetto has no negative times, so all are %s later than in reports",
       format_duration(export->shift).text);
}

static void lay_out_input(void *export) {
  layout_build(export);
  export_own_slice_rows(export);
}

static void prepare_tail(void *export) { export_own_prepare_tail(export); }

static bool export_trace(struct export *export, const struct trace *trace, bool is_input,
                         struct error *error) {
  export->trace = trace;
  export->groups = NEW(struct exported_group, trace->groups.count);
  export->tracks = NEW(struct exported_track, trace->tracks.count);
  if (is_input) {
    export_own_head(export);
    threads_side_by_side(export->options->threads, lay_out_input, prepare_tail, export);
  } else {
    layout_build(export);
  }
  export_tracks(export);
  export_counters(export);
  export_allocations(export);
  export_samples(export);
  bool ok = export_slices(export, error);
  export_states(export);
  if (is_input) export_own_tail(export);
  NOTE(export->options->notes, aggregates_left_out, (int64_t)trace->aggregates.count,
       "events that the input gives only as sums have no place on a timeline; sonde report -r slices "
       "shows them");
  layout_free(&export->layout);
  free(export->groups);
  free(export->tracks);
  return ok;
}

// Its groups are named in full already, and stand apart from the devices.
static bool export_cycles(struct export *export, const struct timeline *timeline, struct error *error) {
  AUTO(trace_free) struct trace cycles = {0};
  cycle_layout_build(&cycles, timeline, export->options->notes);
  export->several_inputs = export->several_devices = false;
  export->devices_uuid = 0;
  bool ok = !cycles.slices.count || export_trace(export, &cycles, false, error);
  export->trace = NULL;
  return ok;
}

static bool write_perfetto(struct sink *sink, const struct timeline *timeline,
                           const struct write_options *options, struct error *error) {
  struct export export = {sink, options, .sequences = PLAIN_SEQUENCE};
  survey(&export, timeline);
  if (timeline->wall_start > 0) put_wall_time(&export, timeline->wall_start);
  put_root(&sink->bytes);
  export_own_list(&export, timeline);
  bool ok = true;
  ARRAY_EACH (trace, timeline->traces) ok = ok && export_trace(&export, trace, true, error);
  ok = ok && export_cycles(&export, timeline, error);
  export_own_end(&export);
  numbering_free(&export.numbering);
  return ok;
}

const struct writer perfetto_writer = {
    .name = "perfetto",
    .description = "a timeline for ui.perfetto.dev",
    .extensions = {".pftrace", ".perfetto-trace"},
    .is_binary = true,
    .needs = NEED_EVERYTHING,
    .write = write_perfetto,
};
