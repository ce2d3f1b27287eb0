// What planes, lines and events are. The format has no types for them, only conventions about names and
// stats.
#pragma once

#include "read/xspace/event.h"

// From the name in its group.
void xspace_classify_plane(struct strings *strings, struct plane *plane);
void xspace_classify_line(struct span plane, struct span name, struct line *line);
// `full_name` is the metadata's name, which the kind's own may shorten.
void xspace_classify_kind(struct strings *strings, enum plane_type plane, struct span full_name,
                          struct event_kind *kind);
enum slice_class xspace_classify_event(const struct xevent *event);
