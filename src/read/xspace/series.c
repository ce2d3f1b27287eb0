// Events that stand for values over time: counter samples, and allocations.
#include <math.h>

#include "read/xspace/event.h"

static uint32_t counter_for(struct worker *worker, const struct xevent *event, const struct xstat *stat) {
  struct trace *part = &worker->batch.part;
  uint32_t plane = (uint32_t)(event->line->plane - worker->space->planes.items);
  string_id key = worker_shared(worker, stat->key), name = event->name;
  uint32_t counter = keys_add(&worker->counters, plane, (uint64_t)name << 32 | key);
  if (counter < part->counters.count) return counter;
  if (key && key != name)
    name =
        name ? strings_format(&part->strings, "%s: %s", trace_text(part, name), trace_text(part, key)) : key;
  ARRAY_PUSH(part->counters, (struct counter){plane, name});
  return counter;
}

void xspace_add_counter_points(struct worker *worker, const struct xevent *event, int64_t time) {
  struct trace *part = &worker->batch.part;
  ARRAY_EACH (stat, worker->stats) {
    double value;
    if (!xstat_real(stat, &value)) value = NAN;
    trace_add_counter_point(part, (struct counter_point){time, value, counter_for(worker, event, stat)});
  }
}

static string_id pool_of(struct worker *worker, const struct xevent *event) {
  string_id name = event_string(worker, event, ROLE_ALLOCATOR);
  if (name || !event_has(event, ROLE_DEVICE_INDEX)) return name;
  return strings_format(&worker->batch.part.strings, "TPU:%lld",
                        (long long)event_integer(event, ROLE_DEVICE_INDEX, 0));
}

void xspace_add_allocation(struct worker *worker, const struct xevent *event, int64_t time) {
  bool release = event->kind->traits & KIND_RELEASES;
  int64_t bytes = event_integer(event, ROLE_BLOCK_BYTES, event_integer(event, ROLE_REQUESTED_BYTES, -1));
  int64_t total = event_integer(event, ROLE_POOL_TOTAL, -1);
  ARRAY_PUSH(worker->batch.part.allocations,
             (struct allocation){.time = time,
                                 .stack = NONE,
                                 .bytes = bytes < 0 ? UNKNOWN
                                          : release ? -bytes
                                                    : bytes,
                                 .total = total < 0 ? UNKNOWN : total,
                                 .address = (uint64_t)event_integer(event, ROLE_ADDRESS, 0),
                                 .pool = pool_of(worker, event),
                                 .site = event_string(worker, event, ROLE_FRAMEWORK_OP),
                                 .release = release});
}
