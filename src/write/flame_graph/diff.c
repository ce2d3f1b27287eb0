// A differential flame graph: widths from AFTER, colours by change, and what is gone in a tower of its own.
#include <math.h>

#include "write/flame_graph/flame_graph.h"
#include "write/profile/diff.h"

// Its first character puts it after the threads.
#define GONE_NAME "« removed »"

// Blue to orange, which every common kind of colour blindness tells apart, and darker with more change.
static const struct shade {
  double below; // (after - before) / before
  const char *fill, *label;
} shades[] = {
    {-0.30, "#5b9fd4", "under −30%"},   {-0.10, "#93c1e4", "−30 to −10%"}, {-0.02, "#cbe1f2", "−10 to −2%"},
    {0.02, "#e9e8e5", "within 2%"},     {0.10, "#fddcb5", "+2 to +10%"},   {0.30, "#fbb56b", "+10 to +30%"},
    {INFINITY, "#ee8a32", "over +30%"}, {INFINITY, "#dd6240", "added"},    {INFINITY, "#a3a9b1", "removed"}};
enum { SHADE_SAME = 3, SHADE_ADDED = 7, SHADE_REMOVED = 8 };

struct layout {
  const struct profile_diff *diff;
  struct profile_tree tree;
  u32_array sources; // by drawn stack: the diff's, or NONE for a mere caller of what is gone
};

static uint32_t add_box(struct layout *layout, uint32_t caller, struct span name, uint32_t source) {
  uint32_t box = profile_add_call(&layout->tree.profile, caller, name);
  if (box == layout->sources.count) ARRAY_PUSH(layout->sources, source);
  return box;
}

// Adds the stacks that remain, or under `base` those that are gone, with their callers.
static void add_boxes(struct layout *layout, uint32_t base) {
  const struct profile_diff *diff = layout->diff;
  size_t count = diff->profile.stacks.list.count;
  AUTO_FREE uint32_t *boxes = NEW(uint32_t, count);
  for (uint32_t stack = 0; stack < count; stack++) {
    uint32_t caller = diff->profile.stacks.list.items[stack].caller;
    bool remains = diff->totals[RUN_AFTER][stack] > 0, is_weighed = remains == (base == NONE);
    boxes[stack] = add_box(layout, caller == NONE ? base : boxes[caller], profile_name(&diff->profile, stack),
                           is_weighed ? stack : NONE);
    if (is_weighed)
      metric_add(layout->tree.profile.metrics.items, boxes[stack],
                 profile_diff_self(diff, remains ? RUN_AFTER : RUN_BEFORE, stack), 0);
  }
}

static struct readable readable_total(const struct layout *layout, double value) {
  return flame_graph_value(layout->tree.metric, value < 0x1p63 ? (int64_t)(value + 0.5) : INT64_MAX);
}

static void add_figures(buffer *out, const void *context, uint32_t box) {
  const struct layout *layout = context;
  uint32_t stack = layout->sources.items[box];
  if (stack == NONE) {
    buffer_format(out, "%s before, in stacks that are gone",
                  flame_graph_value(layout->tree.metric, layout->tree.totals[box]).text);
    return;
  }
  double before = profile_diff_total(layout->diff, RUN_BEFORE, stack);
  double after = profile_diff_total(layout->diff, RUN_AFTER, stack), change = after - before;
  buffer_format(out, "before %s, after %s, change %s%s", readable_total(layout, before).text,
                readable_total(layout, after).text, change < 0 ? "−" : "+",
                readable_total(layout, change < 0 ? -change : change).text);
  if (before > 0 && after > 0)
    buffer_format(out, " (%+.1f%%)", 100 * change / before);
  else if (before > 0 || after > 0)
    buffer_add_text(out, after > 0 ? " (added)" : " (removed)");
}

static const char *fill(const void *context, uint32_t box) {
  const struct layout *layout = context;
  uint32_t stack = layout->sources.items[box];
  if (stack == NONE) return "#d0d3d8";
  double before = profile_diff_total(layout->diff, RUN_BEFORE, stack);
  double after = profile_diff_total(layout->diff, RUN_AFTER, stack);
  if (before <= 0) return shades[after > 0 ? SHADE_ADDED : SHADE_SAME].fill;
  if (after <= 0) return shades[SHADE_REMOVED].fill;
  const struct shade *shade = shades;
  while ((after - before) / before >= shade->below) shade++;
  return shade->fill;
}

static void add_legend(buffer *out) {
  enum { ENTRY_WIDTH = 112, SWATCH = 14 };
  for (int i = 0; i < (int)COUNT_OF(shades); i++) {
    int x = FLAME_MARGIN + i * ENTRY_WIDTH;
    buffer_format(out,
                  "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>"
                  "<text class=\"remark\" x=\"%d\" y=\"%d\">%s</text>\n",
                  x, FLAME_LEGEND_TOP, SWATCH, SWATCH, shades[i].fill, x + SWATCH + 4,
                  FLAME_LEGEND_TOP + SWATCH - 3, shades[i].label);
  }
}

// Two paths and the search box share a line, and it is their ends that differ.
static void add_path_end(buffer *out, const char *path) {
  enum { SIZE_LIMIT = 42 };
  const char *end = path + strlen(path), *start = end - MIN(end - path, SIZE_LIMIT);
  while (start > path && ((uint8_t)*start & 0xC0) == 0x80) start--;
  buffer_format(out, "%s%s", start > path ? "…" : "", start);
}

void flame_graph_write_diff(struct sink *sink, const struct profile_diff *diff,
                            const char *const names[RUN_SIDES]) {
  struct layout layout = {diff, .tree.profile = {.device_module = NONE, .scope_module = NONE}};
  const struct metric *metric = diff->profile.metrics.items;
  ARRAY_PUSH(layout.tree.profile.metrics, (struct metric){0, metric->is_time, metric->kind});
  layout.tree.metric = layout.tree.profile.metrics.items;
  add_boxes(&layout, add_box(&layout, NONE, SPAN(GONE_NAME), NONE));
  add_boxes(&layout, NONE);
  uint32_t root = (uint32_t)layout.tree.profile.stacks.list.count;
  ARRAY_PUSH(layout.sources, (uint32_t)diff->profile.stacks.list.count);
  profile_tree_arrange(&layout.tree, false, 1);

  AUTO_BUFFER heading = {0}, caption = {0}, legend = {0};
  add_path_end(&heading, names[RUN_BEFORE]);
  buffer_add_text(&heading, " → ");
  add_path_end(&heading, names[RUN_AFTER]);
  buffer_format(&caption, "%s%s: ", strings_text(&diff->profile.strings, metric->name),
                diff->per_step ? ", per step" : "");
  add_figures(&caption, &layout, root);
  buffer_add_text(&caption, ". Width is after; colour is change, callees included.");
  add_legend(&legend);
  flame_graph_draw(sink, &layout.tree,
                   &(struct flame_overlay){buffer_span(&heading), buffer_span(&caption), buffer_span(&legend),
                                           &layout, add_figures, fill});
  profile_tree_free(&layout.tree);
  ARRAY_FREE(layout.sources);
}
