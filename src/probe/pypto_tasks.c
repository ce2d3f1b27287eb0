// The task file, from each core's records and sync stamps.
#include <inttypes.h>
#include <stdlib.h>

#include "probe/pypto_decode.h"

struct sync {
  uint64_t time;
  int32_t kind, index;
};

// One core's copy. Only the pages in use are ever touched.
struct core {
  uint32_t buffer;
  size_t count;
  struct pypto_record records[PYPTO_TASK_LIMIT];
  uint64_t stamps[PYPTO_SYNC_KINDS][PYPTO_SYNC_LIMIT];
  struct sync syncs[PYPTO_SYNC_KINDS * INT16_MAX]; // of one task
};

static bool read_records(struct pypto_decoder *decoder, struct core *core) {
  size_t count = (size_t)decoder->headers[core->buffer].task_count;
  size_t size = decoder->layout->is_early ? PYPTO_EARLY_RECORD_SIZE : sizeof *core->records;
  if (!pypto_read(decoder, core->buffer, decoder->layout->tasks, count * size, core->records)) return false;
  for (size_t i = count; decoder->layout->is_early && i-- > 0;) {
    struct pypto_record record = {0};
    memcpy(&record, (char *)core->records + i * size, size);
    core->records[i] = record;
  }
  core->count = 0;
  for (size_t i = 0; i < count; i++)
    if (core->records[i].end) core->records[core->count++] = core->records[i];
  decoder->losses[PYPTO_LOST_TASKS] += count == PYPTO_TASK_LIMIT;
  decoder->losses[PYPTO_UNFINISHED] += (uint32_t)(count - core->count);
  return true;
}

// Tasks' stamps follow one another, so one copy brings them all.
static bool read_stamps(struct pypto_decoder *decoder, struct core *core, int kind) {
  uint64_t area = decoder->layout->sync_area[kind], low = PYPTO_SYNC_LIMIT, high = 0, total = 0;
  for (const struct pypto_record *record = core->records; record < core->records + core->count; record++) {
    uint64_t count = (uint64_t)record->sync_count[kind], offset = record->sync_offset[kind];
    if (!count) continue;
    if (!pypto_check_count(decoder, core->buffer, "sync events in a task", count, INT16_MAX)) return false;
    uint64_t first = (offset - area) / sizeof(uint64_t);
    if (offset < area || offset % sizeof(uint64_t) || first + count > PYPTO_SYNC_LIMIT)
      return PYPTO_FAIL(decoder, PYPTO_DAMAGED,
                        "buffer %u puts the sync events of task %d at offset %" PRIu64
                        ", which does not fit their area; check the layout",
                        core->buffer, record->id, offset);
    low = MIN(low, first);
    high = MAX(high, first + count);
    total += count;
  }
  return !total || (pypto_check_count(decoder, core->buffer, "sync events", total, PYPTO_SYNC_LIMIT) &&
                    pypto_read(decoder, core->buffer, area + low * sizeof(uint64_t),
                               (high - low) * sizeof(uint64_t), &core->stamps[kind][low]));
}

static int compare_syncs(const void *left, const void *right) {
  const struct sync *a = left, *b = right;
  if (a->time != b->time) return a->time < b->time ? -1 : 1;
  return a->kind != b->kind ? a->kind - b->kind : a->index - b->index;
}

static size_t gather_syncs(const struct pypto_layout *layout, struct core *core,
                           const struct pypto_record *record) {
  size_t count = 0;
  for (int kind = 0; kind < PYPTO_SYNC_KINDS; kind++) {
    uint64_t first = (record->sync_offset[kind] - layout->sync_area[kind]) / sizeof(uint64_t);
    for (int i = 0; i < record->sync_count[kind]; i++) {
      uint64_t time = core->stamps[kind][first + (uint64_t)i];
      if (time) core->syncs[count++] = (struct sync){time, kind, i};
    }
  }
  qsort(core->syncs, count, sizeof *core->syncs, compare_syncs);
  return count;
}

static void print_task(struct bytes *json, bool is_early, const struct pypto_record *record,
                       const struct sync *syncs, size_t count) {
  pypto_next_item(json);
  pypto_print(json, "{\"execEnd\":%" PRId64 ",\"execStart\":%" PRId64 ",\"%s\":%d,\"seqNo\":%d,", record->end,
              record->start, is_early ? "subGraphId" : "leafIndex", record->leaf, record->stitch);
  for (size_t i = 0; i < count; i++)
    pypto_print(json, "%s{\"idx\":%d,\"time\":%" PRIu64 ",\"type\":\"CV_SYNC_%s\"}",
                i ? "," : "\"syncEvents\":[", syncs[i].index, syncs[i].time,
                syncs[i].kind == PYPTO_SET ? "SET" : "WAIT");
  pypto_print(json, "%s\"taskId\":%d}", count ? "]," : "", record->id);
}

static bool decode_core(struct pypto_decoder *decoder, struct core *core, struct bytes *json) {
  if (!read_records(decoder, core) || !read_stamps(decoder, core, PYPTO_SET) ||
      !read_stamps(decoder, core, PYPTO_WAIT))
    return false;
  if (!core->count) return true;
  pypto_next_item(json);
  pypto_print(json, "{\"blockIdx\":%u,\"coreType\":\"%s\",\"tasks\":[", core->buffer,
              pypto_core_type(decoder, core->buffer));
  for (size_t i = 0; i < core->count; i++)
    print_task(json, decoder->layout->is_early, &core->records[i], core->syncs,
               gather_syncs(decoder->layout, core, &core->records[i]));
  pypto_print(json, "]}");
  return true;
}

bool pypto_decode_tasks(struct pypto_decoder *decoder, struct bytes *json) {
  struct core *core = calloc(1, sizeof *core);
  if (!core) return PYPTO_FAIL(decoder, PYPTO_NO_MEMORY, "out of memory");
  bool ok = true;
  pypto_print(json, "[");
  for (; ok && core->buffer <= pypto_aicpu_buffer(&decoder->shape); core->buffer++)
    ok = !pypto_is_in_use(&decoder->shape, core->buffer) || decode_core(decoder, core, json);
  free(core);
  return ok && pypto_finish(decoder, json);
}
