// A flame graph as one SVG file. It is a complete picture as written; web/flame_graph.js adds zoom and
// search.
#include "write/flame_graph/flame_graph.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "base/utf8.h"
#include "read/names/vendors.h"
#include "write/short_name.h"

extern const char embedded_flame_graph_js[], embedded_flame_graph_css[];

enum {
  WIDTH = 1200,
  MARGIN = FLAME_MARGIN,
  ROW = 18,
  HEADER = 64,
  LEGEND = 20,
  FOOTER = 34,
  CHARACTER_WIDTH = 7,
  BOX_LIMIT = 20000
};

struct drawing {
  const struct profile_tree *tree;
  const struct write_options *options;
  buffer *out;
  int64_t total, smallest;
  size_t depth, left_out;
  const struct flame_overlay *overlay; // or NULL
};

static void add_xml_text(buffer *out, struct span text) {
  AUTO_BUFFER printable = {0};
  utf8_add_printable(&printable, text);
  for (struct span rest = buffer_span(&printable); rest.size;) {
    uint32_t character = utf8_take(&rest);
    if (character == '<' || character == '>' || character == '&' || character == '"')
      buffer_format(out, "&#%u;", character);
    else
      utf8_add(out, (character | 1) == 0xFFFF ? REPLACEMENT_CHARACTER : character); // XML forbids those two
  }
}

struct readable flame_graph_value(const struct metric *metric, int64_t value) {
  if (metric->is_time) return format_duration(value);
  if (metric->kind == METRIC_OF_BYTES) return format_bytes(value);
  struct readable count = format_count(value);
  size_t used = strlen(count.text);
  if (metric->kind != METRIC_OF_EVENTS) snprintf(count.text + used, sizeof count.text - used, " cycles");
  return count;
}

static struct readable readable_value(const struct drawing *drawing, int64_t value) {
  return drawing->options->count ? format_count(value) : flame_graph_value(drawing->tree->metric, value);
}

static size_t top_of(const struct drawing *drawing) { return drawing->overlay ? HEADER + LEGEND : HEADER; }

enum box_kind flame_frame_kind(const struct profile *profile, uint32_t frame) {
  uint32_t module = profile->stacks.frames.items[frame].module;
  if (module == NONE) return BOX_PROGRAM;
  if (module == profile->scope_module) return BOX_SCOPE;
  return module == profile->device_module ? BOX_DEVICE : BOX_KERNEL;
}

// The same name has the same colour in every graph.
static void add_fill(buffer *out, struct span name, enum box_kind kind) {
  static const struct {
    unsigned hue, hues, saturation, lightness, lightnesses;
  } palettes[] = {
      [BOX_ROOT] = {210, 1, 6, 82, 1},      // grey
      [BOX_PROGRAM] = {8, 40, 88, 66, 10},  // warm
      [BOX_KERNEL] = {196, 24, 62, 66, 10}, // blue
      [BOX_SCOPE] = {215, 20, 55, 80, 8},   // pale blue
      [BOX_DEVICE] = {105, 55, 48, 60, 14}, // green
  };
  uint64_t hash = hash_span(name);
  buffer_format(out, "hsl(%u,%u%%,%u%%)", palettes[kind].hue + (unsigned)(hash % palettes[kind].hues),
                palettes[kind].saturation,
                palettes[kind].lightness + (unsigned)((hash >> 8) % palettes[kind].lightnesses));
}

static void draw_box(const struct drawing *drawing, uint32_t stack, size_t depth, int64_t start) {
  const struct profile *profile = &drawing->tree->profile;
  const struct flame_overlay *overlay = drawing->overlay;
  struct span name = depth ? profile_name(profile, stack) : SPAN("all");
  int64_t value = drawing->tree->totals[stack];
  buffer *out = drawing->out;
  double scale = (WIDTH - 2.0 * MARGIN) / (double)MAX(drawing->total, 1);
  double x = MARGIN + (double)start * scale, width = (double)value * scale;
  size_t y = top_of(drawing) + (drawing->depth - depth) * ROW;
  AUTO_BUFFER shortened = {0}, label = {0};
  short_name(&shortened, name);
  utf8_add_printable(&label, buffer_span(&shortened));
  buffer_format(out,
                "<g data-start=\"%" PRId64 "\" data-value=\"%" PRId64 "\" data-depth=\"%zu\" data-label=\"",
                start, value, depth);
  add_xml_text(out, buffer_span(&label));
  buffer_add_text(out, "\"><title>");
  add_xml_text(out, name);
  buffer_add_char(out, '\n');
  if (overlay)
    overlay->add_figures(out, overlay->context, stack);
  else
    buffer_format(out, "%s, %s", readable_value(drawing, value).text,
                  format_share((double)value / (double)MAX(drawing->total, 1)).text);
  AUTO_BUFFER source = {0};
  if (depth) profile_add_source(&source, profile, stack);
  if (source.count) buffer_add_text(out, "; hottest line ");
  add_xml_text(out, buffer_span(&source));
  buffer_format(out, "</title><rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" fill=\"", x, y, width,
                ROW - 1);
  if (overlay)
    buffer_add_text(out, overlay->fill(overlay->context, stack));
  else
    add_fill(out, name,
             depth > 1 ? flame_frame_kind(profile, profile->stacks.list.items[stack].frame) : BOX_ROOT);
  buffer_format(out, "\"/><text x=\"%.2f\" y=\"%zu\">", x + 3, y + ROW - 5);
  shortened.count = 0;
  if (width >= 4 * CHARACTER_WIDTH)
    fit_to_width(&shortened, buffer_span(&label), (size_t)(width - 6) / CHARACTER_WIDTH);
  add_xml_text(out, buffer_span(&shortened));
  buffer_add_text(out, "</text></g>\n");
}

// Browsers slow down with too many boxes, so the narrowest go until few enough remain.
static void choose_smallest(struct drawing *drawing) {
  const struct profile_tree *tree = drawing->tree;
  for (drawing->smallest = 1;; drawing->smallest += MAX(drawing->smallest / 2, drawing->total / 100000 + 1)) {
    size_t boxes = drawing->left_out = 0;
    for (size_t stack = 0; stack < tree->profile.stacks.list.count; stack++) {
      boxes += tree->totals[stack] >= drawing->smallest;
      drawing->left_out += tree->totals[stack] > 0 && tree->totals[stack] < drawing->smallest;
    }
    if (boxes <= BOX_LIMIT || drawing->smallest > drawing->total / 100) break;
  }
  size_t depth = 0;
  for (uint32_t stack = (uint32_t)tree->profile.stacks.list.count; stack != NONE;) {
    bool drawn = tree->totals[stack] >= drawing->smallest;
    if (drawn) drawing->depth = MAX(drawing->depth, depth);
    stack = profile_tree_next(tree, stack, drawn, &depth);
  }
}

static void draw_boxes(struct sink *sink, const struct drawing *drawing) {
  const struct profile_tree *tree = drawing->tree;
  draw_box(drawing, (uint32_t)tree->profile.stacks.list.count, 0, 0);
  AUTO_FREE int64_t *next_start = NEW(int64_t, drawing->depth + 3); // by depth
  size_t depth = 0;
  bool drawn = drawing->total > 0;
  for (uint32_t stack = (uint32_t)tree->profile.stacks.list.count;
       (stack = profile_tree_next(tree, stack, drawn, &depth)) != NONE;) {
    int64_t start = next_start[depth + 1] = next_start[depth], value = tree->totals[stack];
    next_start[depth] = saturating_add(start, value);
    drawn = value >= drawing->smallest;
    if (drawn) draw_box(drawing, stack, depth, start);
    sink_drain(sink);
  }
}

// Events' names speak for themselves; the other metrics need a few words.
static const char *caption_of(const char *metric) {
  static const struct {
    const char *metric, *caption;
  } captions[] = {{METRIC_DEVICE, "Device work (green), on top of what launched it"},
                  {METRIC_HOST, "Time in the host's slices, over all threads"},
                  {METRIC_ELAPSED, "Elapsed time, running or waiting, of all threads but idle ones"},
                  {METRIC_PEAK, "What each site held at its pool's peak"},
                  {METRIC_ALLOCATED, "What each site allocated, released or not"},
                  {METRIC_LEAKED, "What each site allocated and never released"},
                  {METRIC_CYCLES, "A layout in cycles, not time"},
                  {METRIC_ACTIVITY, "A layout in cycles of activity added up over all units, not time"}};
  for (size_t i = 0; i < COUNT_OF(captions); i++)
    if (strcmp(metric, captions[i].metric) == 0) return captions[i].caption;
  return event_in_plain_words(span_of(metric)).data;
}

static void add_caption(const struct drawing *drawing) {
  const char *name = caption_of(strings_text(&drawing->tree->profile.strings, drawing->tree->metric->name));
  if (drawing->tree->metric->kind == METRIC_OF_FIGURES)
    buffer_add_text(drawing->out, "A layout in cycles, not time, of ");
  add_xml_text(drawing->out, span_of(name));
  buffer_format(drawing->out, ": %s in all.", readable_value(drawing, drawing->total).text);
}

static void draw_header(const struct drawing *drawing, struct span heading, size_t height) {
  buffer *out = drawing->out;
  buffer_format(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "
                "width=\"%d\" height=\"%zu\">\n"
                "<style><![CDATA[\n%s]]></style>\n<rect id=\"paper\" width=\"100%%\" height=\"100%%\"/>\n"
                "<text id=\"heading\" x=\"%d\" y=\"26\">",
                WIDTH, height, embedded_flame_graph_css, MARGIN);
  add_xml_text(out, heading);
  buffer_format(out, "</text>\n<text class=\"remark\" x=\"%d\" y=\"46\">", MARGIN);
  if (drawing->overlay)
    add_xml_text(out, drawing->overlay->caption);
  else
    add_caption(drawing);
  if (drawing->left_out)
    buffer_format(out, " %s boxes under %s each are not drawn; their callers include them.",
                  format_count((int64_t)drawing->left_out).text,
                  readable_value(drawing, drawing->smallest).text);
  buffer_format(out, "</text>\n<text id=\"details\" class=\"remark\" x=\"%d\" y=\"%zu\"> </text>\n", MARGIN,
                height - 12);
  if (drawing->overlay) buffer_add(out, drawing->overlay->legend);
}

static void draw(struct sink *sink, struct drawing drawing, struct span heading) {
  drawing.out = &sink->bytes;
  drawing.total = drawing.tree->totals[drawing.tree->profile.stacks.list.count];
  choose_smallest(&drawing);
  draw_header(&drawing, heading, top_of(&drawing) + (drawing.depth + 1) * ROW + FOOTER);
  buffer_add_text(&sink->bytes, "<g id=\"boxes\">\n");
  draw_boxes(sink, &drawing);
  buffer_format(&sink->bytes, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", embedded_flame_graph_js);
}

void flame_graph_draw(struct sink *sink, const struct profile_tree *tree,
                      const struct flame_overlay *overlay) {
  draw(sink, (struct drawing){tree, &(struct write_options){0}, .overlay = overlay}, overlay->heading);
}

static bool write_flame_graph(struct sink *sink, const struct timeline *timeline,
                              const struct write_options *options, struct error *error) {
  AUTO(profile_tree_free) struct profile_tree tree;
  bool ok = profile_tree_build(&tree, timeline, options, true, error);
  if (ok) {
    const struct trace *first = timeline->traces.items;
    AUTO_BUFFER heading = {0};
    buffer_add(&heading, trace_span(first, first->name));
    if (timeline->traces.count > 1) buffer_format(&heading, " and %zu more", timeline->traces.count - 1);
    draw(sink, (struct drawing){&tree, options}, buffer_span(&heading));
  }
  return ok;
}

const struct writer flame_graph_writer = {
    .name = "flamegraph",
    .description = "a flame graph with zoom and search, for any browser",
    .extensions = {".svg"},
    .needs = PROFILE_NEEDS,
    .write = write_flame_graph,
};
