// A sample stands for the time until its thread's next one, unless that is so late that the thread must have
// stopped.
#include "base/numbers.h"
#include "base/sort.h"
#include "write/html/timeline/threads/pictures.h"

static uint32_t commonest_event(const struct trace *trace) {
  AUTO_FREE size_t *counts = NEW(size_t, trace->events.count + 1);
  ARRAY_EACH (sample, trace->samples) counts[sample->event] += sample_has_time(sample);
  uint32_t best = 0;
  for (uint32_t event = 0; event < trace->events.count; event++)
    if (counts[event] > counts[best]) best = event;
  return best;
}

// By track, and then by time.
static sort_array order_samples(const struct trace *trace, uint32_t event) {
  sort_array order = {0};
  for (uint32_t id = 0; id < trace->samples.count; id++) {
    const struct sample *sample = &trace->samples.items[id];
    if (sample->event == event && sample_has_time(sample) && !trace->tracks.items[sample->track].hidden)
      ARRAY_PUSH(order, (struct sort_item){sample->time, 0, id});
  }
  sort_items(order.items, order.count);
  ARRAY_EACH (item, order) item->key = trace->samples.items[item->row].track;
  sort_items(order.items, order.count);
  return order;
}

static int64_t time_to_next(const struct trace *trace, const sort_array *order, size_t at) {
  if (at + 1 == order->count || order->items[at + 1].key != order->items[at].key) return INT64_MAX;
  return trace->samples.items[order->items[at + 1].row].time -
         trace->samples.items[order->items[at].row].time;
}

// The median. A clock's samples state it.
static int64_t usual_interval(const struct trace *trace, uint32_t event, const sort_array *order) {
  AUTO_FREE sort_array intervals = {0};
  for (size_t at = 0; at < order->count; at++) {
    int64_t interval = trace->events.items[event].counts_time
                           ? trace->samples.items[order->items[at].row].weight
                           : time_to_next(trace, order, at);
    if (interval > 0 && interval < TIME_LIMIT) ARRAY_PUSH(intervals, (struct sort_item){interval});
  }
  sort_items(intervals.items, intervals.count);
  return intervals.count ? intervals.items[intervals.count / 2].key : 0;
}

struct sample_spans sample_spans_find(const struct trace *trace) {
  struct sample_spans spans = {commonest_event(trace)};
  AUTO_FREE sort_array order = order_samples(trace, spans.event);
  spans.interval = usual_interval(trace, spans.event, &order);
  for (size_t at = 0; spans.interval && at < order.count; at++) {
    int64_t start = trace->samples.items[order.items[at].row].time, length = time_to_next(trace, &order, at);
    if (length / 2 >= spans.interval) length = MIN(spans.interval, MAX(trace->extent.end - start, 0));
    ARRAY_PUSH(spans.list, (struct sample_span){start, start + length, order.items[at].row});
  }
  return spans;
}
