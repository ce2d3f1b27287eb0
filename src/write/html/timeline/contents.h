// What an index holds, for the files that answer its questions.
#pragma once

#include "base/threads.h"
#include "model/timeline.h"
#include "wire/json_write.h"
#include "write/html/timeline/rows.h"
#include "write/html/timeline/series.h"

// The page numbers all inputs' slices and samples together: an input's slices, then its samples.
struct input {
  const struct trace *trace;
  int64_t first_id;
  uint32_t *slice_tracks, *sample_tracks; // by the trace's track: the index's, or NONE
  struct matcher matcher;
  struct keys tied_slices; // work that starts with the row before it, and so cannot be searched for by time
  u32_array tied_rows;
  int64_t *self; // by slice; only while the timeline is being packed
};

struct total {
  string_id name;
  int64_t count, total, self;
};

typedef ARRAY(struct total) total_list;

// A stretch of a track's slices, with their sums.
struct chunk {
  uint32_t first, end; // in the trace's `order`
  struct extent extent;
  total_list totals;
};

// A thread that has both slices and samples is two of these.
struct shown_track {
  struct input *input;
  const struct track *track;
  bool sampled;
  row_list rows;
  ARRAY(struct chunk) chunks; // made by the first sum
};

struct shown_group {
  const struct input *input;
  struct span name;
  enum side side;
  u32_array tracks, series;
};

struct timeline_index {
  ARRAY(struct trace) views; // by input
  ARRAY(struct input) inputs;
  ARRAY(struct shown_group) groups;
  ARRAY(struct shown_track) tracks;
  ARRAY(struct series) series;
  ARRAY(uint8_t *) path_bits; // for each row in turn, once the path is found
  int64_t end;
  buffer search;          // in lower case
  uint64_t flags_version; // rises when marks' flags change
};

// Where a mark is.
struct place {
  uint32_t track, row, at;
};

static inline int64_t mark_id(const struct shown_track *track, struct mark mark) {
  return track->input->first_id + mark.id + (track->sampled ? (int64_t)track->input->trace->slices.count : 0);
}

static inline const struct row *place_row(const struct timeline_index *index, struct place place) {
  return &index->tracks.items[place.track].rows.items[place.row];
}

// What a sample adds to a sum of time.
static inline int64_t sample_time(const struct trace *trace, const struct sample *sample) {
  return trace->events.items[sample->event].counts_time ? MAX(sample->weight, 0) : 0;
}

// states.c
// A view with one more track for each thread that has states.
struct trace trace_with_state_slices(const struct trace *trace);

// details.c
bool place_find(const struct timeline_index *index, int64_t id, struct place *place);
// The members of a Place.
void place_put(const struct timeline_index *index, struct place place, buffer *json);

// search.c
void search_set(struct timeline_index *index, struct span text);
// Brings the flags of the track's blocks up to date.
void search_refresh(const struct timeline_index *index, struct shown_track *track);

// arguments.c
// The list of a Details' arguments.
void arguments_put(const struct input *input, bool sampled, uint32_t id, buffer *json);
bool slice_has_arguments(const struct trace *trace, uint32_t id);
void find_tied_work(struct input *input);
