// A run's allocations. A release gives neither its block's size nor, reliably, its agent, so it is matched
// with the block here.
#include "read/names/vendors.h"
#include "read/rocpd/run.h"

// A queue holds one or two blocks of scratch memory. This bounds the search in a file that says otherwise.
enum { SCRATCH_SEARCH_LIMIT = 4096 };

struct operation {
  struct allocation allocation;
  int64_t queue; // 0 when not known
  string_id level;
  bool is_scratch;
};

typedef ARRAY(struct operation) operation_list;

static inline bool before(struct operation a, struct operation b, const void *unused UNUSED) {
  return a.allocation.time < b.allocation.time;
}

#define SORT_ITEM struct operation
#include "base/merge_sort.h"

static string_id pool_name(struct rocpd_run *run, int64_t process, int64_t agent, struct span level) {
  struct strings *strings = &run->reading->trace->strings;
  const char *kind = span_is(level, "VIRTUAL") ? " virtual" : span_is(level, "SCRATCH") ? " scratch" : "";
  string_id pool = strings_format(strings, "%s%s", strings_text(strings, rocpd_agent(run, agent).name), kind);
  return run->shares_file ? strings_format(strings, "%s (process %u)", strings_text(strings, pool),
                                           (unsigned)rocpd_process(run, process).pid)
                          : pool;
}

static void list_operations(struct rocpd_run *run, operation_list *operations) {
  enum { START, END, PROCESS, AGENT, TYPE, LEVEL, ADDRESS, SIZE, QUEUE };
  for (struct rows rows =
           rocpd_rows(run, "memory_allocate", "start end pid agent_id type level address size queue_id", "");
       rows_next(&rows);) {
    struct slice when;
    if (!rocpd_times(run, &rows, rows_int(&rows, START), rows_int(&rows, END), &when)) continue;
    extent_cover(&run->reading->trace->extent, when.start, when.start);
    if (!(run->reading->needs & NEED_ALLOCATIONS)) continue;
    struct span level = rows_text(&rows, LEVEL);
    bool release = NAME_ANY(span_is, rows_text(&rows, TYPE), "FREE", "RECLAIM");
    int64_t bytes = MAX(rows_int(&rows, SIZE), 0), address = rows_int(&rows, ADDRESS);
    struct allocation allocation = {when.start,
                                    release ? -bytes : bytes,
                                    UNKNOWN,
                                    address == UNKNOWN ? 0 : (uint64_t)address,
                                    pool_name(run, rows_int(&rows, PROCESS), rows_int(&rows, AGENT), level),
                                    .release = release,
                                    .stack = NONE};
    ARRAY_PUSH(*operations, (struct operation){allocation, MAX(rows_int(&rows, QUEUE), 0),
                                               reading_text(run->reading, level), span_is(level, "SCRATCH")});
  }
}

// The latest block of the release's queue. Without queues, the latest of its agent, or else of all.
static struct operation *find_scratch_block(const operation_list *live, const struct operation *release) {
  struct operation *latest = NULL;
  for (size_t back = 1; back <= MIN(live->count, SCRATCH_SEARCH_LIMIT); back++) {
    struct operation *block = &live->items[live->count - back];
    bool by_queue = release->queue && block->queue;
    if (by_queue ? block->queue == release->queue : block->allocation.pool == release->allocation.pool)
      return block;
    if (!by_queue && !latest) latest = block;
  }
  return latest;
}

// Scratch memory has no address. False for a release with no block.
static bool match_by_queue(operation_list *live, struct operation *operation) {
  if (!operation->allocation.release) {
    ARRAY_PUSH(*live, *operation);
    return true;
  }
  struct operation *block = find_scratch_block(live, operation);
  if (!block) return false;
  operation->allocation.pool = block->allocation.pool;
  operation->allocation.bytes = -block->allocation.bytes;
  live->count--;
  memmove(block, block + 1, (size_t)(live->items + live->count - block) * sizeof *block);
  return true;
}

static bool match_by_address(struct pair_map *pools, struct operation *operation) {
  struct allocation *allocation = &operation->allocation;
  if (allocation->release)
    allocation->pool = pair_map_get(pools, operation->level, (int64_t)allocation->address, 0);
  else
    pair_map_set(pools, operation->level, (int64_t)allocation->address, allocation->pool);
  return allocation->pool != 0;
}

void rocpd_read_allocations(struct rocpd_run *run) {
  struct trace *trace = run->reading->trace;
  AUTO_FREE operation_list operations = {0}, live_scratch = {0};
  AUTO(pair_map_free) struct pair_map pools = {0};
  int64_t unpaired = 0;
  list_operations(run, &operations);
  merge_sort(operations.items, operations.count, NULL);
  ARRAY_EACH (operation, operations) {
    bool by_queue = operation->is_scratch && !operation->allocation.address;
    if (by_queue ? match_by_queue(&live_scratch, operation) : match_by_address(&pools, operation))
      ARRAY_PUSH(trace->allocations, operation->allocation);
    else
      unpaired++;
  }
  NOTE(&trace->notes, release_unpaired, unpaired,
       "releases of blocks that it does not show being allocated were left out");
}
