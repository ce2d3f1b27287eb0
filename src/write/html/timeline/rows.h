// A track's slices or samples, as rows in which none overlap, and how a row is seen from afar.
#pragma once

#include <limits.h>

#include "base/numbers.h"
#include "model/trace.h"
#include "write/html/timeline/pattern.h"

enum { FLAG_PATH = 1, FLAG_MATCH = 2 };
enum { FAN_OUT_BITS = 3, FAN_OUT = 1 << FAN_OUT_BITS, LEVEL_LIMIT = 10 };

// A slice or a sample. Its name is repeated here so that a search reads nothing else.
struct mark {
  uint32_t id;
  string_id name;
};

// Stands for FAN_OUT marks, or for as many blocks of the level below.
struct block {
  int64_t last_start, longest;
  uint32_t longest_at;
  uint8_t flags;
};

struct row {
  const struct trace *trace;
  bool sampled;
  bool nested; // its slices lie within those of the row above
  ARRAY(struct mark) marks;
  ARRAY(struct block) levels[LEVEL_LIMIT]; // whole blocks only
  const uint8_t *on_path;                  // a bit for each mark, or NULL
  uint32_t matches;
  uint64_t flags_version; // of the index, when the blocks' flags were set
};

typedef ARRAY(struct row) row_list;

// Marks that are shown as one.
struct run {
  uint32_t first, count, longest_at;
  int64_t start, end;
  uint8_t flags;
};

static inline void bit_set(uint8_t *bits, size_t at) { bits[at / CHAR_BIT] |= (uint8_t)(1 << at % CHAR_BIT); }
static inline bool bit_is_set(const uint8_t *bits, size_t at) {
  return bits[at / CHAR_BIT] >> at % CHAR_BIT & 1;
}

static inline bool mark_matches(const struct row *row, size_t at, const struct matcher *matcher) {
  struct mark mark = row->marks.items[at];
  return matcher_matches(matcher, mark.name) ||
         (matcher->by_argument && !row->sampled && bit_is_set(matcher->by_argument, mark.id));
}

static inline int64_t row_start(const struct row *row, size_t at) {
  uint32_t id = row->marks.items[at].id;
  return row->sampled ? row->trace->samples.items[id].time : row->trace->slices.items[id].start;
}

static inline int64_t row_duration(const struct row *row, size_t at) {
  return row->sampled ? 0 : row->trace->slices.items[row->marks.items[at].id].duration;
}

// Cells are counted from time zero, so that panning does not change what is merged.
static inline int64_t cell_end(int64_t time, int64_t width) {
  return saturating_add(time, width - (time % width + width) % width);
}

// `lanes` is room for a number for each slice of the trace.
row_list rows_of_slices(const struct trace *trace, const struct track *track, uint32_t *lanes);
// In order of time.
void row_add_sample(struct row *row, uint32_t sample);
string_id sample_name(const struct trace *trace, const struct sample *sample);
// After the path or the search has changed.
void row_set_flags(struct row *row, const struct matcher *matcher);
// The first mark that starts at `time` or later.
uint32_t row_first_from(const struct row *row, int64_t time);
// The mark at `first`, and if it is shorter than `width`, the other such marks that start in its cell of that
// width and by `until`. So no run hides a gap of `width`. A width of zero merges nothing.
struct run row_run(const struct row *row, uint32_t first, int64_t width, int64_t until,
                   const struct matcher *matcher);
void row_free(struct row *row);
