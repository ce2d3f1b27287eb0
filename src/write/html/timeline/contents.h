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
  uint32_t first_origin; // the number of its first track, where those of all inputs are numbered together
  bool is_predicted;
  uint32_t *slice_tracks, *sample_tracks; // by the trace's track: the index's, or NONE
  struct matcher matcher;
  u32_array argument_texts; // each once; found by the first search
  u32_array path;           // its slices in order of time, once it is found
  struct keys tied_slices;  // work that starts with the row before it, and so cannot be searched for by time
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
  uint32_t use;               // the series of a sampled thread's activity, or NONE
  ARRAY(struct chunk) chunks; // made by the first sum
};

struct shown_group {
  const struct input *input;
  struct span name;
  enum side side;
  u32_array tracks, series;
  bool is_minor; // so it starts folded
};

struct timeline_index {
  ARRAY(struct trace) views; // by input
  ARRAY(struct input) inputs;
  ARRAY(struct shown_group) groups;
  ARRAY(struct shown_track) tracks;
  ARRAY(struct series) series;
  ARRAY(uint8_t *) path_bits; // for each row in turn, once the path is found
  int64_t end;
  bool has_several_inputs, shows_path;
  struct pattern search;
  uint64_t flags_version; // rises when marks' flags change
};

// The kind of flow that leads along the critical path.
#define PATH_FLOW "critical path"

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

static inline bool is_picture(const struct track *track) {
  return track->shows_states || track->shows_stacks;
}

// The number of the trace's track that it shows. A thread's pictures have the thread's.
static inline uint32_t origin_of(const struct shown_track *shown) {
  const struct track *track = shown->track;
  return shown->input->first_origin +
         (is_picture(track) ? track->thread : (uint32_t)(track - shown->input->trace->tracks.items));
}

// groups.c
// Adds the input's groups, with their tracks and series. Takes the series of `use`, which is by track.
void add_groups(struct timeline_index *index, struct input *input, row_list *slice_rows,
                row_list *sample_rows, struct series *use);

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

// argument_search.c
// Sets the bits of the input's matcher, for its pattern.
void match_arguments(struct input *input);
