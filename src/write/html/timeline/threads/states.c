// A track of each thread's states.
#include "model/schema/rows.h"
#include "write/html/timeline/threads/pictures.h"

struct track *add_picture_track(struct trace *view, uint32_t thread) {
  trace_take_copy(view, TABLE_TRACKS);
  trace_take_copy(view, TABLE_SLICES);
  trace_take_copy(view, TABLE_ORDER);
  struct track own = view->tracks.items[thread];
  trace_add_track(view, (struct track){own.group, own.name, own.tid, own.order, .thread = thread,
                                       .first = (uint32_t)view->order.count});
  return &ARRAY_LAST(view->tracks);
}

void add_state_tracks(struct trace *view) {
  size_t threads = view->tracks.count;
  AUTO_FREE uint32_t *tracks = indexes_new(threads); // by thread
  ARRAY_EACH (interval, view->states) {
    if (tracks[interval->track] == NONE) {
      tracks[interval->track] = (uint32_t)view->tracks.count;
      add_picture_track(view, interval->track)->shows_states = true;
    }
    view->tracks.items[tracks[interval->track]].count++;
  }
  for (size_t i = threads; i < view->tracks.count; i++) {
    struct track *track = &view->tracks.items[i];
    track->first = (uint32_t)view->order.count;
    ARRAY_EXTEND(view->order, view->order.count + track->count, 0);
    track->count = 0;
  }
  ARRAY_EACH (interval, view->states) {
    struct track *track = &view->tracks.items[tracks[interval->track]];
    view->order.items[track->first + track->count++] = (uint32_t)view->slices.count;
    ARRAY_PUSH(view->slices, (struct slice){interval->start, interval->duration, interval->label,
                                            tracks[interval->track], NONE, CLASS_OTHER});
  }
}
