// Ids belong to one plane. The first plane keeps its own; later ones' stats are matched by name, and whatever
// else they hold gets new ids. Lists of structs live in `struct bytes`, for its way of failing.
#include "probe/planes.h"

#include <stdlib.h>

#include "abi/xspace.h"
#include "base/array.h"

#define LIST(type, bytes) ((type *)(void *)(bytes).data)
#define LENGTH(type, bytes) ((bytes).size / sizeof(type))
#define EACH_FIELD(merge, field, bytes)                                                                      \
  for (struct cursor field##_cursor = proto_message(bytes); next_field(merge, &field##_cursor, &(field));)

enum table { EVENTS, STATS };

struct entry {
  size_t plane;
  uint64_t id, new_id;
  struct span metadata, name;
  bool is_repeat; // of an earlier plane's
};

struct line {
  size_t plane, position;
  uint64_t id;
  int64_t time;
  struct span bytes, name;
};

struct event {
  size_t plane, position;
  int64_t offset, duration;
  bool timed;
  struct span bytes;
};

struct merge {
  struct bytes *out;
  struct plane_result *result;
  struct bytes tables[2], lines, events;
};

static bool next_field(struct merge *merge, struct cursor *cursor, struct proto_field *field) {
  bool more = proto_next(cursor, field);
  merge->result->malformed |= cursor->failed;
  return more;
}

static void sort(struct bytes *list, size_t size, int (*compare)(const void *, const void *)) {
  if (list->size) qsort(list->data, list->size / size, size, compare);
}

static int compare_spans(struct span a, struct span b) {
  int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
  return order ? order : COMPARE(a.size, b.size);
}

static int by_plane_and_id(const void *a, const void *b) {
  const struct entry *first = a, *second = b;
  return first->plane != second->plane ? COMPARE(first->plane, second->plane)
                                       : COMPARE(first->id, second->id);
}

static int by_name(const void *a, const void *b) {
  int order = compare_spans(((const struct entry *)a)->name, ((const struct entry *)b)->name);
  return order ? order : by_plane_and_id(a, b);
}

static void list_contents(struct merge *merge, size_t plane, struct span bytes) {
  struct proto_field field;
  EACH_FIELD (merge, field, bytes) {
    if (field.number == XPLANE_EVENT_METADATA || field.number == XPLANE_STAT_METADATA) {
      struct entry entry = {plane, proto_find(field.bytes, XMAP_KEY).value,
                            .metadata = proto_find(field.bytes, XMAP_VALUE).bytes};
      entry.name = proto_find(entry.metadata, XMETADATA_NAME).bytes;
      bytes_add(&merge->tables[field.number == XPLANE_STAT_METADATA], &entry, sizeof entry);
    }
    if (field.number != XPLANE_LINE) continue;
    struct line line = {plane, LENGTH(struct line, merge->lines), .bytes = field.bytes};
    struct proto_field part;
    EACH_FIELD (merge, part, field.bytes) {
      if (part.number == XLINE_ID) line.id = part.value;
      if (part.number == XLINE_NAME) line.name = part.bytes;
      if (part.number == XLINE_TIMESTAMP_NS) line.time = (int64_t)part.value;
    }
    bytes_add(&merge->lines, &line, sizeof line);
  }
}

// Programs in /host:metadata are looked up by their ids, so those are kept.
static void number_entries(struct bytes *table, enum table kind, bool keep_ids) {
  const uint64_t hashed_ids_from = UINT64_C(1) << 40;
  struct entry *entries = LIST(struct entry, *table);
  size_t count = LENGTH(struct entry, *table);
  uint64_t highest = 0;
  for (size_t i = 0; i < count; i++)
    if (entries[i].id < hashed_ids_from) highest = MAX(highest, entries[i].id);
  if (kind == STATS) sort(table, sizeof *entries, by_name);
  for (size_t i = 0; i < count; i++) {
    entries[i].is_repeat =
        kind == STATS && entries[i].plane && i && span_equal(entries[i].name, entries[i - 1].name);
    if (entries[i].is_repeat)
      entries[i].new_id = entries[i - 1].new_id;
    else
      entries[i].new_id = !entries[i].plane || keep_ids ? entries[i].id : ++highest;
  }
  sort(table, sizeof *entries, by_plane_and_id);
}

// An id that its plane never defined must not come to mean another plane's entry.
static uint64_t new_id(const struct merge *merge, enum table kind, size_t plane, uint64_t id) {
  const struct bytes *table = &merge->tables[kind];
  if (!plane) return id;
  const struct entry *found = table->size
                                  ? bsearch(&(struct entry){plane, id}, table->data,
                                            LENGTH(struct entry, *table), sizeof *found, by_plane_and_id)
                                  : NULL;
  return found ? found->new_id : INT64_MAX;
}

static void put_stat(struct merge *merge, uint32_t number, size_t plane, struct span stat) {
  size_t start = bytes_open(merge->out, number);
  bytes_put_int(merge->out, XSTAT_METADATA_ID,
                new_id(merge, STATS, plane, proto_find(stat, XSTAT_METADATA_ID).value));
  struct proto_field field;
  EACH_FIELD (merge, field, stat) {
    if (field.number == XSTAT_REF) field.value = new_id(merge, STATS, plane, field.value);
    if (field.number != XSTAT_METADATA_ID) bytes_put_field(merge->out, &field);
  }
  bytes_close(merge->out, start);
}

// The list may be packed or not.
static void put_children(struct merge *merge, size_t plane, const struct proto_field *field) {
  if (field->wire == PROTO_VARINT)
    bytes_put_int(merge->out, XMETADATA_CHILD, new_id(merge, EVENTS, plane, field->value));
  for (struct cursor ids = proto_message(field->bytes); cursor_left(&ids);)
    bytes_put_int(merge->out, XMETADATA_CHILD, new_id(merge, EVENTS, plane, proto_varint(&ids)));
}

static void put_entry(struct merge *merge, enum table kind, const struct entry *entry) {
  size_t pair = bytes_open(merge->out, kind == STATS ? XPLANE_STAT_METADATA : XPLANE_EVENT_METADATA);
  bytes_put_int(merge->out, XMAP_KEY, entry->new_id);
  size_t value = bytes_open(merge->out, XMAP_VALUE);
  bytes_put_int(merge->out, XMETADATA_ID, entry->new_id);
  struct proto_field field;
  EACH_FIELD (merge, field, entry->metadata) {
    if (kind == EVENTS && field.number == XMETADATA_STAT)
      put_stat(merge, XMETADATA_STAT, entry->plane, field.bytes);
    else if (kind == EVENTS && field.number == XMETADATA_CHILD)
      put_children(merge, entry->plane, &field);
    else if (field.number != XMETADATA_ID)
      bytes_put_field(merge->out, &field);
  }
  bytes_close(merge->out, value);
  bytes_close(merge->out, pair);
}

static void list_events(struct merge *merge, const struct line *line, int64_t line_time) {
  uint64_t later_by = ((uint64_t)line->time - (uint64_t)line_time) * 1000;
  struct proto_field field, part;
  EACH_FIELD (merge, field, line->bytes) {
    if (field.number != XLINE_EVENT) continue;
    struct event event = {line->plane, LENGTH(struct event, merge->events), (int64_t)later_by, .timed = true,
                          .bytes = field.bytes};
    EACH_FIELD (merge, part, field.bytes) {
      if (part.number == XEVENT_OFFSET_PS) event.offset = (int64_t)(part.value + later_by);
      if (part.number == XEVENT_DURATION_PS) event.duration = (int64_t)part.value;
      if (part.number == XEVENT_OCCURRENCES) event.timed = false;
    }
    bytes_add(&merge->events, &event, sizeof event);
  }
}

static int by_start(const void *a, const void *b) {
  const struct event *first = a, *second = b;
  if (first->offset != second->offset) return COMPARE(first->offset, second->offset);
  return first->duration != second->duration ? COMPARE(second->duration, first->duration)
                                             : COMPARE(first->position, second->position);
}

static void put_event(struct merge *merge, const struct event *event) {
  size_t start = bytes_open(merge->out, XLINE_EVENT);
  bytes_put_int(merge->out, XEVENT_METADATA_ID,
                new_id(merge, EVENTS, event->plane, proto_find(event->bytes, XEVENT_METADATA_ID).value));
  if (event->timed) bytes_put_int(merge->out, XEVENT_OFFSET_PS, (uint64_t)event->offset);
  struct proto_field field;
  EACH_FIELD (merge, field, event->bytes) {
    if (field.number == XEVENT_STAT)
      put_stat(merge, XEVENT_STAT, event->plane, field.bytes);
    else if (field.number > XEVENT_OFFSET_PS)
      bytes_put_field(merge->out, &field);
  }
  bytes_close(merge->out, start);
  merge->result->events++;
}

// Lines with one id are one thread, seen by different tracers. The first says what it is called.
static void put_line(struct merge *merge, const struct line *lines, size_t count) {
  int64_t time = lines[0].time;
  for (size_t i = 1; i < count; i++) time = MIN(time, lines[i].time);
  merge->events.size = 0;
  for (size_t i = 0; i < count; i++) list_events(merge, &lines[i], time);
  sort(&merge->events, sizeof(struct event), by_start);
  size_t start = bytes_open(merge->out, XPLANE_LINE);
  bytes_put_int(merge->out, XLINE_ID, lines[0].id);
  bytes_put_span(merge->out, XLINE_NAME, lines[0].name);
  bytes_put_int(merge->out, XLINE_TIMESTAMP_NS, (uint64_t)time);
  for (size_t i = 0; i < LENGTH(struct event, merge->events); i++)
    put_event(merge, &LIST(struct event, merge->events)[i]);
  struct proto_field field;
  EACH_FIELD (merge, field, lines[0].bytes)
    if (field.number > XLINE_EVENT) bytes_put_field(merge->out, &field);
  bytes_close(merge->out, start);
}

static int by_id(const void *a, const void *b) {
  const struct line *first = a, *second = b;
  return first->id != second->id ? COMPARE(first->id, second->id)
                                 : COMPARE(first->position, second->position);
}

static int by_line_name(const void *a, const void *b) {
  int order = compare_spans(((const struct line *)a)->name, ((const struct line *)b)->name);
  return order ? order : by_id(a, b);
}

static void put_lines(struct merge *merge, bool sort_by_name, int64_t start) {
  struct line *lines = LIST(struct line, merge->lines);
  size_t count = LENGTH(struct line, merge->lines);
  sort(&merge->lines, sizeof *lines, by_id);
  for (size_t first = 0, end; first < count; first = end) {
    struct span name = lines[first].name;
    for (end = first; end < count && lines[end].id == lines[first].id; end++)
      if (!name.size) name = lines[end].name;
    // A line that began a moment before the capture keeps its wall time, and so then must the thread's
    // others.
    bool after_start = true;
    for (size_t i = first; i < end; i++) after_start &= lines[i].time >= start || lines[i].time < start / 2;
    for (size_t i = first; i < end; i++) {
      lines[i].name = name;
      if (after_start && lines[i].time >= start) lines[i].time -= start;
    }
  }
  if (sort_by_name) sort(&merge->lines, sizeof *lines, by_line_name);
  for (size_t first = 0, end; first < count; first = end) {
    for (end = first + 1; end < count && lines[end].id == lines[first].id;) end++;
    put_line(merge, lines + first, end - first);
  }
}

void planes_merge(const struct span *planes, size_t count, struct span name, int64_t start, struct bytes *out,
                  struct plane_result *result) {
  struct merge merge = {out, result};
  for (size_t plane = 0; plane < count; plane++) list_contents(&merge, plane, planes[plane]);
  number_entries(&merge.tables[EVENTS], EVENTS, span_is(name, "/host:metadata"));
  number_entries(&merge.tables[STATS], STATS, false);
  size_t opened = bytes_open(out, XSPACE_PLANE);
  bytes_put_int(out, XPLANE_ID, proto_find(planes[0], XPLANE_ID).value);
  bytes_put_span(out, XPLANE_NAME, name);
  put_lines(&merge, span_starts_with(name, "/host:"), start);
  for (enum table kind = EVENTS; kind <= STATS; kind++)
    for (size_t i = 0; i < LENGTH(struct entry, merge.tables[kind]); i++)
      if (!LIST(struct entry, merge.tables[kind])[i].is_repeat)
        put_entry(&merge, kind, &LIST(struct entry, merge.tables[kind])[i]);
  struct proto_field field;
  for (size_t plane = 0; plane < count; plane++)
    EACH_FIELD (&merge, field, planes[plane])
      if (field.number == XPLANE_STAT) put_stat(&merge, XPLANE_STAT, plane, field.bytes);
  bytes_close(out, opened);
  struct bytes *lists[] = {&merge.tables[EVENTS], &merge.tables[STATS], &merge.lines, &merge.events};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    out->failed |= lists[i]->failed;
    bytes_free(lists[i]);
  }
}
