// When each metric's weight fell: an outline for every page, and for a file, the weights themselves.
#pragma once

#include "write/html/stacks/boxes.h"

enum { ACTIVITY_PARTS = 240, HISTORY_METRICS = 16 };

struct metric_history {
  int64_t count, total; // of its timed weights
  double activity[ACTIVITY_PARTS];
  // For packing
  const struct boxes *boxes;
  int64_t quantum, carried, last_start;
  buffer packed;
};

// Begins zeroed but for its first two members. Later metrics than these have no history.
struct history {
  int64_t end;
  bool count; // in place of weights
  struct metric_history metrics[HISTORY_METRICS];
};

// A weight_visitor's function.
void history_outline(void *context, struct timed_weight part);
// Appends the member `activity`, if the metric has any.
void history_put_activity(const struct history *history, uint32_t metric, buffer *json);
// Appends the member `history`, for the metrics that were given `boxes`.
void history_put_weights(struct history *history, const struct timeline *timeline, buffer *json);
