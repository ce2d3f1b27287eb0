// Counters, and each memory pool as a counter of its live bytes.
#include "write/trace_json/export.h"

// The "sonde" member tells the reader that a point only repeats an allocation.
static void put_pools(struct json_export *export) {
  const struct trace *trace = export->trace;
  if (!trace->allocations.count || trace->allocations.items->untimed) return;
  uint32_t pid = numbering_take(&export->numbering, ID_PROCESS, UNKNOWN);
  event_open(export, "M", SPAN("process_name"), pid, 0);
  json_put_open(export->out, "args", '{');
  put_title(export, "name", "Memory");
  buffer_add_text(export->out, "}}");
  ARRAY_EACH (allocation, trace->allocations) {
    event_open(export, "C", allocation->pool ? trace_span(trace, allocation->pool) : SPAN("memory"), pid, 0);
    put_time(export->out, "ts", allocation->time);
    json_put_open(export->out, "args", '{');
    json_put_int_member(export->out, "bytes", allocation->total);
    buffer_add_text(export->out, "},\"sonde\":\"pool\"}");
  }
}

void export_json_counters(struct json_export *export) {
  const struct trace *trace = export->trace;
  ARRAY_EACH (point, trace->counter_points) {
    const struct counter *counter = &trace->counters.items[point->counter];
    event_open(export, "C", trace_span(trace, counter->name), export->input->pids.items[counter->group], 0);
    put_time(export->out, "ts", point->time);
    buffer_add_text(export->out, ",\"args\":{\"value\":");
    json_put_double(export->out, point->value);
    buffer_add_text(export->out, "}}");
  }
  put_pools(export);
}
