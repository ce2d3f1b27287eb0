// Threads' states as slices, so that the index can show, search and describe them as it does any other.
#include "model/schema/rows.h"
#include "model/select/selection.h"
#include "write/html/timeline/contents.h"

// By thread: the track that shows its states, or NONE. The caller frees it.
static uint32_t *add_state_tracks(struct trace *view) {
  uint32_t *tracks = indexes_new(view->tracks.count);
  ARRAY_EACH (interval, view->states) {
    struct track thread = view->tracks.items[interval->track];
    if (tracks[interval->track] == NONE)
      tracks[interval->track] = trace_add_track(
          view, (struct track){thread.group, thread.name, thread.tid, thread.order, .shows_states = true});
    view->tracks.items[tracks[interval->track]].count++;
  }
  return tracks;
}

struct trace trace_with_state_slices(const struct trace *trace) {
  struct trace view = trace_view(trace, &SELECT_EVERYTHING, 0);
  if (!view.states.count) return view;
  trace_take_copy(&view, TABLE_TRACKS);
  trace_take_copy(&view, TABLE_SLICES);
  trace_take_copy(&view, TABLE_ORDER);
  AUTO_FREE uint32_t *tracks = add_state_tracks(&view);
  for (size_t i = trace->tracks.count; i < view.tracks.count; i++) {
    struct track *track = &view.tracks.items[i];
    track->first = (uint32_t)view.order.count;
    ARRAY_EXTEND(view.order, view.order.count + track->count, 0);
    track->count = 0;
  }
  ARRAY_EACH (interval, view.states) {
    struct track *track = &view.tracks.items[tracks[interval->track]];
    view.order.items[track->first + track->count++] = (uint32_t)view.slices.count;
    ARRAY_PUSH(view.slices, (struct slice){interval->start, interval->duration, interval->label,
                                           tracks[interval->track], NONE, CLASS_OTHER});
  }
  return view;
}
