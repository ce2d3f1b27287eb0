// Flows that events give as ids. Events with one id are chained in order of time. An id on an end belongs to
// the slice that it ends.
#include "model/finish/finish.h"
#include "read/perfetto/reading.h"

void read_flows(struct reading *reading, struct span event, uint64_t fields, struct flow_stop place) {
  static const struct {
    uint32_t number;
    enum proto_wire wire;
    enum stop_role role;
  } lists[] = {{EVENT_FLOW, PROTO_FIXED64, STOP_NEXT},
               {EVENT_FLOW_OLD, PROTO_VARINT, STOP_NEXT},
               {EVENT_LAST_FLOW, PROTO_FIXED64, STOP_LAST},
               {EVENT_LAST_FLOW_OLD, PROTO_VARINT, STOP_LAST}};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    if (!(fields >> lists[i].number & 1)) continue;
    proto_gather(&reading->numbers, event, lists[i].number, lists[i].wire);
    place.role = (uint8_t)(place.is_work ? STOP_BRANCH : lists[i].role);
    ARRAY_EACH (id, reading->numbers) {
      place.id = *id;
      ARRAY_PUSH(reading->flow_stops, place);
    }
  }
}

void read_bound_flow(struct reading *reading, struct span legacy, struct flow_stop place) {
  static const enum stop_role roles[] = {
      [LEGACY_FLOW_IN] = STOP_BRANCH, [LEGACY_FLOW_OUT] = STOP_FIRST, [LEGACY_FLOW_IN_OUT] = STOP_NEXT};
  uint64_t direction = proto_find(legacy, LEGACY_FLOW_DIRECTION).value;
  if (!direction || direction >= COUNT_OF(roles)) return;
  place.id = proto_find(legacy, LEGACY_BIND_ID).value;
  place.role = (uint8_t)roles[direction];
  ARRAY_PUSH(reading->flow_stops, place);
}

void add_flow(struct trace *trace, struct flow flow) {
  uint64_t key = link_key(JOINED_SPACE, trace->pending.links.count);
  ARRAY_PUSH(trace->pending.links, (struct link){key, flow.from, (uint8_t)flow.kind, true});
  ARRAY_PUSH(trace->pending.links, (struct link){key, flow.to, (uint8_t)flow.kind, false});
}

// Makes every stop's row a slice.
static void bind_ends(struct reading *reading) {
  struct trace *trace = reading->trace;
  AUTO_FREE u32_array closed = {0};
  ARRAY_EXTEND(closed, trace->pending.ends.count, 0xFF);
  pair_ends(trace, closed.items);
  size_t kept = 0;
  ARRAY_EACH (stop, reading->flow_stops) {
    if (stop->on_end) stop->row = closed.items[stop->row];
    if (stop->row != NONE) reading->flow_stops.items[kept++] = *stop;
  }
  NOTE(&trace->notes, flow_without_slice, (int64_t)(reading->flow_stops.count - kept),
       "flows that begin or end where there is no slice were left out");
  reading->flow_stops.count = kept;
}

// As in Perfetto, the arrow leaves the slice that began first, even if its id came later, on its end.
static void join(struct trace *trace, uint32_t from, uint32_t to) {
  bool backward = trace->slices.items[from].start > trace->slices.items[to].start;
  add_flow(trace, (struct flow){backward ? to : from, backward ? from : to, FLOW_OTHER});
}

// `order` is by id, and then by time.
static void chain_stops(struct trace *trace, const struct flow_stop *stops, const struct sort_item *order,
                        size_t count) {
  const struct flow_stop *source = NULL;
  int64_t alone = 0;
  bool source_alone = false;
  for (size_t i = 0; i < count; i++) {
    const struct flow_stop *stop = &stops[order[i].row];
    bool joins = source && source->id == stop->id && stop->role != STOP_FIRST;
    if (joins) {
      join(trace, source->row, stop->row);
      alone -= source_alone;
    } else {
      alone++;
    }
    source_alone = !joins;
    if (stop->role == STOP_FIRST || stop->role == STOP_NEXT) source = stop;
    if (stop->role == STOP_LAST) source = NULL;
  }
  NOTE(&trace->notes, flow_one_ended, alone, "flows with only a start or only an end were left out");
}

void settle_flows(struct reading *reading) {
  if (!reading->flow_stops.count) return;
  bind_ends(reading);
  const struct flow_stop *stops = reading->flow_stops.items;
  size_t count = reading->flow_stops.count;
  AUTO_FREE struct sort_item *order = NEW(struct sort_item, count);
  for (uint32_t i = 0; i < count; i++) order[i] = (struct sort_item){stops[i].time, .row = i};
  sort_items(order, count);
  for (size_t i = 0; i < count; i++) order[i].key = (int64_t)stops[order[i].row].id;
  sort_items(order, count);
  chain_stops(reading->trace, stops, order, count);
}
