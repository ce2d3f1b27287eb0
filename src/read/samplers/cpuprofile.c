// V8's .cpuprofile, from Node's --cpu-prof and from Chrome's developer tools: a tree of calls, and for each
// sample its node and the microseconds since the one before.
#include "base/numbers.h"
#include "base/sort.h"
#include "base/units.h"
#include "read/samplers/samplers.h"
#include "symbols/scripts.h"

enum { NODES, START, END, SAMPLES, DELTAS, FILE_MEMBERS };
enum { NODE_ID, NODE_FRAME, NODE_HITS, NODE_CHILDREN, NODE_PARENT, NODE_MEMBERS };

// A node may be named as a child before it is listed.
struct node {
  uint32_t parent, frame, stack; // the root has no frame
  int64_t hits;
  bool is_listed, is_placed;
};

struct cpuprofile {
  struct trace *trace;
  struct keys ids;
  ARRAY(struct node) nodes;
  u32_array path;
  int64_t damaged;
};

static bool recognises(struct span head) {
  return span_starts_with(span_trim(head), "{") &&
         (span_contains(head, "\"nodes\"")
              ? span_contains(head, "\"callFrame\"")
              : span_contains(head, "\"endTime\"") && span_contains(head, "\"samples\""));
}

static uint32_t node_for(struct cpuprofile *reader, struct json_value id) {
  uint32_t index = keys_add(&reader->ids, (uint64_t)json_int_or(id, -1), 0);
  if (index == reader->nodes.count) ARRAY_PUSH(reader->nodes, (struct node){NONE, NONE, NONE});
  return index;
}

// Its lines count from 0.
static uint32_t frame_of(struct trace *trace, struct json_value call_frame) {
  AUTO(json_close)
  struct json json = json_over(call_frame.type == JSON_OBJECT ? call_frame.text : (struct span){0});
  struct json_value members[3];
  json_take_members(&json, (const char *[]){"functionName", "url", "lineNumber", NULL}, members);
  struct span name = json_text_of(members[0]), file = json_text_of(members[1]);
  if (span_is(name, "(root)")) return NONE;
  uint32_t line = file.size ? (uint32_t)MAX(json_int_or(members[2], -1), -1) + 1 : 0;
  return stacks_add_frame(&trace->stacks, script_frame(&trace->strings, name, file, line));
}

static void add_node(struct cpuprofile *reader, struct json *json) {
  struct json_value members[NODE_MEMBERS];
  json_take_members(json, (const char *[]){"id", "callFrame", "hitCount", "children", "parent", NULL},
                    members);
  uint32_t index = node_for(reader, members[NODE_ID]), parent = members[NODE_PARENT].type
                                                                    ? node_for(reader, members[NODE_PARENT])
                                                                    : reader->nodes.items[index].parent;
  reader->nodes.items[index] = (struct node){parent, frame_of(reader->trace, members[NODE_FRAME]), NONE,
                                             json_int_or(members[NODE_HITS], 0), true};
  AUTO(json_close) struct json children = json_array_of(members[NODE_CHILDREN]);
  EACH_ELEMENT_OF (&children) {
    uint32_t child = node_for(reader, json_value(&children));
    reader->nodes.items[child].parent = index;
  }
}

// A damaged file can have a cycle, which is cut where it closes.
static uint32_t stack_of(struct cpuprofile *reader, uint32_t index) {
  struct node *nodes = reader->nodes.items;
  for (; index != NONE && !nodes[index].is_placed; index = nodes[index].parent) {
    nodes[index].is_placed = true;
    ARRAY_PUSH(reader->path, index);
  }
  uint32_t stack = index == NONE ? NONE : nodes[index].stack;
  while (reader->path.count) {
    struct node *node = &nodes[reader->path.items[--reader->path.count]];
    node->stack = stack =
        node->frame == NONE ? stack : stacks_add(&reader->trace->stacks, stack, node->frame);
  }
  return stack;
}

static int64_t nanoseconds_in(struct json_value microseconds) {
  int64_t time;
  return microseconds.type == JSON_TOKEN && decimal_parse(microseconds.text, 3, &time) ? time_clamp(time) : 0;
}

// A sample lasts until the next in time, which need not be the next that is listed.
static void weigh_samples(struct trace *trace, int64_t end) {
  AUTO_FREE sort_array order = {0};
  for (uint32_t i = 0; i < trace->samples.count; i++)
    ARRAY_PUSH(order, (struct sort_item){trace->samples.items[i].time, .row = i});
  sort_items(order.items, order.count);
  for (size_t i = 0; i < order.count; i++) {
    int64_t time = order.items[i].key;
    trace->samples.items[order.items[i].row].weight =
        MAX((i + 1 < order.count ? order.items[i + 1].key : end) - time, 0);
    extent_cover(&trace->extent, time, time);
  }
}

static void add_timed_samples(struct cpuprofile *reader, const struct json_value *members, uint32_t track) {
  struct trace *trace = reader->trace;
  trace_add_event(trace, (struct event){strings_add_text(&trace->strings, "time"), true});
  AUTO(json_close)
  struct json samples = json_array_of(members[SAMPLES]), deltas = json_array_of(members[DELTAS]);
  int64_t time = nanoseconds_in(members[START]), end = nanoseconds_in(members[END]);
  extent_cover(&trace->extent, time, MAX(time, end));
  bool has_deltas = json_enter(&deltas, '[');
  EACH_ELEMENT_OF (&samples) {
    uint32_t node = node_for(reader, json_value(&samples)), stack = stack_of(reader, node);
    has_deltas = has_deltas && json_next_element(&deltas);
    if (has_deltas) time = time_clamp(saturating_add(time, nanoseconds_in(json_value(&deltas))));
    reader->damaged += !has_deltas || !reader->nodes.items[node].is_listed;
    if (has_deltas && stack != NONE)
      ARRAY_PUSH(trace->samples,
                 (struct sample){time, 0, stack, track, trace->tracks.items[track].name, 0, NO_CPU});
  }
  reader->damaged += samples.failed_at != NULL;
  weigh_samples(trace, end);
}

static void add_hits(struct cpuprofile *reader, uint32_t track) {
  trace_add_event(reader->trace, (struct event){strings_add_text(&reader->trace->strings, "samples")});
  for (uint32_t i = 0; i < reader->nodes.count; i++) {
    int64_t hits = reader->nodes.items[i].hits;
    if (hits && stack_of(reader, i) != NONE)
      sampler_add_sum(reader->trace, track, 0, stack_of(reader, i), hits, hits);
  }
}

static bool read_cpuprofile(struct input *input, const struct read_options *options, struct trace *trace,
                            struct error *error) {
  AUTO_BUFFER text = {0};
  if (!sampler_read_file(input, options, trace, &text, error)) return false;
  AUTO(json_close) struct json file = json_open(&text);
  struct json_value members[FILE_MEMBERS];
  json_take_members(&file, (const char *[]){"nodes", "startTime", "endTime", "samples", "timeDeltas", NULL},
                    members);
  if (!sampler_check_json(&file, error)) return false;
  if (members[NODES].type != JSON_ARRAY) {
    error_set(error, "it lacks the \"nodes\" of a V8 profile");
    return FAIL_FIX(error, "give the file that node --cpu-prof, or a browser of today, writes");
  }
  struct cpuprofile reader = {trace};
  AUTO(json_close) struct json nodes = json_array_of(members[NODES]);
  EACH_ELEMENT_OF (&nodes) add_node(&reader, &nodes);
  uint32_t track = sampler_add_track(trace, strings_add_text(&trace->strings, "JavaScript"));
  if (members[SAMPLES].type == JSON_ARRAY && members[DELTAS].type == JSON_ARRAY)
    add_timed_samples(&reader, members, track);
  else
    add_hits(&reader, track);
  NOTE(&trace->notes, file_damaged, reader.damaged + (nodes.failed_at != NULL),
       "samples that lack their nodes or times were left out");
  keys_free(&reader.ids);
  ARRAY_FREE(reader.nodes);
  ARRAY_FREE(reader.path);
  return true;
}

const struct reader cpuprofile_reader = {
    .name = "cpuprofile",
    .description = "V8's .cpuprofile, from Node.js and Chrome",
    .is_often_derived = true,
    .recognises = recognises,
    .read = read_cpuprofile,
};
