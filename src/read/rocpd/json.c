// rocprofv3's own JSON, which holds the same records as its database.
#include <inttypes.h>

#include "base/files.h"
#include "read/database/reading.h"
#include "read/names/rocm.h"
#include "read/names/vendors.h"
#include "wire/json_members.h"

#define TOP_KEY "rocprofiler-sdk-tool"

struct agent {
  string_id name, model;
  bool is_gpu;
};

// One process.
struct tool_run {
  struct database_reading *reading;
  struct process process;
  struct pair_map agent_rows, kernels, operations, markers;
  ARRAY(struct agent) agents;
  unsigned tables_seen;
};

enum { TABLE_COUNT_NEEDED = 4 };
enum {
  KIND,
  OPERATION,
  THREAD,
  CORRELATION,
  START,
  END,
  STREAM,
  DISPATCH,
  SOURCE,
  DESTINATION,
  BYTES,
  RECORD_MEMBERS
};

static bool recognises(struct span head) {
  struct span text = span_trim(head);
  return span_take_prefix(&text, "{") && span_starts_with(span_trim(text), "\"" TOP_KEY "\"");
}

static int64_t handle_of(struct json_value id) { return json_int_or(json_member_of(id, "handle"), UNKNOWN); }

static void read_metadata(struct tool_run *run, struct json *json) {
  struct json_value members[2];
  json_take_members(json, JSON_NAMES("pid", "command"), members);
  AUTO(json_close) struct json words = json_array_of(members[1]);
  run->process.pid = json_int_or(members[0], UNKNOWN);
  if (!json_enter(&words, '[') || !json_next_element(&words)) return;
  AUTO_FREE char *program = span_copy(json_text_of(json_value(&words)));
  run->process.name = reading_text(run->reading, span_of(path_name(program)));
}

static void read_agent(struct tool_run *run, struct json *json) {
  enum { ID, TYPE, INDEX, PRODUCT, NAME, GPU = 2 };
  struct json_value members[NAME + 1];
  json_take_members(json, JSON_NAMES("id", "type", "gpu_index", "product_name", "name"), members);
  struct span model = json_text_of(members[json_text_of(members[PRODUCT]).size ? PRODUCT : NAME]);
  pair_map_set(&run->agent_rows, handle_of(members[ID]), 0, (uint32_t)run->agents.count);
  ARRAY_PUSH(run->agents,
             (struct agent){strings_format(&run->reading->trace->strings, "GPU %" PRId64,
                                           json_int_or(members[INDEX], 0)),
                            reading_text(run->reading, model), json_int_or(members[TYPE], 0) == GPU});
}

static void read_symbol(struct tool_run *run, struct json *json) {
  struct json_value members[3];
  json_take_members(json, JSON_NAMES("kernel_id", "formatted_kernel_name", "kernel_name"), members);
  struct span name = json_text_of(members[json_text_of(members[1]).size ? 1 : 2]);
  pair_map_set(&run->kernels, json_int_or(members[0], UNKNOWN), 0,
               reading_text(run->reading, without_descriptor_suffix(name)));
}

static void read_strings(struct tool_run *run, struct json *json) {
  struct json_value lists[2], members[2];
  json_take_members(json, JSON_NAMES("buffer_records", "marker_api"), lists);
  AUTO(json_close) struct json kinds = json_array_of(lists[0]), markers = json_array_of(lists[1]);
  int64_t kind = 0;
  EACH_ELEMENT_OF (&kinds) {
    json_take_members(&kinds, JSON_NAMES("operations"), members);
    AUTO(json_close) struct json names = json_array_of(members[0]);
    int64_t operation = 0;
    EACH_ELEMENT_OF (&names)
      pair_map_set(&run->operations, kind, operation++,
                   reading_text(run->reading, json_text_of(json_value(&names))));
    kind++;
  }
  EACH_ELEMENT_OF (&markers) {
    json_take_members(&markers, JSON_NAMES("key", "value"), members);
    pair_map_set(&run->markers, json_int_or(members[0], UNKNOWN), 0,
                 reading_text(run->reading, json_text_of(members[1])));
  }
}

static struct agent agent_of(const struct tool_run *run, int64_t handle) {
  uint32_t row = pair_map_get(&run->agent_rows, handle, 0, NONE);
  return row != NONE ? run->agents.items[row]
                     : (struct agent){strings_add_text(&run->reading->trace->strings, "GPU"), 0, true};
}

// As in the database, a queue stands in for stream 0.
static uint32_t device_track(struct tool_run *run, int64_t handle, int64_t stream, int64_t queue) {
  struct database_reading *reading = run->reading;
  uint32_t device = pair_map_get(&reading->devices, run->process.key, handle, NONE);
  if (device == NONE) {
    struct agent agent = agent_of(run, handle);
    device = reading_device(reading, run->process, handle, agent.name);
    reading->trace->groups.items[device].model = agent.model;
  }
  return stream <= 0 && queue > 0 ? reading_stream(reading, device, "queue", queue)
                                  : reading_stream(reading, device, "stream", MAX(stream, 0));
}

static void add_sizes(struct tool_run *run, const char *name, struct json_value sizes) {
  for (const char *axis = "x\0y\0z\0"; run->reading->needs & NEED_ARGUMENTS && *axis; axis += 2)
    reading_add_argument(run->reading,
                         (struct argument){strings_format(&run->reading->trace->strings, "%s_%s", name, axis),
                                           ARGUMENT_INT,
                                           .integer = json_int_or(json_member_of(sizes, axis), 0)});
}

static void add_kernel(struct tool_run *run, struct slice slice, const struct json_value *record,
                       uint64_t launch) {
  enum { AGENT, QUEUE, KERNEL, GRID, WORKGROUP };
  struct json_value info[WORKGROUP + 1];
  AUTO(json_close) struct json json = json_object_of(record[DISPATCH]);
  json_take_members(&json, JSON_NAMES("agent_id", "queue_id", "kernel_id", "grid_size", "workgroup_size"),
                    info);
  slice.name = pair_map_get(&run->kernels, json_int_or(info[KERNEL], UNKNOWN), 0, 0);
  slice.class = (uint8_t)class_of_gpu_event(trace_span(run->reading->trace, slice.name));
  slice.track = device_track(run, handle_of(info[AGENT]), handle_of(record[STREAM]), handle_of(info[QUEUE]));
  add_sizes(run, "grid_size", info[GRID]);
  add_sizes(run, "workgroup_size", info[WORKGROUP]);
  reading_add_work(run->reading, slice, "kernel_dispatch", launch, UNKNOWN);
}

static void add_record(struct tool_run *run, const char *list, const struct json_value *record) {
  struct database_reading *reading = run->reading;
  int64_t id = json_int_or(json_member_of(record[CORRELATION], "internal"), 0);
  uint64_t launch = reading_launch_key(run->process.key, id);
  struct slice slice = {.name = pair_map_get(&run->operations, json_int_or(record[KIND], UNKNOWN),
                                             json_int_or(record[OPERATION], UNKNOWN), 0)};
  if (!reading_times_in(reading, list, json_int_or(record[START], UNKNOWN), json_int_or(record[END], UNKNOWN),
                        &slice))
    return;
  if (strcmp(list, "kernel_dispatch") == 0) {
    add_kernel(run, slice, record, launch);
    return;
  }
  bool is_copy = strcmp(list, "memory_copy") == 0;
  int64_t agent =
      is_copy ? handle_of(record[agent_of(run, handle_of(record[SOURCE])).is_gpu ? SOURCE : DESTINATION]) : 0;
  if (is_copy && agent_of(run, agent).is_gpu) {
    slice.class = CLASS_MEMORY;
    slice.track = device_track(run, agent, handle_of(record[STREAM]), 0);
    reading_add_work(reading, slice, list, launch, json_int_or(record[BYTES], UNKNOWN));
    return;
  }
  slice.track = reading_thread(reading, run->process, json_int_or(record[THREAD], UNKNOWN), 0);
  slice.class = strcmp(list, "rccl_api") == 0 ? CLASS_OPERATOR : CLASS_OTHER;
  struct span function = trace_span(reading->trace, slice.name);
  if (is_copy || NAME_ANY(span_starts_with, function, "roctxProcessRange", "roctxRangeStart"))
    slice.flags = SLICE_ASYNC;
  if (strcmp(list, "marker_api") == 0) {
    slice.name = pair_map_get(&run->markers, id, 0, slice.name);
    reading_add_range(reading, slice, list);
  } else if (NAME_ANY(span_is, span_of(list), "hip_api", "hsa_api")) {
    reading_add_call(reading, slice, list, launch);
  } else {
    reading_add_slice(reading, slice, list);
  }
}

static void read_list(struct tool_run *run, struct json *json, struct span key) {
  AUTO_FREE char *list = span_copy(key);
  bool is_read = span_ends_with(key, "_api") || NAME_ANY(span_is, key, "kernel_dispatch", "memory_copy");
  struct json_value record[RECORD_MEMBERS];
  int64_t skipped = 0;
  if (json_peek(json) != '[') json_value(json);
  EACH_ELEMENT_OF (json) {
    json_take_members(json,
                      JSON_NAMES("kind", "operation", "thread_id", "correlation_id", "start_timestamp",
                                 "end_timestamp", "stream_id", "dispatch_info", "src_agent_id",
                                 "dst_agent_id", "bytes"),
                      record);
    if (is_read && !json->failed_at) add_record(run, list, record);
    skipped += !is_read;
  }
  NOTE(&run->reading->trace->notes, table_skipped, skipped, "records such as those of %s are not read", list);
}

static void read_records(struct tool_run *run, struct json *json) {
  if (!json_enter(json, '{')) {
    json_value(json);
    return;
  }
  for (struct span key; json_next_member(json, &key);) read_list(run, json, key);
}

// False for a member that is no table.
static bool read_table(struct tool_run *run, struct json *json, struct span key) {
  bool is_list = json_peek(json) == '[';
  if (span_is(key, "metadata")) {
    read_metadata(run, json);
  } else if (span_is(key, "strings")) {
    read_strings(run, json);
  } else if (is_list && NAME_ANY(span_is, key, "agents", "kernel_symbols")) {
    EACH_ELEMENT_OF (json) (span_is(key, "agents") ? read_agent : read_symbol)(run, json);
  } else {
    return false;
  }
  run->tables_seen++;
  return true;
}

// The tables come first, unless some tool has sorted the members.
static void read_process(struct database_reading *reading, struct json *json, int64_t number) {
  struct tool_run run = {reading, {number, UNKNOWN}};
  struct json_value early = {0};
  for (struct span key; json_next_member(json, &key);) {
    bool has_records = span_is(key, "buffer_records");
    if (span_is(key, "callback_records") || (has_records && run.tables_seen >= TABLE_COUNT_NEEDED))
      read_records(&run, json);
    else if (has_records)
      early = json_value(json);
    else if (!read_table(&run, json, key))
      json_value(json);
  }
  AUTO(json_close) struct json records = json_object_of(early);
  if (early.type == JSON_OBJECT) read_records(&run, &records);
  if (early.type == JSON_OBJECT && records.failed_at) json_fail(json, records.failed_at);
  struct pair_map *maps[] = {&run.agent_rows, &run.kernels, &run.operations, &run.markers};
  for (size_t i = 0; i < COUNT_OF(maps); i++) pair_map_free(maps[i]);
  ARRAY_FREE(run.agents);
}

static void read_processes(struct database_reading *reading, struct json *json) {
  struct span key;
  int64_t number = 0;
  if (!json_enter(json, '{') || !json_next_member(json, &key) || !span_is(key, TOP_KEY) ||
      json_peek(json) != '[')
    json_fail(json, json->at);
  EACH_ELEMENT_OF (json) {
    if (!json_enter(json, '{')) json_fail(json, json->at);
    read_process(reading, json, number++);
  }
}

static bool read_json(struct input *input, const struct read_options *options, struct trace *trace,
                      struct error *error) {
  struct stream *stream;
  if (!input_open(input, 0, options->progress, &stream, error)) return false;
  AUTO_BUFFER text = {0};
  bool ok = stream_read_all(stream, &text, error);
  input_close(stream, trace);
  if (!ok) return false;
  AUTO(json_close) struct json json = json_open(&text);
  AUTO(reading_free_maps) struct database_reading reading = {.trace = trace, .needs = options->needs};
  read_processes(&reading, &json);
  NOTE(&trace->notes, cut_short, json.failed_at && json_ran_out(&json),
       "it is cut short; the records before that point were read");
  NOTE(&trace->notes, file_damaged, json.failed_at && !json_ran_out(&json),
       "its JSON is damaged at byte %td; the records before that point were read",
       json.failed_at ? json.failed_at - text.items : 0);
  NOTE(&trace->notes, no_events, !json.failed_at && !trace->slices.count,
       "it holds no kernels, copies, calls or ranges: give rocprofv3 --sys-trace or --kernel-trace");
  return true;
}

const struct reader rocprof_json_reader = {
    .name = "rocprof-json",
    .description = "rocprofv3's own JSON",
    .recognises = recognises,
    .is_derived = rocprof_has_better_output,
    .read = read_json,
};
