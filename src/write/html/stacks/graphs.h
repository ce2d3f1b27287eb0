// Metrics with their boxes, and the frames that they share, as web/page/stacks/types.js describes them.
#pragma once

#include "write/html/stacks/boxes.h"

// Begins zeroed but for its profile.
struct graphs {
  const struct profile *profile;
  buffer metrics;
  struct keys frames; // the profile's frame, and its kind
};

// Leaves the metric's object open, for more members.
void graphs_open_metric(struct graphs *graphs, const struct weights *weights, const struct boxes *boxes);
// Appends the members `metrics`, `frames`, `names` and `files` to an open object.
void graphs_put(const struct graphs *graphs, buffer *json);
void graphs_free(struct graphs *graphs);
