// What GPUs did: kernels, copies, memsets, whole graphs, and allocations.
#include <inttypes.h>

#include "read/nsys/export.h"

#define DEVICE_ROW_COLUMNS "start end globalPid deviceId streamId correlationId "
enum { START, END, PROCESS, DEVICE, STREAM, CORRELATION, OWN };

static uint32_t gpu_number(const struct nsys *nsys, struct process process, int64_t device) {
  return pair_map_get(&nsys->gpus, process.pid, device, (uint32_t)device);
}

static uint32_t device_of(struct nsys *nsys, struct process process, int64_t device) {
  struct database_reading *reading = nsys->reading;
  uint32_t group = pair_map_get(&reading->devices, process.key, device, NONE);
  if (group != NONE) return group;
  uint32_t gpu = gpu_number(nsys, process, device);
  group =
      reading_device(reading, process, device, strings_format(&reading->trace->strings, "GPU %" PRIu32, gpu));
  reading->trace->groups.items[group].model = pair_map_get(&nsys->models, gpu, 0, 0);
  return group;
}

static void add_work(struct nsys *nsys, const struct rows *rows, struct slice slice, const char *category,
                     int first_argument, int64_t bytes) {
  struct database_reading *reading = nsys->reading;
  if (!nsys_times(nsys, rows, &slice)) return;
  struct process process = nsys_process(nsys, rows_int(rows, PROCESS));
  slice.track = reading_stream(reading, device_of(nsys, process, rows_int(rows, DEVICE)), "stream",
                               rows_int(rows, STREAM));
  reading_add_columns(reading, rows, first_argument);
  uint64_t launch =
      slice.flags & SLICE_SPONTANEOUS ? 0 : reading_launch_key(process.key, rows_int(rows, CORRELATION));
  reading_add_work(reading, slice, category, launch, bytes);
}

static void read_kernels(struct nsys *nsys) {
  struct rows rows = reading_rows(
      nsys->reading, "CUPTI_ACTIVITY_KIND_KERNEL", DEVICE_ROW_COLUMNS "demangledName shortName",
      "correlationId gridX gridY gridZ blockX blockY blockZ registersPerThread staticSharedMemory "
      "dynamicSharedMemory localMemoryPerThread graphId graphNodeId");
  while (rows_next(&rows)) {
    struct slice slice = {.name = nsys_string(nsys, rows_int(&rows, OWN)), .class = CLASS_COMPUTE};
    if (!slice.name) slice.name = nsys_string(nsys, rows_int(&rows, OWN + 1));
    add_work(nsys, &rows, slice, "kernel", OWN + 2, UNKNOWN);
  }
}

static const char *memory_kind(int64_t kind) {
  static const char *const kinds[] = {"Pageable", "Pinned",        "Device",        "Array",
                                      "Managed",  "Device Static", "Managed Static"};
  return (uint64_t)kind < COUNT_OF(kinds) ? kinds[kind] : "Unknown";
}

// Unified memory's pages are moved by the driver, as when a kernel or the host touches them.
static bool is_page_migration(uint64_t direction, int64_t cause) {
  enum { UNIFIED_TO_DEVICE = 11, UNIFIED_BETWEEN_DEVICES = 13 };
  return (direction >= UNIFIED_TO_DEVICE && direction <= UNIFIED_BETWEEN_DEVICES) || cause > 0;
}

// Copies and memsets are named as PyTorch's profiler names them, so that the two can be compared.
static void read_copies(struct nsys *nsys) {
  static const char *const directions[] = {"Unknown", "HtoD",         "DtoH",         "HtoA",        "AtoH",
                                           "AtoA",    "AtoD",         "DtoA",         "DtoD",        "HtoH",
                                           "PtoP",    "Unified HtoD", "Unified DtoH", "Unified DtoD"};
  struct strings *strings = &nsys->reading->trace->strings;
  struct rows rows = reading_rows(nsys->reading, "CUPTI_ACTIVITY_KIND_MEMCPY",
                                  DEVICE_ROW_COLUMNS "copyKind srcKind dstKind migrationCause bytes",
                                  "correlationId srcDeviceId dstDeviceId graphNodeId");
  while (rows_next(&rows)) {
    uint64_t direction = (uint64_t)rows_int(&rows, OWN);
    string_id name = strings_format(
        strings, "Memcpy %s (%s -> %s)", directions[direction < COUNT_OF(directions) ? direction : 0],
        memory_kind(rows_int(&rows, OWN + 1)), memory_kind(rows_int(&rows, OWN + 2)));
    struct slice slice = {.name = name, .class = CLASS_MEMORY};
    if (is_page_migration(direction, rows_int(&rows, OWN + 3))) slice.flags = SLICE_SPONTANEOUS;
    add_work(nsys, &rows, slice, "memcpy", OWN + 4, rows_int(&rows, OWN + 4));
  }
  rows = reading_rows(nsys->reading, "CUPTI_ACTIVITY_KIND_MEMSET", DEVICE_ROW_COLUMNS "memKind bytes",
                      "correlationId value graphNodeId");
  while (rows_next(&rows)) {
    string_id name = strings_format(strings, "Memset (%s)", memory_kind(rows_int(&rows, OWN)));
    add_work(nsys, &rows, (struct slice){.name = name, .class = CLASS_MEMORY}, "memset", OWN + 1,
             rows_int(&rows, OWN + 1));
  }
}

static void read_graphs(struct nsys *nsys) {
  struct trace *trace = nsys->reading->trace;
  struct rows rows = reading_rows(nsys->reading, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
                                  DEVICE_ROW_COLUMNS "graphId", "correlationId graphExecId");
  while (rows_next(&rows)) {
    string_id name = strings_format(&trace->strings, "CUDA graph %" PRId64, MAX(rows_int(&rows, OWN), 0));
    add_work(nsys, &rows, (struct slice){.name = name, .class = CLASS_COMPUTE}, "graph", OWN, UNKNOWN);
  }
  NOTE(&trace->notes, nsys_graphs_whole, (int64_t)rows.count,
       "each run of a CUDA graph counts as one kernel; to see inside, record with --cuda-graph-trace=node");
}

static void read_allocations(struct nsys *nsys) {
  enum { TIME, OWNER, GPU, ADDRESS, BYTES, KIND, OPERATION };
  enum { PAGEABLE, PINNED, DEALLOCATION = 1 };
  struct database_reading *reading = nsys->reading;
  struct trace *trace = reading->trace;
  struct rows rows = database_rows(&reading->database, "CUDA_GPU_MEMORY_USAGE_EVENTS",
                                   "start globalPid deviceId address bytes memKind memoryOperationType");
  while (rows_next(&rows)) {
    struct slice when;
    int64_t time = nsys_session_moment(&nsys->session, rows_int(&rows, TIME));
    if (!reading_times(reading, &rows, time, time, &when)) continue;
    extent_cover(&trace->extent, when.start, when.start);
    if (!(reading->needs & NEED_ALLOCATIONS)) continue;
    struct process process = nsys_process(nsys, rows_int(&rows, OWNER));
    int64_t kind = rows_int(&rows, KIND), bytes = MAX(rows_int(&rows, BYTES), 0);
    int64_t address = rows_int(&rows, ADDRESS);
    bool release = rows_int(&rows, OPERATION) == DEALLOCATION;
    AUTO_FREE char *place =
        kind == PAGEABLE || kind == PINNED
            ? memory_copy_text("host")
            : memory_format("GPU %" PRIu32, gpu_number(nsys, process, rows_int(&rows, GPU)));
    // Addresses are a process's own.
    string_id pool = reading->hosts.values.count > 1
                         ? strings_format(&trace->strings, "%s (process %" PRId64 ")", place, process.pid)
                         : strings_add_text(&trace->strings, place);
    ARRAY_PUSH(trace->allocations, (struct allocation){when.start, release ? -bytes : bytes, UNKNOWN,
                                                       address == UNKNOWN ? 0 : (uint64_t)address, pool,
                                                       .release = release, .stack = NONE});
  }
}

void nsys_read_devices(struct nsys *nsys) {
  read_kernels(nsys);
  read_copies(nsys);
  read_graphs(nsys);
  read_allocations(nsys);
}
