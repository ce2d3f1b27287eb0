// The timeline as a file holds it, which web/page/timeline/unpack.js reads.
#pragma once

#include "write/html/packing.h"
#include "write/html/timeline/contents.h"

// A slice or a sample that the file holds on its own, and that has arguments.
struct described {
  int64_t id, duration;
  uint32_t track;
};

typedef ARRAY(struct described) described_list;

// Appends an object with the rows and their flows, with what is shorter than `width` merged as in a window.
// Returns how many slices were merged.
int64_t pack_rows(const struct timeline_index *index, int64_t width, buffer *json, described_list *described);
// Appends a member with the sums by name of the slices that pack_rows merged. It takes about 1 MB at most.
void pack_merged_totals(const struct timeline_index *index, int64_t width, buffer *json);
// Appends a member with the arguments of the longest slices, in about `budget` bytes at most. Returns how
// many slices it left out.
int64_t pack_arguments(const struct timeline_index *index, described_list *described, size_t budget,
                       buffer *json);
