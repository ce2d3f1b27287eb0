// Reading only the part of a PyTorch trace that a step or a window needs, so that a trace too big for memory
// can still be cut.
//
// A first reading keeps an outline: for each block of the file, the times and the correlation ids of its
// launches and of its work. The second keeps the slices of the steps around the selection, and every launch
// and piece of work whose id lies among theirs. The selection then hides the rest as usual. Where an outline
// cannot show that this gives the same result, the whole trace is read.
#pragma once

#include "model/select/selection.h"
#include "read/trace_json/categories.h"

// Slices that have correlation ids.
struct linked_slices {
  struct extent times, ids;
};

struct block_outline {
  struct linked_slices launches, work;
  struct extent host, device;
  int64_t linked_work, unlinked_work;
  bool has_backward, is_irregular;
};

struct cut {
  bool needs_allocations;
  bool is_outlining; // the first reading is under way
  ARRAY(struct block_outline) blocks;
  struct extent times, ids; // to keep
  bool has_steps;
};

// What the reader knows of a slice before it interprets its arguments.
struct cut_candidate {
  const struct slice *slice;
  enum category category;
  struct span name;
  int64_t id; // of its correlation, or 0
  bool marks_step, allocates;
};

// Adds the slice to the block's outline too.
bool cut_keeps(const struct cut *cut, const struct cut_candidate *candidate, struct block_outline *outline);
static inline bool cut_keeps_time(const struct cut *cut, int64_t time) {
  return !cut->is_outlining && time >= cut->times.start && time <= cut->times.end;
}
// Takes the trace that the first reading left. False if the whole must be read.
bool cut_choose(struct cut *cut, const struct trace *outline, const struct selection *selection);
