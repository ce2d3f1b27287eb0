#include "read/xspace/lines.h"

#include "read/xspace/classes.h"

static struct span shown_name(const struct line_cutter *cutter) {
  return buffer_span(cutter->display_name.count ? &cutter->display_name : &cutter->name);
}

static void copy_text(buffer *text, const struct walk *walk, const struct file_field *field) {
  text->count = 0;
  buffer_add(text, walk_bytes(walk, field));
}

static void read_line_field(struct line_cutter *cutter, const struct walk *walk,
                            const struct file_field *field) {
  if (field->number == XLINE_ID) cutter->line.id = (int64_t)field->value;
  if (field->number == XLINE_DISPLAY_ID) cutter->line.display_id = (int64_t)field->value;
  if (field->number == XLINE_TIMESTAMP_NS) cutter->line.time = time_clamp((int64_t)field->value);
  if (field->number == XLINE_NAME) copy_text(&cutter->name, walk, field);
  if (field->number == XLINE_DISPLAY_NAME) copy_text(&cutter->display_name, walk, field);
}

// A line's last fields follow its events, so all of it is walked before any piece is handed out.
static void cut_line(struct line_cutter *cutter, const struct file_field *whole) {
  struct walk walk = walk_into(&cutter->window, whole);
  struct file_field field;
  uint64_t next_cut = 0, events_end = 0;
  for (uint64_t start = walk.at; walk_next(&walk, &field) && !field.partial; start = walk.at) {
    if (field.number != XLINE_EVENT) {
      read_line_field(cutter, &walk, &field);
      continue;
    }
    if (start >= next_cut) {
      ARRAY_PUSH(cutter->cuts, start);
      next_cut = start + PIECE_SIZE;
    }
    events_end = walk.at;
  }
  if (events_end) ARRAY_PUSH(cutter->cuts, events_end);
  cutter->broken_lines += walk.broken && !whole->partial;
}

// One file can hold both conventions.
static void place_in_time(struct line_cutter *cutter) {
  bool wall = is_wall_time(cutter->line.time);
  if (wall) cutter->line.time -= cutter->space->epoch;
  cutter->wall_lines += wall;
  cutter->relative_lines += !wall;
}

static bool next_line(struct line_cutter *cutter) {
  const struct space *space = cutter->space;
  struct file_field field;
  while (!walk_next(&cutter->lines, &field)) {
    if (cutter->next_plane == space->planes.count) return false;
    const struct plane *plane = &space->planes.items[cutter->next_plane++];
    cutter->lines = (struct walk){&cutter->window, plane->lines_start, plane->lines_end};
  }
  cutter->line = (struct line){&space->planes.items[cutter->next_plane - 1]};
  cutter->name.count = cutter->display_name.count = cutter->cuts.count = cutter->next_cut = 0;
  if (field.number == XPLANE_LINE) cut_line(cutter, &field);
  if (!cutter->cuts.count) return true;
  place_in_time(cutter);
  xspace_classify_line(cutter->line.plane->name,
                       cutter->name.count ? buffer_span(&cutter->name) : shown_name(cutter), &cutter->line);
  return true;
}

bool line_cutter_next(struct line_cutter *cutter, struct piece *piece, struct span *name) {
  while (cutter->next_cut + 1 >= cutter->cuts.count)
    if (!next_line(cutter)) return false;
  const uint64_t *cut = &cutter->cuts.items[cutter->next_cut++];
  *piece = (struct piece){cutter->line, cut[0], cut[1] - cut[0]};
  *name = shown_name(cutter);
  return true;
}

bool line_cutter_finish(struct line_cutter *cutter, struct error *error) {
  buffer_free(&cutter->name);
  buffer_free(&cutter->display_name);
  ARRAY_FREE(cutter->cuts);
  return window_finish(&cutter->window, error);
}
