// Counters, and each memory pool as a counter of its live bytes.
#include "base/numbers.h"
#include "base/sort.h"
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

struct pool {
  uint64_t uuid;
  int64_t live;
};

static void put_allocation(struct export *export, struct pool *pool, const struct allocation *allocation) {
  const struct trace *trace = export->trace;
  if (!pool->uuid) {
    AUTO_BUFFER name = {0};
    buffer_format(&name, "Memory%s%s", allocation->pool ? ": " : "", trace_text(trace, allocation->pool));
    if (export->several_inputs) buffer_format(&name, " (%s)", trace_text(trace, trace->name));
    pool->uuid = put_counter_track(export, 0, buffer_span(&name), true);
  }
  if (allocation->total != UNKNOWN)
    pool->live = allocation->total;
  else if (allocation->bytes != UNKNOWN)
    pool->live = saturating_add(pool->live, allocation->bytes);
  put_point(export, pool->uuid, allocation->time, (double)pool->live);
}

void export_allocations(struct export *export) {
  const struct trace *trace = export->trace;
  sort_array order = {0};
  for (uint32_t i = 0; i < trace->allocations.count; i++)
    ARRAY_PUSH(order, (struct sort_item){trace->allocations.items[i].time, .row = i});
  sort_items(order.items, order.count);
  struct keys names = {0};
  ARRAY(struct pool) pools = {0};
  ARRAY_EACH (item, order) {
    const struct allocation *allocation = &trace->allocations.items[item->row];
    size_t pool = keys_add(&names, allocation->pool, 0);
    ARRAY_EXTEND(pools, pool + 1, 0);
    put_allocation(export, &pools.items[pool], allocation);
  }
  NOTE_INFO(export->options->notes, "allocations_as_counters", (int64_t)order.count,
            "allocations became one counter of live bytes for each pool, without their addresses and sites");
  ARRAY_FREE(order);
  ARRAY_FREE(pools);
  keys_free(&names);
}
