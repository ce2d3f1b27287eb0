// What the swimlanes ask of a timeline, answered as the JSON that web/page/timeline/types.js describes.
//
// The index refers to the timeline, which must outlive it. Some of it is built when first needed, so it
// answers one question at a time. Any number may be asked: ids of tracks and counters that do not exist are
// passed over, and times and pixels are brought into range.
#pragma once

#include "base/buffer.h"
#include "model/timeline.h"

struct timeline_index;

struct window_request {
  int64_t from, until;
  uint32_t pixels;
  u32_array tracks, counters;
  struct span search; // or empty
};

struct search_request {
  struct span text;
  int64_t current; // a slice's id, or -1 to go from `time`
  int64_t time;
  bool backwards;
};

// A prediction, unless it is NULL, is shown under the timeline.
struct timeline_index *timeline_index_open(const struct timeline *timeline, const struct timeline *predicted);
void timeline_index_close(struct timeline_index *index);
// Whether there is no slice, sample or counter to show.
bool timeline_index_is_empty(const struct timeline_index *index);

// Windows have no critical path until it has been found and then shown. Finding it is slow the first time,
// and one thread may do so while others have questions answered. Showing it is quick, and counts as a
// question.
void timeline_index_find_path(struct timeline_index *index);
void timeline_index_show_path(struct timeline_index *index);

// This may be asked while another question is being answered.
void timeline_index_layout(const struct timeline_index *index, buffer *json);
void timeline_index_window(struct timeline_index *index, const struct window_request *request, buffer *json);
// Returns false, with nothing appended, if no slice has that id.
bool timeline_index_slice(struct timeline_index *index, int64_t id, buffer *json);
void timeline_index_search(struct timeline_index *index, const struct search_request *request, buffer *json);
// Over the tracks with those origins, or all if there is none.
void timeline_index_sum(struct timeline_index *index, int64_t from, int64_t until, const u32_array *origins,
                        buffer *json);
