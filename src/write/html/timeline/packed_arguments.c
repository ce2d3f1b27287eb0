// Arguments go in batches, from the longest slice down and then by id, so that the page unpacks only the
// batch that it needs. Each says where in that order it ends.
#include "write/html/timeline/packed.h"

enum { BATCH_SIZE = 2048 };

static inline bool before(struct described a, struct described b, const void *by_length) {
  return by_length && a.duration != b.duration ? a.duration > b.duration : a.id < b.id;
}

#define SORT_ITEM struct described
#include "base/merge_sort.h"

static void put_batch(const struct timeline_index *index, const struct described *slices, size_t count,
                      buffer *json) {
  json_put_open(json, NULL, '{');
  json_put_int_member(json, "shortest", slices[count - 1].duration);
  json_put_int_member(json, "lastId", slices[count - 1].id);
  // Neighbours in the input have most in common.
  AUTO_FREE ARRAY(struct described) by_id = {0};
  ARRAY_APPEND(by_id, slices, count);
  merge_sort(by_id.items, by_id.count, NULL);
  AUTO_BUFFER text = {0};
  buffer_add_char(&text, '{');
  ARRAY_EACH (slice, by_id) {
    const struct shown_track *track = &index->tracks.items[slice->track];
    json_put_separator(&text);
    buffer_add_char(&text, '"');
    buffer_add_int(&text, slice->id);
    buffer_add_text(&text, "\":");
    arguments_put(track->input, track->sampled, (uint32_t)(slice->id - mark_id(track, (struct mark){0})),
                  &text);
  }
  buffer_add_char(&text, '}');
  packed_put(json, "data", buffer_span(&text));
  buffer_add_char(json, '}');
}

int64_t pack_arguments(const struct timeline_index *index, described_list *described, size_t budget,
                       buffer *json) {
  merge_sort(described->items, described->count, described);
  size_t limit = json->count + budget, done = 0;
  json_put_open(json, "arguments", '[');
  for (size_t size = BATCH_SIZE; size && done < described->count;) {
    size_t mark = json->count, count = MIN(size, described->count - done);
    put_batch(index, described->items + done, count, json);
    if (json->count <= limit) {
      done += count;
    } else {
      json->count = mark;
      size = count / 4;
    }
  }
  buffer_add_char(json, ']');
  return (int64_t)(described->count - done);
}
