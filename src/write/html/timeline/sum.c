// The sums of a range of time.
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
    if (slice_is_shown(slice)) add(adder, (struct total){slice->name, 1, inside, inside});
    if (slice->parent != NONE && slice_is_shown(&slices[slice->parent]))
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

static void add_samples(struct adder *adder, const struct row *row, struct extent range) {
  for (size_t at = row_first_from(row, range.start), end = row_first_from(row, range.end + 1); at < end;
       at++) {
    struct mark mark = row->marks.items[at];
    int64_t time = sample_time(row->trace, &row->trace->samples.items[mark.id]);
    add(adder, (struct total){mark.name, 1, time, time});
  }
}

static total_list sum_track(struct shown_track *track, struct extent range) {
  struct adder adder = {0};
  if (track->sampled)
    add_samples(&adder, track->rows.items, range);
  else if (!track->chunks.count)
    make_chunks(track);
  ARRAY_EACH (chunk, track->chunks) {
    if (chunk->extent.start >= range.start && chunk->extent.end <= range.end) {
      ARRAY_EACH (total, chunk->totals) add(&adder, *total);
    } else if (chunk->extent.start <= range.end && chunk->extent.end >= range.start) {
      add_slices(&adder, track->input->trace, chunk, range);
    }
  }
  return adder_finish(&adder);
}

static void put_totals(const total_list *totals, const struct strings *names, buffer *json) {
  AUTO_FREE sort_array order = {0};
  for (uint32_t i = 0; i < totals->count; i++)
    if (totals->items[i].count)
      ARRAY_PUSH(order, (struct sort_item){~totals->items[i].self, ~(uint32_t)totals->items[i].count, i});
  sort_items(order.items, order.count);
  buffer_add_text(json, "{\"approximate\":false,\"rows\":[");
  ARRAY_EACH (item, order) {
    const struct total *total = &totals->items[item->row];
    json_put_open(json, NULL, '{');
    json_put_key(json, "name");
    page_put_slice_name(json, strings_span(names, total->name), SIZE_MAX);
    json_put_int_member(json, "count", total->count);
    json_put_int_member(json, "total", total->total);
    json_put_int_member(json, "self", total->self);
    buffer_add_char(json, '}');
  }
  buffer_add_text(json, "]}");
}

void timeline_index_sum(struct timeline_index *index, int64_t from, int64_t until, const u32_array *tracks,
                        buffer *json) {
  AUTO_FREE bool *chosen = NEW(bool, index->tracks.count);
  ARRAY_EACH (id, *tracks)
    if (*id < index->tracks.count) chosen[*id] = true;
  bool has_others = false;
  for (size_t id = 0; id < index->tracks.count; id++) {
    chosen[id] |= !tracks->count;
    has_others |= chosen[id] && !index->tracks.items[id].track->shows_states;
  }
  struct adder all = {0};
  AUTO(strings_free) struct strings names = {0};
  for (size_t id = 0; id < index->tracks.count; id++) {
    struct shown_track *track = &index->tracks.items[id];
    // States repeat the time of samples and slices, so they count only when they are all that is chosen.
    if (!chosen[id] || (track->track->shows_states && has_others)) continue;
    AUTO_FREE total_list totals = sum_track(track, (struct extent){time_clamp(from), time_clamp(until)});
    ARRAY_EACH (total, totals) {
      total->name = strings_add(&names, trace_span(track->input->trace, total->name));
      add(&all, *total);
    }
  }
  AUTO_FREE total_list totals = adder_finish(&all);
  put_totals(&totals, &names, json);
}
