// A change of the user's own, with the timeline that it would give.
#pragma once

#include "write/html/timeline/index.h"

// A zeroed one is empty.
struct prediction {
  buffer words;  // the options of `sonde what-if`, one to a line
  buffer answer; // JSON: the times, or what is wrong with the words
  struct timeline timeline;
  struct timeline_index *index; // of the real timeline and this one; NULL if there is none
};

// Replaces the prediction, unless it is already for those words.
void prediction_make(struct prediction *prediction, const struct timeline *real, struct span words);
void prediction_free(struct prediction *prediction);
