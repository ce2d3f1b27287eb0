// The machine trace: when each phase of each round ended, on the AICPU's threads and on the cores.
#include <inttypes.h>

#include "probe/pypto_decode.h"

static const char *const thread_phases[PYPTO_THREAD_PHASES] = {
    "BEGIN",
    "ALLOC_THREAD_ID",
    "INIT",
    "CORE_HAND_SHAKE",
    "DEV_TASK_BUILD",
    "DEV_TASK_RCV",
    "DEV_TASK_SEND_FIRST_LEAF_TASK",
    "DEV_TASK_SCHED_EXEC",
    "DEV_TASK_SYNC_CORE_STOP",
    "DEV_TASK_RSP",
    "WAIT_ALL_DEV_TASK_FINISH",
    "WAIT_CORE_EXIT",
    "EXIT",
};

static const char *const core_phases[PYPTO_CORE_PHASES] = {
    "BEGIN",
    "INIT",
    "DEV_TASK_RCV_MODEL",
    "DEV_TASK_WAIT_RCV_FIRST_LEAF_TASK",
    "DEV_TASK_ALL_LEAF_TASK_EXEC",
    "DEV_TASK_WAIT_SYNC_STOP_NOTIFY",
    "WAIT_ALL_DEV_TASK_LEAF_TASK_EXEC_FINISH",
    "WAIT_EXIT_NOTIFY",
};

struct lane {
  struct pypto_decoder *decoder;
  struct bytes *json;
  uint32_t first, end; // rounds
  uint32_t buffer;
};

static bool read_bytes(const struct lane *lane, size_t offset, size_t size, void *to) {
  return pypto_read(lane->decoder, lane->buffer, offset, size, to);
}

// A 64-bit count, and that many items after it.
static bool read_counted(const struct lane *lane, size_t offset, size_t item_size, size_t limit,
                         uint64_t *count, void *items) {
  return read_bytes(lane, offset, sizeof *count, count) &&
         pypto_check_count(lane->decoder, lane->buffer, "stamps", *count, limit) &&
         read_bytes(lane, offset + sizeof *count, *count * item_size, items);
}

static const char *early_name(const char *phase) {
  static const char *const names[][2] = {
      {"DEV_TASK_SEND_FIRST_LEAF_TASK", "DEV_TASK_SEND_FIRST_CALLOP_TASK"},
      {"DEV_TASK_WAIT_RCV_FIRST_LEAF_TASK", "DEV_TASK_WAIT_RCV_FIRST_CALLOP_TASK"},
      {"DEV_TASK_ALL_LEAF_TASK_EXEC", "DEV_TASK_ALL_CALLOP_TASK_EXEC"},
      {"WAIT_ALL_DEV_TASK_LEAF_TASK_EXEC_FINISH", "WAIT_ALL_DEV_TASK_CALLOP_EXEC_FINISH"}};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strcmp(phase, names[i][0]) == 0) return names[i][1];
  return phase;
}

static void print_stamp(const struct lane *lane, const char *phase, size_t round, uint64_t stitch,
                        uint64_t time) {
  if (!time) return;
  if (lane->decoder->layout->is_early) phase = early_name(phase);
  pypto_next_item(lane->json);
  pypto_print(lane->json, "{\"end\":%" PRIu64 ",\"name\":\"%s_%zu", time, phase, round);
  if (stitch != PYPTO_NO_STITCH) pypto_print(lane->json, "(%" PRIu64 ")", stitch);
  pypto_print(lane->json, "\"}");
}

static bool read_repeats(const struct lane *lane, size_t round, size_t series, uint64_t *count,
                         uint64_t *stamps) {
  const struct pypto_layout *layout = lane->decoder->layout;
  size_t start = round * layout->thread_round_size,
         repeats = start + sizeof *stamps * layout->threads * PYPTO_THREAD_PHASES;
  if (!layout->is_early)
    return read_counted(lane, repeats + series * PYPTO_REPEAT_SIZE, sizeof *stamps, PYPTO_SLOTS, count,
                        stamps);
  return read_bytes(lane, start + PYPTO_EARLY_THREAD_COUNTS + series, 1, count) &&
         pypto_check_count(lane->decoder, lane->buffer, "stamps", *count, PYPTO_EARLY_THREAD_SLOTS) &&
         read_bytes(lane, repeats + series * PYPTO_EARLY_THREAD_SLOTS * sizeof *stamps,
                    *count * sizeof *stamps, stamps);
}

static bool decode_repeats(const struct lane *lane, size_t thread, size_t round, size_t phase) {
  uint64_t count = 0, stamps[PYPTO_SLOTS] = {0};
  if (!read_repeats(lane, round, thread * PYPTO_REPEATED_PHASES + phase - PYPTO_FIRST_REPEATED, &count,
                    stamps))
    return false;
  for (size_t slot = 0; slot < count; slot++)
    print_stamp(lane, thread_phases[phase], round, phase == PYPTO_UNNUMBERED_PHASE ? PYPTO_NO_STITCH : slot,
                stamps[slot]);
  return true;
}

static bool decode_thread_round(const struct lane *lane, size_t thread, size_t round) {
  uint64_t stamps[PYPTO_THREAD_PHASES];
  if (!read_bytes(lane, round * lane->decoder->layout->thread_round_size + thread * sizeof stamps,
                  sizeof stamps, stamps))
    return false;
  for (size_t phase = 0; phase < PYPTO_THREAD_PHASES; phase++) {
    bool repeats = phase >= PYPTO_FIRST_REPEATED && phase < PYPTO_FIRST_REPEATED + PYPTO_REPEATED_PHASES;
    if (!repeats) print_stamp(lane, thread_phases[phase], round, PYPTO_NO_STITCH, stamps[phase]);
    if (repeats && !decode_repeats(lane, thread, round, phase)) return false;
  }
  return true;
}

static bool decode_thread(const struct lane *lane, uint32_t thread) {
  const struct pypto_shape *shape = &lane->decoder->shape;
  const char *role = thread <= shape->schedulers ? "-SCHED" : "";
  pypto_next_item(lane->json);
  pypto_print(lane->json, "{\"blockIdx\":%u,\"coreType\":\"AICPU%s\",\"freq\":%u,\"tasks\":[", thread,
              thread ? role : "-CTRL", shape->ticks_per_microsecond);
  for (size_t round = lane->first; round < lane->end; round++)
    if (!decode_thread_round(lane, thread, round)) return false;
  pypto_print(lane->json, "]}");
  return true;
}

static bool decode_slots(const struct lane *lane, size_t round, size_t phase, size_t count) {
  const struct pypto_layout *layout = lane->decoder->layout;
  uint64_t stamps[PYPTO_SLOTS] = {0};
  uint32_t stitches[PYPTO_SLOTS] = {0};
  size_t first = (round * PYPTO_CORE_PHASES + phase) * layout->slots;
  if (!pypto_check_count(lane->decoder, lane->buffer, "stamps", count, layout->slots) ||
      !read_bytes(lane, layout->stamps + first * sizeof *stamps, count * sizeof *stamps, stamps) ||
      !read_bytes(lane, layout->stitches + first * sizeof *stitches, count * sizeof *stitches, stitches))
    return false;
  for (size_t slot = 0; slot < count && stamps[slot]; slot++)
    print_stamp(lane, core_phases[phase], round, stitches[slot], stamps[slot]);
  return true;
}

static bool decode_arrays(const struct lane *lane) {
  uint32_t counts[PYPTO_ROUND_LIMIT][PYPTO_CORE_PHASES] = {0};
  if (!read_bytes(lane, lane->decoder->layout->counts + lane->first * sizeof *counts,
                  (lane->end - lane->first) * sizeof *counts, counts))
    return false;
  for (size_t phase = 0; phase < PYPTO_CORE_PHASES; phase++)
    for (size_t round = lane->first; round < lane->end; round++)
      if (!decode_slots(lane, round, phase, counts[round - lane->first][phase])) return false;
  return true;
}

static bool decode_lists(const struct lane *lane) {
  struct pypto_entry entries[PYPTO_ENTRY_LIMIT] = {0};
  for (size_t round = lane->first; round < lane->end; round++) {
    uint64_t count = 0;
    size_t offset = lane->decoder->layout->lists + round * PYPTO_LIST_SIZE;
    if (!read_counted(lane, offset, sizeof *entries, PYPTO_ENTRY_LIMIT, &count, entries)) return false;
    for (const struct pypto_entry *entry = entries; entry < entries + count; entry++)
      if (entry->phase < PYPTO_CORE_PHASES)
        print_stamp(lane, core_phases[entry->phase], round, entry->stitch, entry->time);
      else
        lane->decoder->losses[PYPTO_BAD_PHASES] += entry->time != 0;
  }
  return true;
}

static bool decode_core(const struct lane *lane) {
  const struct pypto_decoder *decoder = lane->decoder;
  pypto_next_item(lane->json);
  pypto_print(lane->json, "{\"blockIdx\":%u,\"coreType\":\"SCHED%d-%s\",\"freq\":%u,\"tasks\":[",
              lane->buffer + 1, decoder->headers[lane->buffer].scheduler,
              pypto_core_type(decoder, lane->buffer), decoder->shape.ticks_per_microsecond);
  bool ok = decoder->layout->lists ? decode_lists(lane) : decode_arrays(lane);
  pypto_print(lane->json, "]}");
  return ok;
}

bool pypto_decode_rounds(struct pypto_decoder *decoder, uint32_t first, struct bytes *json) {
  uint32_t end = pypto_round_count(decoder);
  struct lane lane = {decoder, json, MIN(first, end), end, PYPTO_THREAD_BUFFER};
  if (end == PYPTO_ROUND_LIMIT)
    decoder->losses[PYPTO_LOST_ROUNDS] = (uint32_t)decoder->headers[0].round_count;
  pypto_print(json, "[");
  for (uint32_t thread = 0; thread < decoder->shape.threads; thread++)
    if (!decode_thread(&lane, thread)) return false;
  for (lane.buffer = 0; lane.buffer < pypto_cores_in_use(&decoder->shape); lane.buffer++)
    if (!decode_core(&lane)) return false;
  return pypto_finish(decoder, json);
}
