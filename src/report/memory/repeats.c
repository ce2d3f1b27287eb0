#include "report/memory/repeats.h"

// From one step's start to the next one's. The last step's end counts only if steps fill the loop, since a
// part of a turn can end at another level than it began.
static u32_array bounds_of_steps(const struct trace *trace, const u32_array *rows) {
  AUTO_FREE i64_array times = {0};
  int64_t end = UNKNOWN;
  bool tile = true;
  ARRAY_EACH (step, trace->steps) {
    if (step->hidden || step->start < trace->extent.start || step->start < end) continue;
    tile &= !times.count || step->start - end <= step->duration / 100;
    ARRAY_PUSH(times, step->start);
    end = step->start + step->duration;
  }
  if (times.count && tile && end <= trace->extent.end) ARRAY_PUSH(times, end);
  u32_array bounds = {0};
  uint32_t place = 0;
  for (size_t i = 0; times.count > FEWEST_REPEATS && i < times.count; i++) {
    while (place < rows->count && (trace->allocations.items[rows->items[place]].time < times.items[i] ||
                                   trace->allocations.items[rows->items[place]].carried))
      place++;
    ARRAY_PUSH(bounds, place);
  }
  return bounds;
}

// A turn of the loop runs from an allocation of one size and place, its marker, to the next such. Two turns
// are alike if they allocate from the same places equally often, which a sum of hashes shows. Positions here
// count allocations alone.
struct marker {
  uint32_t count, last, length; // the length of the turn before `last`
  uint64_t signature;           // of that turn
  uint32_t covered;             // by turns that are like a neighbour
  bool is_steady;               // that turn is among them
};

struct pattern {
  u32_array places, markers; // by position
  u64_array sums;            // of the hashes before each position
  ARRAY(struct marker) list;
};

static void end_turn(struct marker *marker, const u64_array *sums, uint32_t position) {
  uint64_t signature = sums->items[position] - sums->items[marker->last];
  bool is_alike = marker->count > 1 && signature == marker->signature;
  marker->length = position - marker->last;
  if (is_alike) marker->covered += marker->is_steady ? marker->length : 2 * marker->length;
  marker->is_steady = is_alike;
  marker->signature = signature;
}

static void scan(struct pattern *pattern, const struct trace *trace, const u32_array *rows) {
  AUTO(keys_free) struct keys keys = {0};
  ARRAY_PUSH(pattern->sums, 0);
  for (uint32_t place = 0; place < rows->count; place++) {
    const struct allocation *row = &trace->allocations.items[rows->items[place]];
    if (!allocation_is_made(row)) continue;
    uint64_t origin = (uint64_t)row->site << 32 | (uint32_t)(row->stack + 1);
    uint32_t id = keys_add(&keys, origin, (uint64_t)row->bytes), position = (uint32_t)pattern->places.count;
    ARRAY_EXTEND(pattern->list, keys.list.count, 0);
    struct marker *marker = &pattern->list.items[id];
    if (marker->count) end_turn(marker, &pattern->sums, position);
    marker->count++;
    marker->last = position;
    ARRAY_PUSH(pattern->places, place);
    ARRAY_PUSH(pattern->markers, id);
    uint64_t sum = ARRAY_LAST(pattern->sums) + hash_pair(origin, origin ? 0 : (uint64_t)row->bytes);
    ARRAY_PUSH(pattern->sums, sum);
  }
}

// The commonest marker whose like turns hold most allocations, as the layers of one pass do not. No marker
// ends the last turn, so it is taken to be as long as the one before.
static uint32_t choose_marker(struct pattern *pattern) {
  uint32_t best = NONE, most = FEWEST_REPEATS - 1;
  for (uint32_t id = 0; id < pattern->list.count; id++) {
    struct marker *marker = &pattern->list.items[id];
    marker->is_steady &= marker->length <= pattern->places.count - marker->last;
    if (marker->length <= pattern->places.count - marker->last)
      end_turn(marker, &pattern->sums, marker->last + marker->length);
    uint32_t turns = marker->count - !marker->is_steady;
    if (turns <= most || marker->covered <= pattern->places.count / 2) continue;
    best = id;
    most = turns;
  }
  return best;
}

// A turn ends with its last allocation, since the releases after the very last may be those of the program's
// end.
static u32_array bounds_of_pattern(const struct trace *trace, const u32_array *rows) {
  struct pattern pattern = {0};
  scan(&pattern, trace, rows);
  uint32_t id = choose_marker(&pattern), *places = pattern.places.items;
  u32_array bounds = {0};
  for (uint32_t position = 0; id != NONE && position < pattern.places.count; position++)
    if (pattern.markers.items[position] == id)
      ARRAY_PUSH(bounds, position ? places[position - 1] + 1 : *places);
  if (id != NONE && pattern.list.items[id].is_steady)
    ARRAY_PUSH(bounds, places[pattern.list.items[id].last + pattern.list.items[id].length - 1] + 1);
  ARRAY_FREE(pattern.places);
  ARRAY_FREE(pattern.markers);
  ARRAY_FREE(pattern.sums);
  ARRAY_FREE(pattern.list);
  return bounds;
}

struct repeats find_repeats(const struct trace *trace, const u32_array *rows) {
  struct repeats repeats = {bounds_of_steps(trace, rows), true};
  return repeats.bounds.count ? repeats : (struct repeats){bounds_of_pattern(trace, rows)};
}
