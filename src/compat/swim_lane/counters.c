// How many tasks are ready to run, and how fast dependencies are resolved.
#include "base/numbers.h"
#include "base/sort.h"
#include "compat/swim_lane/outputs.h"
#include "compat/swim_lane/text.h"

enum { WINDOW_MICROSECONDS = 5, MILLION = 1000000 };
enum { TASK_STARTS, TASK_ENDS };

struct counts {
  int64_t cube, vector;
};

struct sweep {
  const struct swim_graph *graph;
  struct keys stitches;
  ARRAY(struct counts) initial; // by stitch: its tasks without predecessors, until it begins
  uint32_t *stitch, *awaited;   // by task
  struct counts ready, written;
  int64_t window_start, resolved;
};

static void count_task(struct counts *counts, const struct swim_graph *graph, const struct swim_task *task,
                       int64_t change) {
  const struct pypto_core *core = swim_core_of(graph, task);
  if (core && core->unit == UNIT_CUBE) counts->cube += change;
  if (core && core->unit == UNIT_VECTOR) counts->vector += change;
}

static void enrol(struct sweep *sweep, uint32_t row) {
  const struct swim_task *task = &sweep->graph->tasks.items[row];
  uint32_t stitch = keys_add(&sweep->stitches, task->key >> 32, task->run);
  if (stitch >= sweep->initial.count) ARRAY_PUSH(sweep->initial, (struct counts){0});
  sweep->stitch[row] = stitch;
  sweep->awaited[row] = task->predecessor_count;
  if (!task->predecessor_count) count_task(&sweep->initial.items[stitch], sweep->graph, task, 1);
}

static void apply(struct sweep *sweep, struct sort_item event) {
  const struct swim_graph *graph = sweep->graph;
  const struct swim_task *task = &graph->tasks.items[event.row];
  struct counts *initial = &sweep->initial.items[sweep->stitch[event.row]];
  sweep->ready.cube += initial->cube;
  sweep->ready.vector += initial->vector;
  *initial = (struct counts){0};
  if (event.tie == TASK_STARTS) {
    count_task(&sweep->ready, graph, task, -1);
    return;
  }
  sweep->resolved += task->successor_count;
  for (uint32_t i = 0; i < task->successor_count; i++) {
    const struct swim_task *successor = swim_successor(graph, task, i);
    if (--sweep->awaited[successor - graph->tasks.items] == 0) count_task(&sweep->ready, graph, successor, 1);
  }
}

// Leaves the value and two closing braces to the caller.
static void open_point(buffer *out, const struct swim_graph *graph, struct span name, int64_t time) {
  PUT(out, ",\n{\"name\":\"");
  buffer_add(out, name);
  PUT(out, "\",\"pid\":1,\"tid\":1,\"ph\":\"C\",\"ts\":");
  swim_put_time(out, graph, time);
  PUT(out, ",\"args\":{\"size\":");
}

static void put_change(buffer *out, const struct swim_graph *graph, struct span name, int64_t time,
                       int64_t before, int64_t now) {
  if (now == before) return;
  open_point(out, graph, name, time);
  buffer_add_int(out, now);
  PUT(out, "}}");
}

static void put_ready(buffer *out, struct sweep *sweep, int64_t time) {
  struct counts before = sweep->written, now = sweep->ready;
  put_change(out, sweep->graph, SPAN("ReadyCount_AIC"), time, before.cube, now.cube);
  put_change(out, sweep->graph, SPAN("ReadyCount_AIV"), time, before.vector, now.vector);
  put_change(out, sweep->graph, SPAN("ReadyCount_Total"), time, before.cube + before.vector,
             now.cube + now.vector);
  sweep->written = now;
}

static void put_rate(buffer *out, struct sweep *sweep, int64_t time) {
  int64_t length = time - sweep->window_start;
  if (length <= WINDOW_MICROSECONDS * sweep->graph->microsecond) return;
  double rate = (double)sweep->resolved / swim_microseconds(sweep->graph, (double)length);
  open_point(out, sweep->graph, SPAN("Dependence Solving (MHz)"), sweep->window_start);
  swim_put_quotient(out, saturating_round(rate * MILLION), MILLION, 0);
  PUT(out, "}}");
  sweep->window_start = time;
  sweep->resolved = 0;
}

void swim_write_counters(struct sink *sink, const struct swim_graph *graph) {
  size_t tasks = graph->tasks.count, count = 0;
  AUTO_FREE uint32_t *stitch = NEW(uint32_t, tasks);
  AUTO_FREE uint32_t *awaited = NEW(uint32_t, tasks);
  AUTO_FREE struct sort_item *events = NEW(struct sort_item, 2 * tasks);
  struct sweep sweep = {.graph = graph, .stitch = stitch, .awaited = awaited, .window_start = graph->start};
  for (uint32_t row = 0; row < tasks; row++) {
    enrol(&sweep, row);
    events[count++] = (struct sort_item){graph->tasks.items[row].start, TASK_STARTS, row};
    events[count++] = (struct sort_item){graph->tasks.items[row].end, TASK_ENDS, row};
  }
  sort_items(events, count);
  for (size_t i = 0; i < count; i++) {
    apply(&sweep, events[i]);
    if (i + 1 < count && events[i + 1].key == events[i].key) continue;
    put_ready(&sink->bytes, &sweep, events[i].key);
    put_rate(&sink->bytes, &sweep, events[i].key);
    sink_drain(sink);
  }
  keys_free(&sweep.stitches);
  ARRAY_FREE(sweep.initial);
}
