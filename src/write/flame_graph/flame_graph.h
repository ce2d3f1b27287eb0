// What a flame graph's variants share.
#pragma once

#include "base/units.h"
#include "write/profile/profile.h"

enum { FLAME_MARGIN = 12, FLAME_LEGEND_TOP = 56 };

enum box_kind { BOX_ROOT, BOX_PROGRAM, BOX_KERNEL, BOX_SCOPE, BOX_DEVICE };

enum box_kind flame_frame_kind(const struct profile *profile, uint32_t frame);

// Replaces the words and colours of a plain graph. The root is the number of stacks.
struct flame_overlay {
  struct span heading, caption;
  struct span legend; // SVG, one row high
  const void *context;
  void (*add_figures)(buffer *out, const void *context, uint32_t stack); // XML text, on one line
  const char *(*fill)(const void *context, uint32_t stack);
};

void flame_graph_draw(struct sink *sink, const struct profile_tree *tree,
                      const struct flame_overlay *overlay);
struct readable flame_graph_value(const struct metric *metric, int64_t value);
