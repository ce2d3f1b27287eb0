// A stack chart: a function is one slice for as long as consecutive samples have it under the same callers.
#include "write/html/timeline/threads/pictures.h"

// Where stacks change so much that there would be more slices, their deep ends are left out.
enum { DEPTH_LIMIT = 200, SLICE_LIMIT = 3000000 };

struct call {
  uint32_t caller, depth; // the outermost is at depth 1
  string_id function;
};

// The trace's stacks with their lines forgotten, and cut off at a depth.
struct calls {
  ARRAY(struct call) list; // the first stands for no stack
  uint32_t *of_stack;
};

static struct calls find_calls(const struct stacks *stacks, uint32_t depth_limit) {
  struct calls calls = {.of_stack = NEW(uint32_t, stacks->list.count)};
  AUTO(keys_free) struct keys keys = {0};
  ARRAY_PUSH(calls.list, (struct call){0});
  for (uint32_t id = 0; id < stacks->list.count; id++) {
    uint32_t outer = stacks->list.items[id].caller, caller = outer == NONE ? 0 : calls.of_stack[outer];
    struct call call = {caller, calls.list.items[caller].depth + 1, stacks_top(stacks, id)->function};
    calls.of_stack[id] = call.depth > depth_limit ? caller : keys_add(&keys, caller, call.function) + 1;
    if (calls.of_stack[id] == calls.list.count) ARRAY_PUSH(calls.list, call);
  }
  return calls;
}

static void calls_free(struct calls *calls) {
  ARRAY_FREE(calls->list);
  free(calls->of_stack);
}

static uint32_t call_of(const struct calls *calls, const struct sample *sample) {
  return sample->stack == NONE ? 0 : calls->of_stack[sample->stack];
}

// How many of a sample's frames go on from the sample before.
static uint32_t shared_depth(const struct trace *trace, const struct calls *calls,
                             const struct sample_spans *spans, const struct sample_span *span) {
  if (span == spans->list.items || span[-1].end != span->start) return 0;
  const struct sample *before = &trace->samples.items[span[-1].sample],
                      *sample = &trace->samples.items[span->sample];
  if (before->track != sample->track) return 0;
  const struct call *list = calls->list.items;
  uint32_t a = call_of(calls, before), b = call_of(calls, sample);
  while (a != b)
    if (list[a].depth > list[b].depth)
      a = list[a].caller;
    else
      b = list[b].caller;
  return list[a].depth;
}

// The greatest at which the slices stay within their limit.
static uint32_t choose_depth(const struct trace *trace, const struct sample_spans *spans) {
  AUTO(calls_free) struct calls calls = find_calls(&trace->stacks, DEPTH_LIMIT);
  int64_t rises[DEPTH_LIMIT + 1] = {0}; // how many more slices a row has than the one above
  ARRAY_EACH (span, spans->list) {
    rises[shared_depth(trace, &calls, spans, span)]++;
    rises[calls.list.items[call_of(&calls, &trace->samples.items[span->sample])].depth]--;
  }
  uint32_t depth = 0;
  for (int64_t in_row = 0, all = 0; depth < DEPTH_LIMIT && (all += in_row += rises[depth]) <= SLICE_LIMIT;)
    depth++;
  return depth;
}

struct chart {
  struct trace *view;
  uint32_t track, depth;
  uint32_t open[DEPTH_LIMIT]; // slices, by depth
};

static void close_below(struct chart *chart, uint32_t depth, int64_t time) {
  while (chart->depth > depth) {
    struct slice *slice = &chart->view->slices.items[chart->open[--chart->depth]];
    slice->duration = time - slice->start;
  }
}

static void open_until(struct chart *chart, const struct calls *calls, uint32_t call, int64_t time) {
  struct trace *view = chart->view;
  string_id functions[DEPTH_LIMIT];
  uint32_t depth = calls->list.items[call].depth;
  for (uint32_t at = depth; at > chart->depth; call = calls->list.items[call].caller)
    functions[--at] = calls->list.items[call].function;
  for (; chart->depth < depth; chart->depth++) {
    chart->open[chart->depth] = (uint32_t)view->slices.count;
    ARRAY_PUSH(view->order, (uint32_t)view->slices.count);
    ARRAY_PUSH(view->slices,
               (struct slice){time, 0, functions[chart->depth], chart->track,
                              chart->depth ? chart->open[chart->depth - 1] : NONE, CLASS_OTHER});
    view->tracks.items[chart->track].count++;
  }
}

void add_stack_charts(struct trace *view, const struct sample_spans *spans) {
  if (!spans->list.count) return;
  AUTO(calls_free) struct calls calls = find_calls(&view->stacks, choose_depth(view, spans));
  struct chart chart = {view, NONE};
  int64_t last_end = 0;
  ARRAY_EACH (span, spans->list) {
    const struct sample *sample = &view->samples.items[span->sample];
    close_below(&chart, shared_depth(view, &calls, spans, span), last_end);
    if (chart.track == NONE || view->tracks.items[chart.track].thread != sample->track) {
      chart.track = (uint32_t)view->tracks.count;
      add_picture_track(view, sample->track)->shows_stacks = true;
    }
    open_until(&chart, &calls, call_of(&calls, sample), span->start);
    last_end = span->end;
  }
  close_below(&chart, 0, last_end);
}
