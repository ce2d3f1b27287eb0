#include "write/html/timeline/rows.h"

#include "base/search.h"
#include "model/lanes.h"

enum { PREFETCH_DISTANCE = 16 };

static inline void block_absorb(struct block *block, struct block next) {
  block->last_start = next.last_start;
  block->flags |= next.flags;
  if (next.longest <= block->longest) return;
  block->longest = next.longest;
  block->longest_at = next.longest_at;
}

static inline struct block block_of_mark(const struct row *row, size_t at) {
  return (struct block){row_start(row, at), row_duration(row, at), (uint32_t)at};
}

// Adds the blocks that the last mark completed, while their slices are still in the cache.
static void complete_blocks(struct row *row) {
  size_t count = row->marks.count;
  for (unsigned level = 0; level < LEVEL_LIMIT && count % FAN_OUT == 0; level++, count /= FAN_OUT) {
    struct block block = {.longest = -1};
    for (size_t at = count - FAN_OUT; at < count; at++)
      block_absorb(&block, level ? row->levels[level - 1].items[at] : block_of_mark(row, at));
    ARRAY_PUSH(row->levels[level], block);
  }
}

static inline void add_mark(struct row *row, uint32_t id, string_id name) {
  ARRAY_PUSH(row->marks, (struct mark){id, name});
  if (row->marks.count % FAN_OUT == 0) complete_blocks(row);
}

row_list rows_of_slices(const struct trace *trace, const struct track *track, uint32_t *lanes) {
  struct lane_layout layout = {0};
  AUTO_FREE ARRAY(row_list) by_lane = {0};
  const uint32_t *order = trace->order.items;
  for (size_t at = track->first, end = at + track->count; at < end; at++) {
    if (at + PREFETCH_DISTANCE < end) __builtin_prefetch(&trace->slices.items[order[at + PREFETCH_DISTANCE]]);
    struct lane_place place = lanes_add(&layout, trace, order[at], lanes);
    if (place.lane == NONE) continue;
    ARRAY_EXTEND(by_lane, (size_t)place.lane + 1, 0);
    row_list *rows = &by_lane.items[place.lane];
    if (place.depth == rows->count) ARRAY_PUSH(*rows, (struct row){trace, .nested = place.depth > 0});
    add_mark(&rows->items[place.depth], order[at], trace->slices.items[order[at]].name);
  }
  lanes_free(&layout);
  row_list all = {0};
  ARRAY_EACH (rows, by_lane) {
    ARRAY_APPEND(all, rows->items, rows->count);
    ARRAY_FREE(*rows);
  }
  return all;
}

string_id sample_name(const struct trace *trace, const struct sample *sample) {
  string_id function = sample->stack == NONE ? 0 : stacks_top(&trace->stacks, sample->stack)->function;
  return function ? function : trace->events.items[sample->event].name;
}

void row_add_sample(struct row *row, uint32_t sample) {
  add_mark(row, sample, sample_name(row->trace, &row->trace->samples.items[sample]));
}

static inline uint8_t flags_of(bool on_path, bool matches) {
  return (on_path ? FLAG_PATH : 0) | (matches ? FLAG_MATCH : 0);
}

static inline uint8_t mark_flags(const struct row *row, size_t at, const struct matcher *matcher) {
  return flags_of(row->on_path && bit_is_set(row->on_path, at), mark_matches(row, at, matcher));
}

void row_set_flags(struct row *row, const struct matcher *matcher) {
  _Static_assert(FAN_OUT == CHAR_BIT, "a byte of on_path stands for a block");
  const struct matcher own_matcher = *matcher; // copies, which stores to flags cannot change
  const struct row own_row = *row;
  const bool searches = matcher->pattern->text.count;
  uint32_t matches = 0;
  for (size_t first = 0, count = row->marks.count; first < count; first += FAN_OUT) {
    uint32_t before = matches;
    for (size_t at = first, end = MIN(first + FAN_OUT, count); searches && at < end; at++)
      matches += mark_matches(&own_row, at, &own_matcher);
    if (first + FAN_OUT <= count)
      row->levels[0].items[first / FAN_OUT].flags =
          flags_of(row->on_path && row->on_path[first / FAN_OUT], matches > before);
  }
  row->matches = matches;
  for (unsigned level = 1; level < LEVEL_LIMIT; level++)
    for (size_t at = 0; at < row->levels[level].count; at++) {
      uint8_t flags = 0;
      for (size_t i = 0; i < FAN_OUT; i++) flags |= row->levels[level - 1].items[at * FAN_OUT + i].flags;
      row->levels[level].items[at].flags = flags;
    }
}

uint32_t row_first_from(const struct row *row, int64_t time) {
  return (uint32_t)COUNT_LEADING(i, row->marks.count, row_start(row, i) < time);
}

// The largest block that begins at `at` and belongs to the run, or else the mark there. Returns its size.
static inline size_t next_piece(const struct row *row, size_t at, int64_t width, int64_t last_start,
                                const struct matcher *matcher, struct block *piece) {
  size_t size = 1;
  for (unsigned level = 0; level < LEVEL_LIMIT && !(at & (size * FAN_OUT - 1)); level++, size *= FAN_OUT) {
    size_t place = at >> (FAN_OUT_BITS * (level + 1));
    if (place >= row->levels[level].count) break;
    const struct block *block = &row->levels[level].items[place];
    if (block->last_start > last_start || block->longest >= width) break;
    *piece = *block;
  }
  if (size > 1) return size;
  *piece = block_of_mark(row, at);
  piece->flags = mark_flags(row, at, matcher);
  return piece->last_start <= last_start && piece->longest < width;
}

struct run row_run(const struct row *row, uint32_t first, int64_t width, int64_t until,
                   const struct matcher *matcher) {
  struct block all = block_of_mark(row, first), piece;
  all.flags = mark_flags(row, first, matcher);
  int64_t start = all.last_start;
  size_t at = first + 1;
  if (all.longest < width) {
    int64_t last_start = MIN(cell_end(start, width) - 1, until);
    for (size_t size;
         at < row->marks.count && (size = next_piece(row, at, width, last_start, matcher, &piece));
         at += size)
      block_absorb(&all, piece);
  }
  return (struct run){
      first,    (uint32_t)at - first, all.longest_at, start, all.last_start + row_duration(row, at - 1),
      all.flags};
}

void row_free(struct row *row) {
  ARRAY_FREE(row->marks);
  for (unsigned level = 0; level < LEVEL_LIMIT; level++) ARRAY_FREE(row->levels[level]);
}
