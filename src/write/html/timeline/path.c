// Which marks are on the critical path. Finding that takes longer than all the rest of an index, so it is
// done apart, and writes nothing that a question reads.
#include "report/device/path.h"
#include "write/html/timeline/contents.h"
#include "write/html/timeline/index.h"

// A bit for each slice. NULL when there is no path.
static uint8_t *slices_on_path(struct input *input) {
  const struct trace *trace = input->trace;
  AUTO_FREE leg_list legs = path_find(trace);
  uint8_t *bits = legs.count ? NEW(uint8_t, trace->slices.count / CHAR_BIT + 1) : NULL;
  for (size_t i = legs.count; i-- > 0;) {
    uint32_t slice = legs.items[i].slice;
    bit_set(bits, slice);
    if (!input->path.count || ARRAY_LAST(input->path) != slice) ARRAY_PUSH(input->path, slice);
  }
  return bits;
}

static uint8_t *marks_on_path(const struct row *row, const uint8_t *slices) {
  if (!slices || row->sampled) return NULL;
  uint8_t *bits = NEW(uint8_t, row->marks.count / CHAR_BIT + 1);
  for (size_t at = 0; at < row->marks.count; at++)
    if (bit_is_set(slices, row->marks.items[at].id)) bit_set(bits, at);
  return bits;
}

void timeline_index_find_path(struct timeline_index *index) {
  if (index->path_bits.count) return;
  size_t id = 0;
  ARRAY_EACH (input, index->inputs) {
    AUTO_FREE uint8_t *slices = slices_on_path(input);
    for (; id < index->tracks.count && index->tracks.items[id].input == input; id++)
      ARRAY_EACH (row, index->tracks.items[id].rows) ARRAY_PUSH(index->path_bits, marks_on_path(row, slices));
  }
}

void timeline_index_show_path(struct timeline_index *index) {
  size_t next = 0;
  ARRAY_EACH (track, index->tracks)
    ARRAY_EACH (row, track->rows) row->on_path = index->path_bits.items[next++];
  index->shows_path = true;
  index->flags_version++;
}
