// The sums of the slices in a range of time. Samples are summed by their stacks, elsewhere.
//
// A slice adds its length to its own name's self time, and takes from its parent's what no earlier child
// took. Both are intervals, so they can be clipped and added in any order. A chunk of slices that lies wholly
// inside a range is therefore summed once and for all.
#include "base/sort.h"
#include "model/self_time.h"
#include "write/html/timeline/contents.h"
#include "write/html/timeline/index.h"
#include "write/html/values.h"

enum { CHUNK_SIZE = 1 << 14, PREFETCH_DISTANCE = 16 };

// Totals by name.
struct adder {
  total_list totals;
  struct keys names;
  struct {
    string_id name;
    uint32_t place_plus_one;
  } recent[256];
};

static inline void add(struct adder *adder, struct total more) {
  __typeof__(*adder->recent) *recent = &adder->recent[more.name % COUNT_OF(adder->recent)];
  if (!recent->place_plus_one || recent->name != more.name) {
    recent->name = more.name;
    recent->place_plus_one = keys_add(&adder->names, more.name, 0) + 1;
    if (recent->place_plus_one > adder->totals.count) ARRAY_PUSH(adder->totals, (struct total){more.name});
  }
  struct total *total = &adder->totals.items[recent->place_plus_one - 1];
  total->count += more.count;
  total->total = saturating_add(total->total, more.total);
  total->self = saturating_add(total->self, more.self);
}

static total_list adder_finish(struct adder *adder) {
  keys_free(&adder->names);
  return adder->totals;
}

static inline int64_t overlap(int64_t start, int64_t end, struct extent range) {
  return MAX(MIN(end, range.end) - MAX(start, range.start), 0);
}

static inline bool counts(const struct slice *slice) {
  return slice_is_shown(slice) && slice->class != CLASS_BOOKKEEPING;
}

// Returns the extent of the chunk's slices.
static struct extent add_slices(struct adder *adder, const struct trace *trace, const struct chunk *chunk,
                                struct extent range) {
  const struct slice *slices = trace->slices.items;
  struct extent extent = {0};
  for (size_t at = chunk->first; at < chunk->end; at++) {
    if (at + PREFETCH_DISTANCE < chunk->end)
      __builtin_prefetch(&slices[trace->order.items[at + PREFETCH_DISTANCE]]);
    const struct slice *slice = &slices[trace->order.items[at]];
    extent_cover(&extent, slice->start, slice_end(slice));
    int64_t inside = overlap(slice->start, slice_end(slice), range);
    if (slice->duration ? !inside : slice->start < range.start || slice->start > range.end) continue;
    if (counts(slice)) add(adder, (struct total){slice->name, 1, inside, inside});
    if (slice->parent != NONE && counts(&slices[slice->parent]))
      add(adder, (struct total){slices[slice->parent].name,
                                .self = -overlap(self_time_taken_from(trace, at), slice_end(slice), range)});
  }
  return extent;
}

static void sum_chunk(void *context, size_t number) {
  struct shown_track *track = context;
  struct chunk *chunk = &track->chunks.items[number];
  struct adder adder = {0};
  chunk->extent = add_slices(&adder, track->input->trace, chunk, (struct extent){-TIME_LIMIT, TIME_LIMIT});
  chunk->totals = adder_finish(&adder);
}

static void make_chunks(struct shown_track *track) {
  for (size_t at = track->track->first, end = at + track->track->count; at < end; at += CHUNK_SIZE)
    ARRAY_PUSH(track->chunks, (struct chunk){(uint32_t)at, (uint32_t)MIN(at + CHUNK_SIZE, end)});
  threads_for_each(track->chunks.count > 1 ? threads_available() : 1, track->chunks.count, sum_chunk, track);
}

static total_list sum_track(struct shown_track *track, struct extent range) {
  struct adder adder = {0};
  if (!track->chunks.count) make_chunks(track);
  ARRAY_EACH (chunk, track->chunks) {
    if (chunk->extent.start >= range.start && chunk->extent.end <= range.end) {
      ARRAY_EACH (total, chunk->totals) add(&adder, *total);
    } else if (chunk->extent.start <= range.end && chunk->extent.end >= range.start) {
      add_slices(&adder, track->input->trace, chunk, range);
    }
  }
  return adder_finish(&adder);
}

// Each total's name is a place in `keys`, which are a text of `names` and a side.
static void put_totals(const total_list *totals, const struct keys *keys, const struct strings *names,
                       buffer *json) {
  AUTO_FREE sort_array order = {0};
  for (uint32_t i = 0; i < totals->count; i++)
    if (totals->items[i].count)
      ARRAY_PUSH(order, (struct sort_item){~totals->items[i].self, ~(uint32_t)totals->items[i].count, i});
  sort_items(order.items, order.count);
  buffer_add_text(json, "{\"approximate\":false,\"rows\":[");
  ARRAY_EACH (item, order) {
    const struct total *total = &totals->items[item->row];
    struct key key = keys->list.items[total->name];
    json_put_open(json, NULL, '{');
    json_put_key(json, "name");
    page_put_slice_name(json, strings_span(names, (string_id)key.a), SIZE_MAX);
    json_put_text_member(json, "side", span_of(side_name((enum side)key.b)));
    json_put_int_member(json, "count", total->count);
    json_put_int_member(json, "total", total->total);
    json_put_int_member(json, "self", total->self);
    buffer_add_char(json, '}');
  }
  buffer_add_text(json, "]}");
}

// States and predictions repeat the time of other tracks, so they count only when nothing of a lower rank is
// chosen.
enum rank_in_sum { RANK_SLICES, RANK_STATES, RANK_PREDICTED, RANK_NEVER };

static enum rank_in_sum rank_of(const struct shown_track *track, const struct keys *chosen) {
  if (track->sampled || track->track->shows_stacks ||
      (chosen->list.count && keys_find(chosen, origin_of(track), 0) == NONE))
    return RANK_NEVER;
  if (track->input->is_predicted) return track->track->shows_states ? RANK_NEVER : RANK_PREDICTED;
  return track->track->shows_states ? RANK_STATES : RANK_SLICES;
}

void timeline_index_sum(struct timeline_index *index, int64_t from, int64_t until, const u32_array *origins,
                        buffer *json) {
  AUTO(keys_free) struct keys chosen = {0}, keys = {0};
  ARRAY_EACH (origin, *origins) keys_add(&chosen, *origin, 0);
  enum rank_in_sum lowest = RANK_PREDICTED;
  ARRAY_EACH (track, index->tracks) lowest = MIN(lowest, rank_of(track, &chosen));
  struct adder all = {0};
  AUTO(strings_free) struct strings names = {0};
  ARRAY_EACH (track, index->tracks) {
    if (rank_of(track, &chosen) != lowest) continue;
    const struct trace *trace = track->input->trace;
    AUTO_FREE total_list totals = sum_track(track, (struct extent){time_clamp(from), time_clamp(until)});
    ARRAY_EACH (total, totals) {
      total->name = keys_add(&keys, strings_add(&names, trace_span(trace, total->name)),
                             trace->groups.items[track->track->group].side);
      add(&all, *total);
    }
  }
  AUTO_FREE total_list totals = adder_finish(&all);
  put_totals(&totals, &keys, &names, json);
}
