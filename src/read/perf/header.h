// The header of a perf.data file.
#pragma once

#include "read/perf/format.h"
#include "wire/cursor.h"

struct perf_section {
  uint64_t offset, size;
};

struct perf_header {
  bool swapped, is_pipe;
  uint64_t attr_entry_size;
  struct perf_section attrs, data, event_types;
  uint64_t features[FEATURE_LIMIT / 64];
};

// False when it is cut short.
bool perf_header_parse(struct span bytes, struct perf_header *header);
struct perf_section perf_take_section(struct cursor *cursor);
bool perf_head_is_directory(struct span head);
bool perf_head_is_unfinished(struct span head);

static inline bool perf_has_feature(const struct perf_header *header, unsigned feature) {
  return header->features[feature / 64] >> feature % 64 & 1;
}

static inline bool perf_section_fits(struct perf_section section, uint64_t size) {
  return section.offset <= size && section.size <= size - section.offset;
}
