// Going through the lines of all planes, and cutting their events into pieces that can be read apart.
#pragma once

#include "read/xspace/event.h"

enum { PIECE_SIZE = 256 << 10 };

struct piece {
  struct line line;
  uint64_t offset, size; // whole fields of the line
};

struct line_cutter {
  const struct space *space;
  struct window window;
  size_t next_plane;
  struct walk lines; // those left in the current plane

  struct line line;
  buffer name, display_name;
  u64_array cuts; // the current line's pieces lie between these
  size_t next_cut;

  int64_t broken_lines, wall_lines, relative_lines;
};

// False at the end. The line's name is valid until the next call.
bool line_cutter_next(struct line_cutter *cutter, struct piece *piece, struct span *name);
// Frees it, and fails if any read did.
bool line_cutter_finish(struct line_cutter *cutter, struct error *error);
