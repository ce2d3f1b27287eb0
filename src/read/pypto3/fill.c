// The cores' tracks, their tasks and dependencies, and the AICPU's phases.
#include <inttypes.h>

#include "base/units.h"
#include "read/pypto/task_graph.h"
#include "read/pypto3/capture.h"

// UNKNOWN when it does not fit.
static int64_t nanoseconds(const struct swimlane_capture *capture, int64_t ticks) {
  int64_t tick = SECOND / capture->tick_rate;
  __int128 time = tick * capture->tick_rate == SECOND ? (__int128)ticks * tick
                                                      : (__int128)ticks * SECOND / capture->tick_rate;
  return time < 0 || time > TIME_LIMIT ? UNKNOWN : (int64_t)time;
}

// Returns the first one's track. A core of no known type is one that a file of the first releases left out.
static uint32_t add_cores(struct swimlane_capture *capture) {
  struct trace *trace = capture->trace;
  uint32_t first = (uint32_t)trace->tracks.count,
           group = trace_add_group(
               trace, (struct group){strings_add_text(&trace->strings, "NPU"), SIDE_DEVICE, UNKNOWN});
  for (uint32_t core = 0; core < capture->core_types.count; core++) {
    uint8_t type = capture->core_types.items[core];
    trace_add_track(
        trace,
        (struct track){
            group,
            strings_format(&trace->strings, "%s_%u", (const char *[]){"Core", "AIC", "AIV"}[type], core),
            core, core, strings_add_text(&trace->strings, (const char *[]){"", "cube", "vector"}[type])});
  }
  return first;
}

static int64_t kernel_of(const struct swimlane_capture *capture, const struct core_record *record) {
  const struct graph_task *task = &capture->tasks.items[record->task];
  if (record->kernel >= 0 || !task->is_listed) return record->kernel;
  if (capture->core_types.items[record->core] == CORE_CUBE) return task->kernels[0];
  return task->kernels[task->kernels[1] >= 0 ? 1 : 2];
}

static string_id name_of(struct swimlane_capture *capture, int64_t kernel) {
  struct strings *strings = &capture->trace->strings;
  uint32_t id = keys_add(&capture->kernel_ids, (uint64_t)kernel, 0);
  if (id == capture->kernel_names.count)
    ARRAY_PUSH(capture->kernel_names, kernel < 0 ? strings_add_text(strings, "task")
                                                 : strings_format(strings, "kernel %" PRId64, kernel));
  return capture->kernel_names.items[id];
}

static int64_t time_between(const struct swimlane_capture *capture, int64_t from, int64_t until) {
  return from > 0 && until >= from ? nanoseconds(capture, until - from) : UNKNOWN;
}

static void describe(struct swimlane_capture *capture, const struct core_record *record, uint32_t slice,
                     uint32_t dispatch) {
  struct trace *trace = capture->trace;
  size_t first = trace->arguments.count;
  uint64_t id = capture->tasks.items[record->task].id;
  ARRAY_PUSH(trace->arguments, (struct argument){strings_add_text(&trace->strings, "task"), ARGUMENT_TEXT,
                                                 .text = strings_format(&trace->strings, "r%ut%u",
                                                                        (uint32_t)(id >> 32), (uint32_t)id)});
  trace_add_int_argument(trace, "setup_ns", record->setup ? nanoseconds(capture, record->setup) : UNKNOWN);
  if (dispatch != NONE) {
    const struct dispatch_record *times = &capture->dispatches.items[dispatch];
    trace_add_int_argument(trace, "dispatch_to_start_ns",
                           time_between(capture, times->dispatched, record->start));
    trace_add_int_argument(trace, "end_to_noticed_ns", time_between(capture, record->end, times->noticed));
  }
  trace_describe_slice(trace, slice, strings_add_text(&trace->strings, "task"), first);
}

// NONE if its times do not fit.
static uint32_t add_slice(struct swimlane_capture *capture, int64_t from, int64_t until, struct slice slice) {
  int64_t start = nanoseconds(capture, from), end = nanoseconds(capture, until);
  NOTE(&capture->trace->notes, task_damaged, end == UNKNOWN, "records without usable stamps were left out");
  slice.start = start;
  slice.duration = end == UNKNOWN ? 0 : end - start;
  return end == UNKNOWN ? NONE : trace_add_slice(capture->trace, slice);
}

static uint32_t add_task(struct swimlane_capture *capture, const struct core_record *record, uint32_t track,
                         uint32_t dispatch) {
  string_id name = name_of(capture, kernel_of(capture, record));
  uint32_t slice = add_slice(capture, record->start, record->end,
                             (struct slice){.name = name, .track = track, .class = CLASS_COMPUTE});
  if (slice == NONE) return NONE;
  if (capture->needs & NEED_WORK) {
    struct facts facts = no_facts(slice);
    facts.op = name;
    facts.shape = capture->tasks.items[record->task].shape;
    trace_add_facts(capture->trace, facts);
  }
  if (capture->needs & NEED_ARGUMENTS) describe(capture, record, slice, dispatch);
  return slice;
}

static void visit_successors(const void *context, uint32_t from, edge_visitor *visit,
                             struct task_graph *graph) {
  const struct swimlane_capture *capture = context;
  for (uint32_t edge = capture->tasks.items[from].last_edge; edge;
       edge = capture->edges.items[edge - 1].earlier)
    visit(graph, from, capture->edges.items[edge - 1].to);
}

void swimlane_fill(struct swimlane_capture *capture) {
  struct trace *trace = capture->trace;
  uint32_t first_core = add_cores(capture);
  struct task_links links = {capture->tasks.count, .visit_successors = visit_successors, capture,
                             .has_blocks = true};
  ARRAY_PREFAULT(trace->slices, capture->records.count);
  if (capture->needs & NEED_WORK) ARRAY_PREFAULT(trace->facts, capture->records.count);
  int64_t unlisted = 0, unmatched = (int64_t)capture->dispatches.count;
  ARRAY_EACH (record, capture->records) {
    uint32_t dispatch =
        directory_find(&capture->dispatch_rows, record->dispatch, dispatcher_of(record->run, record->core));
    NOTE(&trace->notes, file_damaged, !capture->core_types.items[record->core],
         "tasks ran on cores that are neither aic nor aiv, so they count for no kind of core");
    unmatched -= dispatch != NONE;
    unlisted += capture->has_graph && !capture->tasks.items[record->task].is_listed;
    uint32_t slice = add_task(capture, record, first_core + record->core, dispatch);
    if (!capture->edges.count) continue;
    ARRAY_PUSH(links.tasks, record->task);
    ARRAY_PUSH(links.slices, slice);
  }
  ARRAY_EACH (phase, capture->phases)
    add_slice(capture, phase->start, phase->end,
              (struct slice){.name = phase->name, .track = phase->track, .class = CLASS_OTHER});
  if (capture->edges.count) task_graph_add_flows(&links, trace);
  ARRAY_FREE(links.tasks);
  ARRAY_FREE(links.slices);
  NOTE(&trace->notes, core_records_lost, MAX(unmatched, 0),
       "tasks were dispatched that have no record on their core, so the cores were busier than they seem");
  NOTE(&trace->notes, task_graph_differs, unlisted,
       "tasks ran that deps.json does not list, so it may be of another run; they have no names or "
       "dependencies");
}
