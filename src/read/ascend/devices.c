// The tasks of each stream, and the collectives. Every task is a slice, but only kernels and copies are work.
#include "base/numbers.h"
#include "base/units.h"
#include "read/ascend/capture.h"
#include "read/names/ascend.h"
#include "read/names/collectives.h"
#include "read/names/costs/signature.h"
#include "read/ranks.h"

// A task that looks like a kernel, and has no operator.
struct stray {
  int64_t connection, duration;
};

struct device_reading {
  struct ascend_capture *capture;
  struct pair_map models, data_types;
  struct pair_map kernels;     // by globalTaskId, and then NAME or SHAPES
  struct pair_map copies;      // by globalTaskId: a place in `sizes`
  struct pair_map collectives; // by connectionId: the device of its tasks
  struct keys launches;        // the connectionIds of kernels
  i64_array sizes;
  ARRAY(struct stray) strays;
};

enum { NAME, SHAPES, NO_DEVICE = NONE - 1 };

static uint32_t device_for(struct device_reading *devices, int64_t number) {
  struct database_reading *reading = devices->capture->reading;
  uint32_t group = pair_map_get(&reading->devices, 0, number, NONE);
  if (group != NONE) return group;
  struct strings *strings = &reading->trace->strings;
  group = reading_device(reading, (struct process){0, UNKNOWN}, number,
                         number == UNKNOWN ? strings_add_text(strings, "NPU")
                                           : strings_format(strings, "NPU %lld", (long long)number));
  reading->trace->groups.items[group].model = pair_map_get(&devices->models, number, 0, 0);
  return group;
}

static void read_descriptions(struct device_reading *devices) {
  struct ascend_capture *capture = devices->capture;
  struct database *database = &capture->reading->database;
  struct rows rows;
  for (rows = database_rows(database, "NPU_INFO", "id name"); rows_next(&rows);)
    pair_map_set(&devices->models, rows_int(&rows, 0), 0,
                 reading_text(capture->reading, rows_text(&rows, 1)));
  for (rows = database_rows(database, "ENUM_HCCL_DATA_TYPE", "id name"); rows_next(&rows);)
    pair_map_set(&devices->data_types, rows_int(&rows, 0), 0, dtype_named(rows_text(&rows, 1)));
  for (rows = database_rows(database, "COMPUTE_TASK_INFO", "globalTaskId name inputShapes");
       rows_next(&rows);) {
    pair_map_set(&devices->kernels, rows_int(&rows, 0), NAME, ascend_text(capture, &rows, 1));
    if (capture->reading->needs & NEED_ARGUMENTS)
      pair_map_set(&devices->kernels, rows_int(&rows, 0), SHAPES, ascend_text(capture, &rows, 2));
  }
  for (rows = database_rows(database, "MEMCPY_INFO", "globalTaskId size"); rows_next(&rows);) {
    pair_map_set(&devices->copies, rows_int(&rows, 0), 0, (uint32_t)devices->sizes.count);
    ARRAY_PUSH(devices->sizes, rows_int(&rows, 1));
  }
  for (rows = database_rows(database, "COMMUNICATION_OP", "connectionId"); rows_next(&rows);)
    if (rows_int(&rows, 0) >= 0) pair_map_set(&devices->collectives, rows_int(&rows, 0), 0, NO_DEVICE);
  // The greatest 32-bit number stands for none.
  for (rows = database_rows(database, "COMMUNICATION_TASK_INFO", "dstRank"); rows_next(&rows);)
    if (rows_int(&rows, 0) < INT32_MAX)
      capture->trace->rank.least_size = MAX(capture->trace->rank.least_size, rows_int(&rows, 0) + 1);
}

static uint32_t add_launched(struct ascend_capture *capture, struct slice slice, const char *category,
                             int64_t connection) {
  uint32_t id = reading_add_slice(capture->reading, slice, category);
  if (!class_is_work(slice.class)) return id;
  ascend_add_link(capture, CALL_SPACE, connection, id, false);
  ascend_add_link(capture, OPERATOR_SPACE, connection, id, false);
  return id;
}

static enum slice_class class_of_task(struct device_reading *devices, const struct slice *slice,
                                      struct span type, bool is_kernel, int64_t connection) {
  struct span name = trace_span(devices->capture->trace, slice->name);
  bool is_stray, is_part = pair_map_get(&devices->collectives, connection, 0, NONE) != NONE;
  enum slice_class class = ascend_class_of_task(name, is_kernel ? SPAN("") : type, &is_stray);
  if (is_part || class == CLASS_COMMUNICATION) return class == CLASS_SYNC ? CLASS_SYNC : CLASS_OTHER;
  if (is_kernel) keys_add(&devices->launches, (uint64_t)connection, 0);
  if (is_stray && !is_kernel) ARRAY_PUSH(devices->strays, (struct stray){connection, slice->duration});
  return is_stray && is_kernel ? CLASS_COMPUTE : class;
}

static void read_tasks(struct device_reading *devices) {
  enum { START, END, DEVICE, STREAM, CONNECTION, TASK, TYPE, ARGUMENTS };
  struct ascend_capture *capture = devices->capture;
  struct trace *trace = capture->trace;
  struct rows rows =
      reading_rows(capture->reading, "TASK",
                   "startNs endNs deviceId streamId connectionId globalTaskId taskType", "taskId contextId");
  while (rows_next(&rows)) {
    int64_t connection = rows_int(&rows, CONNECTION), task = rows_int(&rows, TASK);
    string_id type = ascend_text(capture, &rows, TYPE),
              kernel = pair_map_get(&devices->kernels, task, NAME, NONE);
    struct slice slice = {.name = kernel != NONE && kernel ? kernel : type};
    if (!reading_times(capture->reading, &rows, rows_int(&rows, START), rows_int(&rows, END), &slice))
      continue;
    uint32_t device = device_for(devices, rows_int(&rows, DEVICE)),
             copy = pair_map_get(&devices->copies, task, 0, NONE);
    slice.track = reading_stream(capture->reading, device, "stream", rows_int(&rows, STREAM));
    slice.class =
        (uint8_t)class_of_task(devices, &slice, trace_span(trace, type), kernel != NONE, connection);
    if (pair_map_get(&devices->collectives, connection, 0, NONE) == NO_DEVICE)
      pair_map_set(&devices->collectives, connection, 0, device);
    reading_add_columns(capture->reading, &rows, ARGUMENTS);
    ascend_add_argument(capture, "inputShapes", pair_map_get(&devices->kernels, task, SHAPES, 0));
    struct facts facts = no_facts(add_launched(capture, slice, trace_text(trace, type), connection));
    if (copy != NONE) facts.bytes = devices->sizes.items[copy];
    if (facts.bytes >= 0 && capture->reading->needs & NEED_WORK) trace_add_facts(trace, facts);
  }
}

// An outer task around a mixed kernel's parts has their launch, and repeats their time.
static void note_strays(const struct device_reading *devices) {
  int64_t count = 0, time = 0;
  ARRAY_EACH (stray, devices->strays) {
    if (stray->connection >= 0 && keys_find(&devices->launches, (uint64_t)stray->connection, 0) != NONE)
      continue;
    count++;
    time = saturating_add(time, stray->duration);
  }
  NOTE(&devices->capture->trace->notes, task_without_operator, count,
       "tasks that belong to no operator took %s, and are not work, as in the vendor's own tables",
       format_duration(time).text);
}

static void describe_collective(struct trace *trace, uint32_t id, string_id group, int64_t count,
                                enum dtype type) {
  struct span name = trace_span(trace, trace->slices.items[id].name), peers = peers_in_name(name);
  const struct collective_kind *kind = collective_kind_of(name);
  struct facts facts = no_facts(id);
  facts.peers = peers.size ? strings_add(&trace->strings, peers) : group;
  facts.dtype = (uint8_t)type;
  if (count >= 0 && type) facts.bytes = saturating_round((double)count * dtype_size(type));
  if (!kind || kind->size != SIZE_OF_OUTPUT) facts.message_bytes = facts.bytes;
  trace_add_facts(trace, facts);
}

static uint32_t device_of_collective(struct device_reading *devices, int64_t stated, int64_t connection) {
  const struct pair_map *known = &devices->capture->reading->devices;
  uint32_t of_tasks = pair_map_get(&devices->collectives, connection, 0, NO_DEVICE);
  if (stated == UNKNOWN && of_tasks != NO_DEVICE) return of_tasks;
  return stated == UNKNOWN && known->values.count == 1 ? known->values.items[0] : device_for(devices, stated);
}

// Each group of ranks gets a track, since the collectives of two can overlap.
static void read_collectives(struct device_reading *devices) {
  enum { START, END, OP_NAME, CONNECTION, GROUP, DEVICE, TYPE, COUNT };
  struct ascend_capture *capture = devices->capture;
  struct trace *trace = capture->trace;
  struct rows rows = database_rows(&capture->reading->database, "COMMUNICATION_OP",
                                   "startNs endNs opName connectionId groupName deviceId dataType count");
  while (rows_next(&rows)) {
    struct slice slice = {.name = ascend_text(capture, &rows, OP_NAME), .class = CLASS_COMMUNICATION};
    if (!reading_times(capture->reading, &rows, rows_int(&rows, START), rows_int(&rows, END), &slice))
      continue;
    string_id group = ascend_text(capture, &rows, GROUP);
    AUTO_FREE char *title =
        memory_format("Communication%s%s", group ? " of group " : "", trace_text(trace, group));
    uint32_t device = device_of_collective(devices, rows_int(&rows, DEVICE), rows_int(&rows, CONNECTION));
    slice.track = reading_stream(capture->reading, device, title, UNKNOWN);
    if (capture->reading->needs & NEED_ARGUMENTS) reading_add_columns(capture->reading, &rows, COUNT);
    uint32_t id = add_launched(capture, slice, "HCCL", rows_int(&rows, CONNECTION));
    if (capture->reading->needs & NEED_WORK)
      describe_collective(trace, id, group, rows_int(&rows, COUNT),
                          pair_map_get(&devices->data_types, rows_int(&rows, TYPE), 0, 0));
  }
}

void ascend_read_devices(struct ascend_capture *capture) {
  struct device_reading devices = {capture};
  read_descriptions(&devices);
  read_tasks(&devices);
  read_collectives(&devices);
  note_strays(&devices);
  struct pair_map *maps[] = {&devices.models, &devices.data_types, &devices.kernels, &devices.copies,
                             &devices.collectives};
  for (size_t i = 0; i < COUNT_OF(maps); i++) pair_map_free(maps[i]);
  keys_free(&devices.launches);
  ARRAY_FREE(devices.sizes);
  ARRAY_FREE(devices.strays);
}
