// From a device's history and its state at the dump to allocations.
//
// A history seldom begins with the program. A block was live before it if its address first appears in a
// release, or if it is live at the dump and its address never appears. Reserved bytes are worked out
// backwards from the dump.
#include <inttypes.h>

#include "base/numbers.h"
#include "base/units.h"
#include "read/snapshot/snapshot.h"

#define PINNED_HOST (-1)

struct pool {
  string_id name;
  u32_array history;  // items; the snapshot's
  u32_array segments; // places of pieces
  int64_t live, reserved, live_at_dump;
  int64_t time;
};

struct replay {
  const struct snapshot *snapshot;
  struct trace *trace;
  struct origins origins;
  struct keys devices;
  ARRAY(struct pool) pools;
  enum word release;
  uint64_t items; // in all lists, with those that are shared as often as they appear
};

static struct pool *pool_of(struct replay *replay, int64_t device) {
  size_t id = keys_add(&replay->devices, (uint64_t)device, 0);
  struct strings *strings = &replay->trace->strings;
  if (id == replay->pools.count)
    ARRAY_PUSH(replay->pools,
               (struct pool){device == PINNED_HOST ? strings_add_text(strings, "pinned host")
                                                   : strings_format(strings, "device:%" PRId64, device),
                             .time = replay->snapshot->extent.start});
  return &replay->pools.items[id];
}

static const struct entry *entry_of(const struct snapshot *snapshot, uint32_t item) {
  static const struct entry nothing = {.time = UNKNOWN};
  return item_kind(item) == ITEM_ENTRY ? &snapshot->entries.items[item_place(item)] : &nothing;
}

static void add_segments(struct replay *replay, enum word key) {
  const struct snapshot *snapshot = replay->snapshot;
  u32_array segments = snapshot_list(snapshot, snapshot->root[key]);
  ARRAY_EACH (item, segments) {
    const struct piece *segment = snapshot_piece(snapshot, *item, WORD_blocks);
    if (!segment) continue;
    struct pool *pool = pool_of(replay, key == WORD_host_segments ? PINNED_HOST : MAX(segment->device, 0));
    ARRAY_PUSH(pool->segments, item_place(*item));
    pool->reserved = saturating_add(pool->reserved, segment->size);
    replay->items += snapshot_list(snapshot, segment->list).count;
  }
}

static void add_history(struct replay *replay, int64_t device, uint32_t list) {
  u32_array history = snapshot_list(replay->snapshot, list);
  if (history.count) pool_of(replay, device)->history = history;
  replay->items += history.count;
}

static void find_pools(struct replay *replay) {
  const struct snapshot *snapshot = replay->snapshot;
  u32_array histories = snapshot_list(snapshot, snapshot->root[WORD_device_traces]);
  for (size_t i = 0; i < histories.count; i++) add_history(replay, (int64_t)i, histories.items[i]);
  add_history(replay, PINNED_HOST, snapshot->root[WORD_host_traces]);
  add_segments(replay, WORD_segments);
  add_segments(replay, WORD_host_segments);
}

static int64_t reserved_change(const struct entry *entry) {
  if (entry->action == WORD_segment_alloc || entry->action == WORD_segment_map) return entry->size;
  return entry->action == WORD_segment_free || entry->action == WORD_segment_unmap ? -entry->size : 0;
}

static void add_row(struct replay *replay, struct pool *pool, struct allocation row, uint32_t frames) {
  row.time = pool->time;
  row.pool = pool->name;
  row.stack = NONE;
  row.total = pool->live = saturating_add(pool->live, row.bytes);
  row.reserved = MAX(pool->reserved, 0);
  row.untimed = !replay->snapshot->extent.known;
  if (!row.release) origins_apply(&replay->origins, frames, &row);
  ARRAY_PUSH(replay->trace->allocations, row);
}

static void carry(struct replay *replay, struct pool *pool, uint64_t address, int64_t size, uint32_t frames) {
  add_row(replay, pool, (struct allocation){.bytes = size, .address = address, .carried = true}, frames);
}

// Older releases give a block no address, but a segment's blocks lie end to end.
static void carry_untouched(struct replay *replay, struct pool *pool, const struct piece *segment,
                            const struct keys *touched) {
  u32_array blocks = snapshot_list(replay->snapshot, segment->list);
  uint64_t next = (uint64_t)segment->address;
  ARRAY_EACH (item, blocks) {
    const struct piece *block = snapshot_piece(replay->snapshot, *item, WORD_state);
    if (!block) continue;
    uint64_t address = block->address == UNKNOWN ? next : (uint64_t)block->address;
    next = address + (uint64_t)block->size;
    if (block->value == WORD_inactive) continue;
    pool->live_at_dump = saturating_add(pool->live_at_dump, block->requested);
    if (keys_find(touched, address, 0) == NONE) carry(replay, pool, address, block->requested, block->list);
  }
}

static void carry_earlier_blocks(struct replay *replay, struct pool *pool) {
  ARRAY_EACH (item, pool->history)
    pool->reserved = saturating_subtract(pool->reserved, reserved_change(entry_of(replay->snapshot, *item)));
  AUTO(keys_free) struct keys touched = {0};
  ARRAY_EACH (item, pool->history) {
    const struct entry *entry = entry_of(replay->snapshot, *item);
    size_t known = touched.list.count;
    if (entry->action != WORD_alloc && entry->action != replay->release) continue;
    if (keys_add(&touched, entry->address, 0) == known && entry->action == replay->release)
      carry(replay, pool, entry->address, entry->size, 0);
  }
  ARRAY_EACH (place, pool->segments)
    carry_untouched(replay, pool, &replay->snapshot->pieces.items[*place], &touched);
  // A row with no bytes keeps what an idle pool has reserved.
  if (!pool->live && !pool->history.count) carry(replay, pool, 0, 0, 0);
}

static void play(struct replay *replay, struct pool *pool, const struct entry *entry) {
  pool->time = MAX(pool->time, entry->time);
  pool->reserved = saturating_add(pool->reserved, reserved_change(entry));
  bool release = entry->action == replay->release;
  if (release || entry->action == WORD_alloc)
    add_row(replay, pool,
            (struct allocation){
                .bytes = release ? -entry->size : entry->size, .address = entry->address, .release = release},
            entry->frames);
  if (entry->action == WORD_oom)
    add_row(
        replay, pool,
        (struct allocation){.refused = MAX(entry->size, 1), .device_free = MAX((int64_t)entry->address, 0)},
        entry->frames);
}

static void note_start(const struct pool *pool, struct trace *trace) {
  const char *name = trace_text(trace, pool->name);
  NOTE(&trace->notes, history_begins_late, pool->history.count && pool->live,
       "%s already held %s when its history began, so an earlier peak cannot be known", name,
       format_bytes(pool->live).text);
  NOTE(&trace->notes, history_missing, !pool->history.count && pool->live,
       "%s has no history, so its peak is only what it held at the dump; call _record_memory_history() first",
       name);
}

static void play_pools(struct replay *replay) {
  ARRAY_EACH (pool, replay->pools) {
    carry_earlier_blocks(replay, pool);
    note_start(pool, replay->trace);
  }
  ARRAY_EACH (pool, replay->pools) {
    ARRAY_EACH (item, pool->history) play(replay, pool, entry_of(replay->snapshot, *item));
    NOTE(&replay->trace->notes, history_disagrees, pool->live != pool->live_at_dump,
         "the history of %s ends at %s, but the dump has %s live; entries are missing, so figures may be off",
         trace_text(replay->trace, pool->name), format_bytes(pool->live).text,
         format_bytes(pool->live_at_dump).text);
  }
}

bool snapshot_replay(const struct snapshot *snapshot, struct trace *trace, struct error *error) {
  struct replay replay = {snapshot,
                          trace,
                          {snapshot, trace},
                          .release = snapshot->has_completions ? WORD_free_completed : WORD_free_requested};
  find_pools(&replay);
  bool ok = replay.items <= snapshot->size;
  if (ok) play_pools(&replay);
  ARRAY_EACH (pool, replay.pools) ARRAY_FREE(pool->segments);
  ARRAY_FREE(replay.pools);
  keys_free(&replay.devices);
  origins_free(&replay.origins);
  if (ok) return true;
  error_set(error, "its lists are shared so often that they hold more entries than it has bytes");
  return FAIL_FIX(error, "give the file as torch.cuda.memory._dump_snapshot wrote it");
}
