// Counters, and each memory pool as a counter of its live bytes.
#include "write/perfetto/export.h"

static uint64_t put_counter_track(struct export *export, uint64_t parent, struct span name, bool in_bytes) {
  buffer *out = &export->sink->bytes;
  struct descriptor descriptor = descriptor_open(export, parent, name);
  proto_put_int(out, TRACK_RANK, ++export->ranks);
  size_t counter = proto_open(out, TRACK_COUNTER);
  if (in_bytes) proto_put_int(out, COUNTER_UNIT, COUNTER_UNIT_BYTES);
  proto_close(out, counter);
  return descriptor_close(export, descriptor);
}

static void put_point(struct export *export, uint64_t track, int64_t time, double value) {
  buffer *out = &export->sink->bytes;
  size_t packet = packet_open(out, PLAIN_SEQUENCE);
  size_t event = event_open(out, time + export->shift, EVENT_COUNTER, track);
  proto_put_double(out, EVENT_COUNTER_VALUE, value);
  proto_close(out, event);
  proto_close(out, packet);
  sink_drain(export->sink);
}

void export_counters(struct export *export) {
  const struct trace *trace = export->trace;
  AUTO_FREE uint64_t *uuids = NEW(uint64_t, trace->counters.count);
  ARRAY_EACH (point, trace->counter_points) {
    const struct counter *counter = &trace->counters.items[point->counter];
    if (!uuids[point->counter])
      uuids[point->counter] = put_counter_track(export, export->groups[counter->group].uuid,
                                                trace_span(trace, counter->name), false);
    put_point(export, uuids[point->counter], point->time, point->value);
  }
}

static uint64_t put_pool_track(struct export *export, string_id pool) {
  const struct trace *trace = export->trace;
  AUTO_FREE char *name = memory_format("Memory%s%s", pool ? ": " : "", trace_text(trace, pool));
  AUTO_FREE char *title = title_in_input(trace, name, export->several_inputs);
  return put_counter_track(export, 0, span_of(title), true);
}

void export_allocations(struct export *export) {
  const struct trace *trace = export->trace;
  if (trace->allocations.count && trace->allocations.items->untimed) return;
  AUTO(keys_free) struct keys pools = {0};
  AUTO_FREE u64_array uuids = {0};
  ARRAY_EACH (allocation, trace->allocations) {
    size_t pool = keys_add(&pools, allocation->pool, 0);
    if (pool == uuids.count) ARRAY_PUSH(uuids, put_pool_track(export, allocation->pool));
    put_point(export, uuids.items[pool], allocation->time, (double)allocation->total);
  }
  NOTE(export->options->notes, allocations_as_counters, (int64_t)trace->allocations.count,
       "allocations became one counter of live bytes for each pool, without their addresses and sites; "
       "sonde report still reads those from the file");
}
