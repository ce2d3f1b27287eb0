// merged_swimlane.json, with one event to a line.
#include "base/numbers.h"
#include "compat/swim_lane/hints.h"
#include "compat/swim_lane/outputs.h"
#include "compat/swim_lane/text.h"
#include "wire/json_write.h"

enum {
  FIRST_TID = 1000,
  FLOW_LEAD = 100, // millionths of a microsecond, so that a flow starts inside its task
};

static int64_t tid_of(const struct pypto_core *core, bool second_lane) {
  int64_t number = swim_core_number(core);
  return saturating_add(saturating_add(number, number), FIRST_TID + second_lane);
}

static void put_lane(buffer *out, const struct swim_graph *graph, const struct pypto_core *core,
                     bool second_lane) {
  AUTO_BUFFER name = {0};
  swim_put_core_name(&name, graph, core);
  PUT(out, ",\n{\"args\":{\"name\":");
  json_put_string(out, buffer_span(&name));
  PUT(out, "},\"cat\":\"__metadata\",\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":1,\"tid\":");
  buffer_add_int(out, tid_of(core, second_lane));
  buffer_add_char(out, '}');
}

static bool has_second_lane(const struct swim_graph *graph, const struct pypto_core *core) {
  for (uint32_t i = 0; i < core->count; i++)
    if (graph->tasks.items[core->first + i].on_second_lane) return true;
  return false;
}

static void put_metadata(buffer *out, const struct swim_graph *graph) {
  PUT(out, "{\"args\":{\"name\":\"Machine "
           "View\"},\"cat\":\"__metadata\",\"name\":\"process_name\",\"ph\":\"M\",\"pid\":1}");
  put_lane(out, graph, NULL, false);
  ARRAY_EACH (core, graph->recorded.cores) {
    put_lane(out, graph, core, false);
    if (has_second_lane(graph, core)) put_lane(out, graph, core, true);
  }
}

// Ends with the key of the time.
static void put_place(buffer *out, const struct swim_graph *graph, const struct swim_task *task) {
  PUT(out, ",\"pid\":1,\"tid\":");
  buffer_add_int(out, tid_of(swim_core_of(graph, task), task->on_second_lane));
  PUT(out, ",\"ts\":");
}

static void put_slice(buffer *out, struct swim_hints *hints, const struct swim_task *task, uint64_t id) {
  PUT(out, ",\n{\"args\":{");
  swim_put_trace_args(out, hints, task);
  PUT(out, "},\"cat\":\"event\",\"id\":");
  buffer_add_unsigned(out, id);
  PUT(out, ",\"name\":");
  swim_put_quoted_name(out, hints, task);
  PUT(out, ",\"ph\":\"X\"");
  put_place(out, hints->graph, task);
  swim_put_time(out, hints->graph, task->start);
  PUT(out, ",\"dur\":");
  swim_put_time(out, hints->graph, task->end - task->start);
  buffer_add_char(out, '}');
}

static void put_flow(buffer *out, const struct swim_graph *graph, const struct swim_task *from,
                     const struct swim_task *to, uint64_t id) {
  PUT(out, ",\n{\"cat\":\"machine-view-last-dep\",\"id\":");
  buffer_add_unsigned(out, id);
  PUT(out, ",\"name\":\"machine-view-last-dep\",\"ph\":\"s\"");
  put_place(out, graph, from);
  swim_put_quotient(out, from->end, graph->microsecond, FLOW_LEAD);
  PUT(out, "},\n{\"bp\":\"e\",\"cat\":\"machine-view-last-dep\",\"id\":");
  buffer_add_unsigned(out, id);
  PUT(out, ",\"name\":\"machine-view-last-dep\",\"ph\":\"f\"");
  put_place(out, graph, to);
  swim_put_time(out, graph, to->start);
  buffer_add_char(out, '}');
}

void swim_write_trace(struct sink *sink, const struct swim_graph *graph) {
  buffer *out = &sink->bytes;
  PUT(out, "{\"traceEvents\":[\n");
  put_metadata(out, graph);
  uint64_t id = 0;
  struct swim_hints hints = swim_hints_make(graph);
  ARRAY_EACH (task, graph->tasks) {
    put_slice(out, &hints, task, id++);
    sink_drain(sink);
  }
  swim_hints_free(&hints);
  ARRAY_EACH (task, graph->tasks) {
    for (uint32_t i = 0; i < task->successor_count; i++)
      put_flow(out, graph, task, swim_successor(graph, task, i), id++);
    sink_drain(sink);
  }
  swim_write_counters(sink, graph);
  PUT(out, "\n]}\n");
}
