// A launch's work is paired with a captured graph's, one for one, or not at all.
#include "base/sort.h"
#include "read/graphs/captures.h"
#include "read/names/collectives.h"
#include "read/names/frameworks.h"

// One kernel, copy or memset, of a graph or of its replay.
struct node {
  uint32_t row;  // of work
  uint64_t name; // a hash, or 0 where it is unknown
  bool is_copy;
};

typedef ARRAY(struct node) node_list;

// The graphs of one batch size. A model that is captured piecewise has several, which it launches in turn.
struct series {
  size_t capture;
  uint32_t range; // the slice that names its size, or NONE
  int64_t size;   // or UNKNOWN
  ARRAY(node_list) graphs;
};

struct joiner {
  struct trace *trace;
  ARRAY(struct trace) captures;
  ARRAY(struct series) series;
  u64_array names; // by string of the trace
  sort_array paired, captured;
};

static uint64_t hash_kernel(struct span name) {
  AUTO_BUFFER plain = {0};
  qualified_name(&plain, name);
  return name.size ? hash_span(buffer_span(&plain)) | 1 : 0;
}

// The batch size that the nearest slice around a call states. `range` gets that slice, or NONE.
static int64_t size_around(const struct trace *trace, uint32_t call, uint32_t *range) {
  enum { DEPTH_LIMIT = 1000 };
  *range = call;
  for (int depth = 0; *range != NONE && depth < DEPTH_LIMIT;
       *range = trace->slices.items[*range].parent, depth++) {
    const struct slice *slice = &trace->slices.items[*range];
    int64_t size =
        slice->class == CLASS_ANNOTATION ? batch_size_in_name(trace_span(trace, slice->name)) : UNKNOWN;
    if (size != UNKNOWN) return size;
  }
  *range = NONE;
  return UNKNOWN;
}

static void list_graphs(struct joiner *joiner, const struct trace *capture) {
  size_t index = joiner->captures.count - 1;
  uint32_t track = NONE;
  for (uint32_t row = 0; row < capture->work.count; row++) {
    const struct work *work = &capture->work.items[row];
    const struct slice *slice = &capture->slices.items[work->facts.slice];
    if (capture->tracks.items[slice->track].group + 1 != capture->groups.count) continue;
    if (slice->track != track) {
      uint32_t range;
      int64_t size = size_around(capture, work->launch, &range);
      if (track == NONE || range == NONE || ARRAY_LAST(joiner->series).range != range)
        ARRAY_PUSH(joiner->series, (struct series){index, range, size});
      ARRAY_PUSH(ARRAY_LAST(joiner->series).graphs, (node_list){0});
    }
    track = slice->track;
    ARRAY_PUSH(
        ARRAY_LAST(ARRAY_LAST(joiner->series).graphs),
        (struct node){row, hash_kernel(trace_span(capture, slice->name)), slice->class == CLASS_MEMORY});
  }
}

static void load_capture(struct joiner *joiner, const char *path, const struct read_options *options) {
  AUTO(input_free) struct input input = {memory_copy_text(path), reader_named("trace-json")};
  text_list_add(&input.files, path);
  const struct read_options reading = {options->needs | NEED_ARGUMENTS, options->threads,
                                       .is_graph_capture = true};
  struct trace capture;
  struct error error;
  if (input_load(&input, &reading, &capture, &error)) {
    ARRAY_PUSH(joiner->captures, capture);
    list_graphs(joiner, &capture);
    return;
  }
  NOTE(&joiner->trace->notes, graph_unmatched, 1, "a capture of its graphs cannot be read: %s",
       error.message);
  trace_free(&capture);
}

static void order_by_name(const node_list *nodes, sort_array *order, bool sorts) {
  order->count = 0;
  ARRAY_EACH (node, *nodes)
    ARRAY_PUSH(*order, (struct sort_item){node->is_copy ? 0 : (int64_t)node->name, node->is_copy, node->row});
  if (sorts) sort_items(order->items, order->count);
}

// Kernels of several streams run in another order than they were captured in, so then only names can pair
// them.
static bool pair_nodes(struct joiner *joiner, const node_list *replayed, const node_list *graph,
                       bool is_one_stream) {
  if (replayed->count != graph->count) return false;
  for (int by_name = 0; by_name < 2; by_name++) {
    order_by_name(replayed, &joiner->paired, by_name);
    order_by_name(graph, &joiner->captured, by_name);
    bool agrees = true;
    for (size_t i = 0; agrees && i < graph->count; i++) {
      struct sort_item ours = joiner->paired.items[i], theirs = joiner->captured.items[i];
      bool is_unnamed = !theirs.key && !by_name && is_one_stream;
      agrees = is_unnamed ? theirs.tie || !ours.tie : ours.key == theirs.key && ours.tie == theirs.tie;
    }
    if (agrees) return true;
  }
  return false;
}

static string_id copy_text(struct trace *trace, const struct trace *capture, string_id text) {
  return strings_add(&trace->strings, trace_span(capture, text));
}

static void take_facts(struct trace *trace, struct work *work, const struct trace *capture,
                       const struct work *captured, bool knows_size) {
  struct facts *facts = &work->facts;
  const struct facts *known = &captured->facts;
  facts->op = copy_text(trace, capture, known->op);
  if (known->source) facts->source = copy_text(trace, capture, known->source);
  if (known->module) facts->module = copy_text(trace, capture, known->module);
  if (trace->slices.items[facts->slice].class == CLASS_COMMUNICATION) return;
  if (known->kind != KIND_OTHER) facts->kind = known->kind;
  if (!knows_size) return;
  facts->shape = copy_text(trace, capture, known->shape);
  work->shaped_op = copy_text(trace, capture, captured->shaped_op);
  if (known->bytes == UNKNOWN) return;
  facts->flops = known->flops;
  facts->bytes = known->bytes;
  facts->dtype = known->dtype;
  facts->continues_call = known->continues_call;
  facts->shares_call = known->shares_call;
}

// A server pads a batch to the next size that it captured. `turn` counts the launches of this step.
static bool join_launch(struct joiner *joiner, const node_list *nodes, int64_t size, size_t turn,
                        bool is_one_stream) {
  const struct series *best = NULL;
  size_t fitting = 0;
  ARRAY_EACH (series, joiner->series) {
    if ((series->size != UNKNOWN && series->size < size) ||
        !pair_nodes(joiner, nodes, &series->graphs.items[turn % series->graphs.count], is_one_stream))
      continue;
    fitting++;
    if (!best || series->size < best->size) best = series;
  }
  if (!best) return false;
  pair_nodes(joiner, nodes, &best->graphs.items[turn % best->graphs.count], is_one_stream);
  const struct trace *capture = &joiner->captures.items[best->capture];
  for (size_t i = 0; i < nodes->count; i++)
    take_facts(joiner->trace, &joiner->trace->work.items[joiner->paired.items[i].row], capture,
               &capture->work.items[joiner->captured.items[i].row],
               fitting == 1 || (size != UNKNOWN && best->size != UNKNOWN));
  return true;
}

static struct node node_of(struct joiner *joiner, uint32_t row) {
  const struct slice *slice = &joiner->trace->slices.items[joiner->trace->work.items[row].facts.slice];
  ARRAY_EXTEND(joiner->names, (size_t)slice->name + 1, 0);
  uint64_t *name = &joiner->names.items[slice->name];
  if (!*name) *name = hash_kernel(trace_span(joiner->trace, slice->name));
  return (struct node){row, *name, slice->class == CLASS_MEMORY};
}

// `replayed` is by launch, and then by start. Returns how much of it found no graph.
static int64_t join_all(struct joiner *joiner, const sort_array *replayed) {
  const struct trace *trace = joiner->trace;
  AUTO_FREE node_list nodes = {0};
  uint32_t last_range = NONE, range;
  size_t turn = 0;
  int64_t unmatched = 0;
  for (size_t at = 0; at < replayed->count; at += nodes.count) {
    const struct work *first = &trace->work.items[replayed->items[at].row];
    bool is_one_stream = true;
    for (nodes.count = 0;
         at + nodes.count < replayed->count && replayed->items[at + nodes.count].tie == first->launch;) {
      uint32_t row = replayed->items[at + nodes.count].row;
      is_one_stream &= trace->slices.items[trace->work.items[row].facts.slice].track ==
                       trace->slices.items[first->facts.slice].track;
      ARRAY_PUSH(nodes, node_of(joiner, row));
    }
    int64_t size = size_around(trace, first->launch, &range);
    turn = at && range == last_range ? turn + 1 : 0;
    last_range = range;
    if (!join_launch(joiner, &nodes, size, turn, is_one_stream)) unmatched += (int64_t)nodes.count;
  }
  return unmatched;
}

static sort_array find_replayed(const struct trace *trace) {
  sort_array replayed = {0};
  string_id plain = 0;
  for (uint32_t row = 0; row < trace->work.count; row++) {
    const struct work *work = &trace->work.items[row];
    string_id call = work->launch == NONE ? plain : trace->slices.items[work->launch].name;
    if (call != plain && span_contains(trace_span(trace, call), "GraphLaunch"))
      ARRAY_PUSH(replayed, (struct sort_item){trace->slices.items[work->facts.slice].start, .row = row});
    else
      plain = call;
  }
  sort_items(replayed.items, replayed.count);
  ARRAY_EACH (item, replayed)
    *item = (struct sort_item){trace->work.items[item->row].launch_start, trace->work.items[item->row].launch,
                               item->row};
  sort_items(replayed.items, replayed.count);
  return replayed;
}

void join_graph_captures(const struct input *input, const struct read_options *options, struct trace *trace) {
  AUTO_FREE sort_array replayed = find_replayed(trace);
  if (!replayed.count) return;
  AUTO(text_list_free) text_list paths = find_graph_captures(input, trace);
  struct joiner joiner = {trace};
  ARRAY_EACH (path, paths) load_capture(&joiner, *path, options);
  int64_t unmatched = paths.count ? join_all(&joiner, &replayed) : 0;
  NOTE(&trace->notes, graph_capture_missing, paths.count ? 0 : (int64_t)replayed.count,
       "work that graphs replayed has no operators. Record the capture of the graphs too, and put that trace "
       "beside this one, "
       "with \"capture\" in its name or its folder's");
  NOTE(&trace->notes, graph_joined, paths.count ? (int64_t)replayed.count - unmatched : 0,
       "work that graphs replayed has its operators and padded shapes from %s",
       paths.count ? paths.items[0] : "");
  NOTE(&trace->notes, graph_unmatched, unmatched,
       "work that graphs replayed has no operators, since no captured graph has the same kernels");
  ARRAY_EACH (series, joiner.series) {
    ARRAY_EACH (graph, series->graphs) ARRAY_FREE(*graph);
    ARRAY_FREE(series->graphs);
  }
  ARRAY_EACH (capture, joiner.captures) trace_free(capture);
  ARRAY_FREE(joiner.captures);
  ARRAY_FREE(joiner.series);
  ARRAY_FREE(joiner.names);
  ARRAY_FREE(joiner.paired);
  ARRAY_FREE(joiner.captured);
}
