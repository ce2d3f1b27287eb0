// The source of a function, with each line's share of the samples.
#pragma once

#include "base/buffer.h"
#include "model/table.h"
#include "model/timeline.h"

struct annotation_request {
  text_list functions;      // globs
  const char *event;        // or NULL for the one with the most samples
  text_list source_folders; // to look in before the paths that were compiled
};

struct annotation {
  buffer headline;
  struct table table;
  note_list notes;
};

// Fails when no sampled function matches, or none has lines. The result must be freed either way.
bool annotate(const struct timeline *timeline, const struct annotation_request *request,
              struct annotation *result, struct error *error);
void annotation_free(struct annotation *annotation);

// For annotation.c

struct line_weight {
  string_id file, function;
  uint32_t line;
  int64_t self_samples, self, total;
  size_t last_sample; // that was counted, from 1
};

// The samples of the matching functions, by line. Texts are those of `texts`.
struct line_weights {
  struct strings texts;
  string_id event;
  struct keys keys;
  ARRAY(struct line_weight) lines;
  u32_array functions;
  int64_t all, self, total; // of the event, and of the functions
  size_t samples_seen;
};

// line_weights.c
bool line_weights_find(struct line_weights *weights, const struct timeline *timeline,
                       const struct annotation_request *request, struct error *error);
void line_weights_free(struct line_weights *weights);
