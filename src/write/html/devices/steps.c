// Each step's time, divided by cause. A moment goes to the first cause that holds then.
//
// With a device, a step runs from the end of the earlier steps' work to the end of its own, as the report's
// `period_ns` does, and the causes are those of the busiest device. Otherwise it is its marker on the host.
#include "report/device/gap_walk.h"
#include "report/summary/threads.h"
#include "wire/json_write.h"
#include "write/html/devices/devices.h"
#include "write/html/values.h"

enum { STEP_LIMIT = 8000 }; // of all inputs together

// The page lists them in this order.
enum step_cause {
  CAUSE_COMPUTE,
  CAUSE_COMMUNICATION,
  CAUSE_COPIES,
  CAUSE_DATA,
  CAUSE_HOST,
  CAUSE_OTHER,
  CAUSE_COUNT
};

// A loader runs operators of its own.
static const enum step_cause on_device[] = {CAUSE_COMPUTE, CAUSE_COMMUNICATION, CAUSE_COPIES,
                                            CAUSE_DATA,    CAUSE_HOST,          CAUSE_OTHER},
                             on_host[] = {CAUSE_DATA, CAUSE_COMPUTE, CAUSE_COMMUNICATION, CAUSE_OTHER};

struct period {
  int64_t number, start, end, by_cause[CAUSE_COUNT];
};

typedef ARRAY(struct period) period_list;

// An edge's key is its time, its row the cause, and its tie 1 where that begins.
static void add_edges(sort_array *edges, enum step_cause cause, int64_t start, int64_t end) {
  if (start >= end) return;
  ARRAY_PUSH(*edges, (struct sort_item){start, 1, cause});
  ARRAY_PUSH(*edges, (struct sort_item){end, 0, cause});
}

static void add_gap(void *edges, const struct gap *gap) {
  if (gap->cause == GAP_HOST_WAIT)
    add_edges(edges, CAUSE_HOST, gap->start, gap->returned == UNKNOWN ? gap->end : gap->returned);
}

static void add_loads(const struct trace *trace, sort_array *edges) {
  AUTO_FREE sort_array loads = find_data_loads(trace);
  ARRAY_EACH (load, loads)
    add_edges(edges, CAUSE_DATA, load->key, slice_end(&trace->slices.items[load->row]));
}

// Returns the name of the device.
static string_id add_device(const struct trace *trace, sort_array *edges) {
  AUTO(activity_free) struct activity activity = activity_open(trace);
  activity_sort(&activity, trace);
  const struct device_activity *busiest = activity.devices.items;
  int64_t most = 0;
  ARRAY_EACH (device, activity.devices) {
    struct coverage busy = {0};
    for (uint32_t i = 0; i < device->count; i++)
      coverage_add(&busy, work_slice(trace, activity.by_start[device->first + i].row));
    if (busy.length > most) busiest = device;
    most = MAX(most, busy.length);
  }
  for (uint32_t i = 0; i < busiest->count; i++) {
    const struct slice *slice = work_slice(trace, activity.by_start[busiest->first + i].row);
    enum step_cause cause = slice->class == CLASS_COMPUTE  ? CAUSE_COMPUTE
                            : slice->class == CLASS_MEMORY ? CAUSE_COPIES
                                                           : CAUSE_COMMUNICATION;
    add_edges(edges, cause, slice->start, slice_end(slice));
  }
  walk_device_gaps(trace, &activity, busiest, add_gap, edges);
  return busiest->name;
}

static void add_host(const struct trace *trace, sort_array *edges) {
  ARRAY_EACH (slice, trace->slices)
    if (slice_is_shown(slice) && (slice->class == CLASS_OPERATOR || slice->class == CLASS_COMMUNICATION))
      add_edges(edges, slice->class == CLASS_OPERATOR ? CAUSE_COMPUTE : CAUSE_COMMUNICATION, slice->start,
                slice_end(slice));
}

// In order of time, and without overlap.
static period_list find_periods(const struct trace *trace) {
  AUTO_FREE struct extent *extents = NEW(struct extent, trace->steps.count);
  for (size_t i = 0; i < trace->work.count; i++)
    if (trace->work.items[i].step != NONE)
      extent_cover(&extents[trace->work.items[i].step], work_slice(trace, i)->start,
                   slice_end(work_slice(trace, i)));
  period_list periods = {0};
  for (size_t i = 0; i < trace->steps.count; i++) {
    const struct step *step = &trace->steps.items[i];
    struct extent extent =
        trace->work.count ? extents[i] : (struct extent){step->start, step->start + step->duration, true};
    if (step->hidden || !extent.known) continue;
    if (periods.count)
      extent.start = MAX(trace->work.count ? INT64_MIN : extent.start, ARRAY_LAST(periods).end);
    ARRAY_PUSH(periods, (struct period){step->number, extent.start, MAX(extent.end, extent.start)});
  }
  return periods;
}

static void divide(period_list *periods, const sort_array *edges, const enum step_cause *order) {
  int64_t holding[CAUSE_COUNT] = {[CAUSE_OTHER] = 1};
  const struct sort_item *edge = edges->items, *end = edges->count ? edge + edges->count : edge;
  ARRAY_EACH (period, *periods)
    for (int64_t now = period->start, next; now < period->end; now = next) {
      for (; edge < end && edge->key <= now; edge++) holding[edge->row] += edge->tie ? 1 : -1;
      const enum step_cause *cause = order;
      while (!holding[*cause]) cause++;
      next = edge < end ? MIN(edge->key, period->end) : period->end;
      period->by_cause[*cause] += next - now;
    }
}

static bool put_input(buffer *json, const struct trace *trace, size_t limit) {
  AUTO_FREE period_list periods = find_periods(trace);
  if (!periods.count) return false;
  AUTO_FREE sort_array edges = {0};
  string_id device = trace->work.count ? add_device(trace, &edges) : 0;
  if (!trace->work.count) add_host(trace, &edges);
  add_loads(trace, &edges);
  sort_items(edges.items, edges.count);
  divide(&periods, &edges, trace->work.count ? on_device : on_host);
  json_put_open(json, NULL, '{');
  json_put_text_member(json, "input", trace_span(trace, trace->name));
  if (trace->rank.known) json_put_int_member(json, "rank", trace->rank.number);
  if (trace->work.count) page_put_label(json, "device", trace_span(trace, device));
  json_put_int_member(json, "leftOut", (int64_t)(periods.count - MIN(periods.count, limit)));
  json_put_open(json, "steps", '[');
  for (const struct period *period = periods.items; period < periods.items + MIN(periods.count, limit);
       period++) {
    json_put_open(json, NULL, '[');
    PAGE_PUT_INTS(json, period->number, period->start, period->end);
    page_put_ints(json, period->by_cause, CAUSE_COUNT);
    buffer_add_char(json, ']');
  }
  buffer_add_text(json, "]}");
  return true;
}

bool page_put_steps(buffer *json, const struct timeline *timeline) {
  bool any = false;
  json_put_open(json, "inputs", '[');
  ARRAY_EACH (trace, timeline->traces)
    any |= put_input(json, trace, MAX(STEP_LIMIT / timeline->traces.count, 1));
  buffer_add_char(json, ']');
  return any;
}
