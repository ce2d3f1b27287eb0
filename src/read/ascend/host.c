// PyTorch's operators and Python frames, CANN's calls, the user's ranges, and which operator each call is
// for.
//
// An operator enqueues a request, and another thread dequeues it and calls CANN. The two halves share an id.
#include "base/search.h"
#include "read/ascend/capture.h"
#include "read/names/costs/operators.h"
#include "read/names/frameworks.h"
#include "read/names/vendors.h"

#define TIMED_COLUMNS "startNs endNs globalTid "
enum { START, END, THREAD, NAME, CONNECTION, TYPE, SHAPES, TYPES, SEQUENCE, FORWARD_THREAD };
enum { API_OPERATOR = 50001, API_QUEUE, API_PYTHON, API_MARKER };

struct dequeue {
  uint32_t track, slice;
  int64_t start, end, request;
};

struct host_reading {
  struct ascend_capture *capture;
  struct pair_map requests; // by an id of CONNECTION_IDS: its request
  struct pair_map enqueues; // by request: its slice
  struct pair_map askers;   // by an id of CONNECTION_IDS: its operator's slice
  ARRAY(struct dequeue) dequeues;
  struct keys signatures; // a name, and shapes with types
  ARRAY(struct facts) costs;
  bool has_calls;
};

static bool place(struct ascend_capture *capture, const struct rows *rows, struct slice *slice) {
  int64_t thread = rows_int(rows, THREAD), pid = thread == UNKNOWN ? UNKNOWN : thread >> 32;
  *slice = (struct slice){.name = ascend_text(capture, rows, NAME), .class = CLASS_OTHER};
  if (!reading_times(capture->reading, rows, ascend_number(rows, START), ascend_number(rows, END), slice))
    return false;
  slice->track = reading_thread(capture->reading, (struct process){pid, pid}, (uint32_t)thread, 0);
  return true;
}

static struct json_value as_json(const struct trace *trace, string_id text) {
  return (struct json_value){text ? JSON_STRING : JSON_ABSENT, trace_span(trace, text)};
}

static struct facts cost_of(struct host_reading *host, string_id name, string_id shapes, string_id types) {
  const struct trace *trace = host->capture->trace;
  uint32_t index = keys_add(&host->signatures, name, (uint64_t)shapes << 32 | types);
  if (index < host->costs.count) return host->costs.items[index];
  struct facts cost = no_facts(0);
  const struct operator_model *model = operator_model_named(trace_span(trace, name));
  if (model && shapes)
    operator_estimate(model, &(struct recorded_arguments){as_json(trace, shapes), as_json(trace, types)},
                      &cost);
  ARRAY_PUSH(host->costs, cost);
  return cost;
}

static void add_origins(struct ascend_capture *capture, const struct rows *rows, struct facts *facts) {
  struct trace *trace = capture->trace;
  struct span name = trace_span(trace, trace->slices.items[facts->slice].name);
  int64_t sequence = ascend_number(rows, SEQUENCE);
  bool is_backward = ascend_number(rows, FORWARD_THREAD) > 0;
  if (sequence >= 0)
    ARRAY_PUSH(trace->pending.sequences, (struct sequence_mark){sequence, facts->slice, is_backward});
  facts->phase = (uint8_t)phase_of_name(name);
  if (!facts->phase && sequence >= 0) facts->phase = is_backward ? PHASE_BACKWARD : PHASE_FORWARD;
  facts->module = strings_add(&trace->strings, module_in_name(name));
  if (source_in_frame(name, &capture->reading->scratch))
    facts->source = strings_add(&trace->strings, buffer_span(&capture->reading->scratch));
}

static void add_facts(struct host_reading *host, const struct rows *rows, uint32_t id) {
  struct ascend_capture *capture = host->capture;
  unsigned needs = capture->reading->needs;
  if (!(needs & (NEED_COSTS | NEED_ORIGINS))) return;
  string_id shapes = ascend_text(capture, rows, SHAPES);
  struct facts facts = needs & NEED_COSTS ? cost_of(host, capture->trace->slices.items[id].name, shapes,
                                                    ascend_text(capture, rows, TYPES))
                                          : no_facts(id);
  facts.slice = id;
  facts.shape = shapes;
  if (needs & NEED_ORIGINS) add_origins(capture, rows, &facts);
  if (facts.shape || facts.phase || facts.source) trace_add_facts(capture->trace, facts);
}

static void add_queue_half(struct host_reading *host, const struct slice *slice, uint32_t id,
                           int64_t connection) {
  uint32_t request = pair_map_get(&host->requests, connection, 0, NONE);
  if (request == NONE) return;
  if (span_starts_with(trace_span(host->capture->trace, slice->name), "Enqueue"))
    pair_map_set(&host->enqueues, request, 0, id);
  else
    ARRAY_PUSH(host->dequeues, (struct dequeue){slice->track, id, slice->start, slice_end(slice), request});
}

static void add_framework_slice(struct host_reading *host, const struct rows *rows, struct slice slice) {
  static const char *const categories[] = {"cpu_op", "queue", "python_function", "mstx"};
  struct ascend_capture *capture = host->capture;
  int64_t type = rows_int(rows, TYPE), connection = rows_int(rows, CONNECTION), step;
  if (type < API_OPERATOR || type > API_MARKER) type = API_OPERATOR;
  struct span rest = trace_span(capture->trace, slice.name);
  bool is_step = span_take_prefix(&rest, "ProfilerStep#") && span_to_int(rest, &step);
  slice.class = is_step                ? CLASS_STEP
                : type == API_OPERATOR ? CLASS_OPERATOR
                : type == API_MARKER   ? CLASS_ANNOTATION
                                       : CLASS_OTHER;
  ascend_add_argument(capture, "Input Dims", ascend_text(capture, rows, SHAPES));
  ascend_add_argument(capture, "Input type", ascend_text(capture, rows, TYPES));
  uint32_t id = reading_add_slice(capture->reading, slice, categories[type - API_OPERATOR]);
  add_facts(host, rows, id);
  if (is_step) ARRAY_PUSH(capture->trace->pending.steps, (struct step_mark){id, step});
  if (connection == UNKNOWN || !(capture->reading->needs & NEED_WORK)) return;
  if (type == API_QUEUE)
    add_queue_half(host, &slice, id, connection);
  else
    pair_map_set(&host->askers, connection, 0, id);
}

static int compare_dequeues(const void *first, const void *second) {
  const struct dequeue *a = first, *b = second;
  return a->track != b->track ? COMPARE(a->track, b->track) : COMPARE(a->start, b->start);
}

// The slice that enqueued what the call carries out, or NONE.
static uint32_t enqueue_for(const struct host_reading *host, const struct slice *call) {
  const struct dequeue *all = host->dequeues.items, wanted = {call->track, .start = call->start};
  size_t count = COUNT_LEADING(i, host->dequeues.count, compare_dequeues(&all[i], &wanted) <= 0);
  if (!count || all[count - 1].track != call->track || all[count - 1].end < call->start) return NONE;
  return pair_map_get(&host->enqueues, all[count - 1].request, 0, NONE);
}

static void read_calls(struct host_reading *host) {
  struct ascend_capture *capture = host->capture;
  struct slice slice;
  ARRAY_SORT(host->dequeues, compare_dequeues);
  for (struct rows rows =
           database_rows(&capture->reading->database, "CANN_API", TIMED_COLUMNS "name connectionId");
       rows_next(&rows);) {
    if (!place(capture, &rows, &slice)) continue;
    slice.class = name_is_wait(trace_span(capture->trace, slice.name)) ? CLASS_SYNC : CLASS_LAUNCH;
    uint32_t id = reading_add_slice(capture->reading, slice, "CANN"), enqueue = enqueue_for(host, &slice);
    ascend_add_link(capture, CALL_SPACE, rows_int(&rows, CONNECTION), id, true);
    if (enqueue != NONE) ascend_add_link(capture, OPERATOR_SPACE, rows_int(&rows, CONNECTION), enqueue, true);
    host->has_calls = true;
  }
}

// An operator also lists its calls' ids, but among others that can look the same. So only where no call is
// recorded.
static void link_operators_directly(struct host_reading *host) {
  for (struct rows rows =
           database_rows(&host->capture->reading->database, "CONNECTION_IDS", "id connectionId");
       rows_next(&rows);) {
    uint32_t asker = pair_map_get(&host->askers, rows_int(&rows, 0), 0, NONE);
    if (asker != NONE) ascend_add_link(host->capture, OPERATOR_SPACE, rows_int(&rows, 1), asker, true);
  }
}

static void read_ranges(struct ascend_capture *capture) {
  enum { KIND = NAME + 1, STARTED = 2 };
  struct slice slice;
  for (struct rows rows =
           database_rows(&capture->reading->database, "MSTX_EVENTS", TIMED_COLUMNS "message eventType");
       rows_next(&rows);) {
    if (!place(capture, &rows, &slice)) continue;
    if (rows_int(&rows, KIND) == STARTED) slice.flags = SLICE_ASYNC;
    reading_add_range(capture->reading, slice, "mstx");
  }
}

// They repeat the operators ProfilerStep#N, where the host was recorded.
static void read_steps(struct ascend_capture *capture) {
  struct trace *trace = capture->trace;
  bool has_marks = trace->pending.steps.count;
  for (struct rows rows = database_rows(&capture->reading->database, "STEP_TIME", "startNs endNs id");
       rows_next(&rows);) {
    struct slice slice = {.class = CLASS_STEP};
    int64_t number = ascend_number(&rows, 2);
    if (has_marks || !reading_times(capture->reading, &rows, ascend_number(&rows, START),
                                    ascend_number(&rows, END), &slice))
      continue;
    slice.name = strings_format(&trace->strings, "Step %lld", (long long)number);
    slice.track = reading_thread(capture->reading, (struct process){UNKNOWN, UNKNOWN}, UNKNOWN,
                                 strings_add_text(&trace->strings, "Steps"));
    ARRAY_PUSH(trace->pending.steps,
               (struct step_mark){reading_add_slice(capture->reading, slice, "step"), number});
  }
}

void ascend_read_host(struct ascend_capture *capture) {
  struct database *database = &capture->reading->database;
  struct host_reading host = {capture};
  bool needs_work = capture->reading->needs & NEED_WORK;
  struct rows rows;
  struct slice slice;
  database_ignore(database, "CONNECTION_IDS");
  if (needs_work)
    for (rows = database_rows(database, "CONNECTION_IDS", "id connectionId"); rows_next(&rows);)
      pair_map_set(&host.requests, rows_int(&rows, 0), 0, (uint32_t)rows_int(&rows, 1));
  for (rows = database_rows(database, "PYTORCH_API",
                            TIMED_COLUMNS
                            "name connectionId type inputShapes inputDtypes sequenceNumber fwdThreadId");
       rows_next(&rows);)
    if (place(capture, &rows, &slice)) add_framework_slice(&host, &rows, slice);
  read_calls(&host);
  if (needs_work && !host.has_calls) link_operators_directly(&host);
  read_ranges(capture);
  read_steps(capture);
  pair_map_free(&host.requests);
  pair_map_free(&host.enqueues);
  pair_map_free(&host.askers);
  keys_free(&host.signatures);
  ARRAY_FREE(host.dequeues);
  ARRAY_FREE(host.costs);
}
