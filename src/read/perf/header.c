#include "read/perf/header.h"

#include "base/array.h"

struct perf_section perf_take_section(struct cursor *cursor) {
  struct perf_section section = {.offset = cursor_u64(cursor)};
  section.size = cursor_u64(cursor);
  return section;
}

// The bitmap is made of the writer's longs. Every perf sets the host name's bit, which shows their width.
static void take_features(struct cursor *cursor, struct perf_header *header) {
  for (size_t i = 0; i < COUNT_OF(header->features); i++) header->features[i] = cursor_u64(cursor);
  if (!header->swapped || perf_has_feature(header, FEATURE_HOST_NAME) ||
      !perf_has_feature(header, FEATURE_HOST_NAME + 32))
    return;
  for (size_t i = 0; i < COUNT_OF(header->features); i++)
    header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}

bool perf_header_parse(struct span bytes, struct perf_header *header) {
  *header = (struct perf_header){.swapped = span_starts_with(bytes, "2ELIFREP")};
  struct cursor cursor = cursor_over(span_after(bytes, 8), header->swapped);
  uint64_t size = cursor_u64(&cursor);
  header->is_pipe = size == PIPE_HEADER_SIZE;
  if (header->is_pipe) return true;
  header->attr_entry_size = cursor_u64(&cursor);
  header->attrs = perf_take_section(&cursor);
  header->data = perf_take_section(&cursor);
  header->event_types = perf_take_section(&cursor);
  if (size >= FILE_HEADER_SIZE) take_features(&cursor, header);
  return !cursor.failed;
}

bool perf_head_is_directory(struct span head) {
  struct perf_header header;
  return perf_header_parse(head, &header) && perf_has_feature(&header, FEATURE_DIRECTORY);
}

bool perf_head_is_unfinished(struct span head) {
  struct perf_header header;
  return !perf_header_parse(head, &header) || (!header.is_pipe && !header.data.size);
}
