#include "read/graphs/captures.h"

#include "base/files.h"
#include "base/sort.h"
#include "read/names/vendors.h"
#include "read/ranks.h"

static bool is_named_like_capture(const char *path) {
  AUTO_FREE char *folder = path_folder(path);
  return span_contains(span_of(path_name(path)), ".json") &&
         (strcasestr(path_name(path), "capture") || strcasestr(path_name(folder), "capture"));
}

bool is_graph_capture(const char *path) {
  enum { PIECE = 1 << 20, OVERLAP = 32 };
  struct stream *stream;
  struct error ignored;
  if (!is_named_like_capture(path) || !path_is_file(path) || !stream_open(&stream, path, NULL, &ignored))
    return false;
  AUTO_BUFFER text = {0};
  bool captures = false;
  for (size_t kept = 0; !captures && stream_read(stream, &text, PIECE, &ignored) && text.count > kept;) {
    captures = span_contains(buffer_span(&text), "StreamBeginCapture");
    kept = MIN(text.count, OVERLAP);
    memmove(text.items, text.items + text.count - kept, kept);
    text.count = kept;
  }
  stream_close(stream);
  return captures;
}

static void add_captures_in(const char *folder, bool descends, text_list *found) {
  AUTO(text_list_free) text_list names = {0};
  folder_list(folder, &names, &(struct error){0});
  ARRAY_EACH (name, names) {
    AUTO_FREE char *path = path_join(folder, *name);
    if (descends && strcasestr(*name, "capture") && path_is_folder(path)) add_captures_in(path, false, found);
    if (is_named_like_capture(path)) text_list_add(found, path);
  }
}

static bool names_rank(const char *path, int64_t wanted) {
  int64_t rank;
  return rank_in_path(path_name(path), &rank) && rank == wanted;
}

static bool captures_graphs(const struct trace *trace) {
  ARRAY_EACH (slice, trace->slices)
    if (slice->purpose == PURPOSE_BEGIN_CAPTURE) return true;
  return false;
}

text_list find_graph_captures(const struct input *input, const struct trace *trace) {
  AUTO(text_list_free) text_list candidates = {0};
  text_list found = {0};
  if (input->stream) return found;
  AUTO_FREE char *folder = path_folder(input->files.items[0]);
  ARRAY_EACH (path, input->graph_captures) text_list_add(&candidates, *path);
  if (!candidates.count) add_captures_in(folder, true, &candidates);
  bool has_own = false;
  int64_t rank = trace->rank.known ? trace->rank.number : 0;
  ARRAY_EACH (path, candidates) has_own |= names_rank(*path, rank);
  ARRAY_EACH (path, candidates)
    if ((!has_own || names_rank(*path, rank)) && (input->graph_captures.count || is_graph_capture(*path)))
      text_list_add(&found, *path);
  if (captures_graphs(trace)) text_list_add(&found, input->files.items[0]);
  return found;
}

static string_id stated_kernel(const struct trace *trace, uint32_t call) {
  struct slice_details details = trace_details(trace, call);
  for (uint32_t i = 0; i < details.argument_count; i++) {
    const struct argument *argument = &trace->arguments.items[details.first_argument + i];
    if (argument->type == ARGUMENT_TEXT && span_is(trace_span(trace, argument->key), "kernel"))
      return argument->text;
  }
  return 0;
}

static bool is_copy_call(const struct trace *trace, const struct slice *call) {
  return call->class == CLASS_LAUNCH &&
         NAME_ANY(span_contains, trace_span(trace, call->name), "Memcpy", "Memset");
}

// Each graph gets a track. A runtime's call can hold the driver's, and the two are one launch.
void add_captured_work(struct trace *capture) {
  AUTO_FREE sort_array calls = {0};
  for (uint32_t id = 0; id < capture->slices.count; id++)
    if (capture->slices.items[id].class == CLASS_LAUNCH)
      ARRAY_PUSH(calls, (struct sort_item){capture->slices.items[id].start, .row = id});
  sort_items(calls.items, calls.count);
  uint32_t group =
      trace_add_group(capture, (struct group){strings_add_text(&capture->strings, "graphs"), SIDE_DEVICE});
  uint32_t track = NONE;
  int64_t covered = INT64_MIN;
  ARRAY_EACH (item, calls) {
    struct slice call = capture->slices.items[item->row];
    if (call.purpose == PURPOSE_BEGIN_CAPTURE) track = trace_add_track(capture, (struct track){group});
    if (call.purpose == PURPOSE_END_CAPTURE) track = NONE;
    bool copies = is_copy_call(capture, &call);
    if (track == NONE || call.start < covered || (!copies && call.purpose != PURPOSE_LAUNCH_KERNEL)) continue;
    covered = slice_end(&call);
    uint32_t work =
        trace_add_slice(capture, (struct slice){call.start, 0, copies ? 0 : stated_kernel(capture, item->row),
                                                track, NONE, copies ? CLASS_MEMORY : CLASS_COMPUTE});
    ARRAY_PUSH(capture->flows, (struct flow){item->row, work, FLOW_LAUNCH});
  }
}
