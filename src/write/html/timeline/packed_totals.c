// A merged run goes by one name, so sums would credit that name with its neighbours' time. These totals, by
// track, name and period, keep them right but for the periods that a range cuts.
#include "write/html/timeline/packed.h"
#include "write/html/values.h"

enum { MOST_PERIODS = 256, TOTAL_LIMIT = 30000, NAME_BYTES_LIMIT = 1 << 20 };

struct period_total {
  uint32_t track;
  struct extent extent;
  struct total sum;
};

struct period_table {
  int64_t period;
  struct keys keys;
  ARRAY(struct period_total) totals;
  struct strings names;
  size_t name_bytes;
};

static struct period_total *total_for(struct period_table *table, const struct row *row, uint32_t track,
                                      uint32_t at) {
  string_id name = row->marks.items[at].name;
  uint64_t period = (uint64_t)(row_start(row, at) / table->period), key = (uint64_t)track << 32 | name;
  uint32_t place = keys_find(&table->keys, key, period);
  if (place != NONE) return &table->totals.items[place];
  struct span text = trace_span(row->trace, name);
  string_id known = strings_find(&table->names, text);
  if (table->totals.count >= TOTAL_LIMIT || (!known && table->name_bytes + text.size > NAME_BYTES_LIMIT)) {
    text = SPAN("(other merged slices)");
    key |= NONE;
  } else if (!known) {
    table->name_bytes += text.size;
  }
  place = keys_add(&table->keys, key, period);
  if (place == table->totals.count)
    ARRAY_PUSH(table->totals, (struct period_total){track, .sum.name = strings_add(&table->names, text)});
  return &table->totals.items[place];
}

static void add_run(struct period_table *table, const struct shown_track *track, uint32_t track_id,
                    const struct row *row, struct run run) {
  for (uint32_t at = run.first; at < run.first + run.count; at++) {
    uint32_t id = row->marks.items[at].id;
    if (row->trace->slices.items[id].class == CLASS_BOOKKEEPING) continue;
    struct period_total *total = total_for(table, row, track_id, at);
    extent_cover(&total->extent, row_start(row, at), row_start(row, at) + row_duration(row, at));
    total->sum.count++;
    total->sum.total = saturating_add(total->sum.total, row_duration(row, at));
    total->sum.self = saturating_add(total->sum.self, track->input->self[id]);
  }
}

// Unless it is the last try, gives up when there are too many totals.
static bool add_tracks(struct period_table *table, const struct timeline_index *index, int64_t width,
                       bool last) {
  for (uint32_t id = 0; id < index->tracks.count; id++) {
    const struct shown_track *track = &index->tracks.items[id];
    if (track->sampled || track->track->shows_stacks) continue;
    ARRAY_EACH (row, track->rows)
      for (uint32_t at = 0; at < row->marks.count;) {
        struct run run = row_run(row, at, width, INT64_MAX, &track->input->matcher);
        if (run.count > 1) add_run(table, track, id, row, run);
        if (!last && table->totals.count >= TOTAL_LIMIT) return false;
        at += run.count;
      }
  }
  return true;
}

static void put_totals(const struct period_table *table, buffer *json) {
  AUTO_BUFFER text = {0};
  buffer_add_text(&text, "{\"names\":[");
  for (string_id id = 0; id < strings_count(&table->names); id++) {
    json_put_separator(&text);
    page_put_slice_name(&text, strings_span(&table->names, id), SIZE_MAX);
  }
  buffer_add_text(&text, "],\"totals\":[");
  ARRAY_EACH (total, table->totals) {
    json_put_open(&text, NULL, '[');
    PAGE_PUT_INTS(&text, total->track, total->sum.name, total->extent.start, extent_length(total->extent),
                  total->sum.count, total->sum.total, total->sum.self);
    buffer_add_char(&text, ']');
  }
  buffer_add_text(&text, "]}");
  packed_put(json, "merged", buffer_span(&text));
}

void pack_merged_totals(const struct timeline_index *index, int64_t width, buffer *json) {
  bool done = false;
  for (int64_t periods = MOST_PERIODS; !done; periods /= 4) {
    struct period_table table = {saturating_add(MAX(index->end, 0) / periods, 1)};
    done = !width || add_tracks(&table, index, width, periods == 1);
    if (done) put_totals(&table, json);
    keys_free(&table.keys);
    ARRAY_FREE(table.totals);
    strings_free(&table.names);
  }
}
