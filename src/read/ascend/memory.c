// The blocks of PyTorch's allocator (PTA), of the graph engine's (GE), and of any other.
#include "read/ascend/capture.h"

static string_id pool_of(struct ascend_capture *capture, int64_t device, const char *allocator) {
  return strings_format(&capture->trace->strings, "npu:%lld%s%s", (long long)MAX(device, 0),
                        *allocator ? " " : "", allocator);
}

static int64_t size_in(const struct rows *rows, int column) {
  int64_t size = ascend_number(rows, column);
  return size == UNKNOWN ? 0 : llabs(size);
}

static void add(struct ascend_capture *capture, struct allocation allocation) {
  if (allocation.time <= 0 || allocation.time >= TIME_LIMIT) return;
  extent_cover(&capture->trace->extent, allocation.time, allocation.time);
  allocation.stack = NONE;
  allocation.reserved = MAX(allocation.reserved, 0);
  if (capture->reading->needs & NEED_ALLOCATIONS) ARRAY_PUSH(capture->trace->allocations, allocation);
}

// A row has a block's allocation and its release, and no address, so its number stands for one.
static bool read_blocks(struct ascend_capture *capture) {
  enum { NAME, SIZE, DEVICE, STREAM, TIME, TOTAL, RESERVED, RELEASE = 3 };
  struct rows rows = database_rows(
      &capture->reading->database, "OP_MEMORY",
      "name size deviceId streamPtr allocationTime allocationTotalAllocated allocationTotalReserved "
      "releaseTime releaseTotalAllocated releaseTotalReserved");
  uint64_t count = 0;
  while (rows_next(&rows)) {
    int64_t size = size_in(&rows, SIZE);
    struct allocation block = {
        .address = ++count,
        .site = ascend_text(capture, &rows, NAME),
        .pool = pool_of(capture, rows_int(&rows, DEVICE), rows_int(&rows, STREAM) == UNKNOWN ? "GE" : "")};
    for (int half = 0; half <= RELEASE; half += RELEASE) {
      block.time = ascend_number(&rows, TIME + half);
      block.total = ascend_number(&rows, TOTAL + half);
      block.reserved = ascend_number(&rows, RESERVED + half);
      block.release = half;
      block.bytes = half ? -size : size;
      add(capture, block);
    }
  }
  return count;
}

// msprof's own table, which has only the graph engine's blocks.
static void read_operations(struct ascend_capture *capture) {
  enum { TIME, NAME, ADDRESS, TYPE, SIZE, TOTAL, RESERVED, DEVICE };
  struct rows rows =
      database_rows(&capture->reading->database, "NPU_OP_MEM",
                    "timestampNs operatorName addr type size totalAllocate totalReserve deviceId");
  while (rows_next(&rows)) {
    bool release = span_is(trace_span(capture->trace, ascend_text(capture, &rows, TYPE)), "release");
    int64_t size = size_in(&rows, SIZE);
    add(capture, (struct allocation){rows_int(&rows, TIME), release ? -size : size, rows_int(&rows, TOTAL),
                                     (uint64_t)MAX(rows_int(&rows, ADDRESS), 0),
                                     pool_of(capture, rows_int(&rows, DEVICE), "GE"),
                                     ascend_text(capture, &rows, NAME), release,
                                     .reserved = rows_int(&rows, RESERVED)});
  }
}

// MEMORY_RECORD repeats the totals that the blocks carry.
void ascend_read_memory(struct ascend_capture *capture) {
  if (read_blocks(capture))
    database_ignore(&capture->reading->database, "MEMORY_RECORD");
  else
    read_operations(capture);
}
