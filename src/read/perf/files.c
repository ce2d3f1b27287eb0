// The files of a recording: their headers, their attr and feature tables, and their order.
#include <inttypes.h>
#include <unistd.h>

#include "base/files.h"
#include "read/perf/header.h"
#include "read/perf/records.h"

static bool read_attrs(struct perf_chunk *chunk, const struct perf_header *header, struct window *window,
                       struct error *error) {
  enum { SMALLEST_ENTRY = 64 + 16 };
  uint64_t entry_size = header->attr_entry_size, id_bytes = 0;
  if (entry_size < SMALLEST_ENTRY || header->attrs.size < entry_size ||
      !perf_section_fits(header->attrs, window->blob.size)) {
    error_set(error, "its table of events is missing or damaged, so its samples cannot be decoded");
    return FAIL_FIX(error, "copy the file again, or record again");
  }
  AUTO_BUFFER table = {0};
  buffer_add(&table, window_get(window, header->attrs.offset, header->attrs.size));
  for (struct cursor cursor = cursor_over(buffer_span(&table), header->swapped);
       cursor_left(&cursor) >= entry_size;) {
    struct span attr = cursor_bytes(&cursor, entry_size - 16);
    struct perf_section ids = perf_take_section(&cursor);
    // The lists cannot add up to more than the file, however a damaged table overlaps them.
    if (!perf_section_fits(ids, window->blob.size) || (id_bytes += ids.size) > window->blob.size)
      ids.size = 0;
    perf_attrs_add(&chunk->attrs, attr, window_get(window, ids.offset, ids.size), header->swapped);
  }
  return true;
}

static void read_event_types(struct perf_recording *recording, struct perf_chunk *chunk, struct span table) {
  enum { NAME_SIZE = 64 };
  for (struct cursor cursor = cursor_over(table, chunk->swapped); cursor_left(&cursor) >= 8 + NAME_SIZE;) {
    uint64_t config = cursor_u64(&cursor);
    string_id name = strings_add(&recording->trace->strings, cursor_padded_text(&cursor, NAME_SIZE));
    ARRAY_PUSH(chunk->attrs.names, (struct attr_name){NAME_TRACEPOINT_TABLE, name, NAMES_CONFIG, config});
  }
}

static void read_features(struct perf_recording *recording, struct perf_chunk *chunk,
                          const struct perf_header *header, struct window *window) {
  uint64_t entry = header->data.offset + header->data.size;
  bool missing = false;
  for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
    if (!perf_has_feature(header, feature)) continue;
    struct cursor cursor = cursor_over(window_get(window, entry, 16), header->swapped);
    struct perf_section section = perf_take_section(&cursor);
    entry += 16;
    if (cursor.failed || !perf_section_fits(section, window->blob.size))
      missing = true;
    else
      perf_apply_feature(recording, chunk, feature, window_get(window, section.offset, section.size));
  }
  NOTE(&recording->trace->notes, cut_short, missing,
       "%sthe end of the file is missing: its samples are whole, but build ids and event names may be lost",
       chunk->name);
}

static bool read_seekable(struct perf_recording *recording, struct perf_part *part,
                          const struct perf_header *header, struct window *window, struct error *error) {
  struct perf_chunk *chunk = part->chunk;
  if (!read_attrs(chunk, header, window, error)) return false;
  read_event_types(recording, chunk,
                   window_get(window, header->event_types.offset, header->event_types.size));
  chunk->in_directory = perf_has_feature(header, FEATURE_DIRECTORY);
  part->start = MIN(header->data.offset, part->end);
  part->cut = !header->data.size || !perf_section_fits(header->data, part->end);
  if (!part->cut) {
    part->end = header->data.offset + header->data.size;
    read_features(recording, chunk, header, window);
  } else if (!header->data.size) {
    NOTE(&recording->trace->notes, unfinished, 1,
         "%sperf was killed or is still running, so the samples that it had not yet written are missing",
         chunk->name);
  } else {
    NOTE(&recording->trace->notes, cut_short, 1,
         "%sthe file is cut short: it holds %" PRIu64 " of its %" PRIu64
         " bytes of records. Copy it again to get the rest",
         chunk->name, part->end - part->start, header->data.size);
  }
  return true;
}

static bool read_header(struct perf_recording *recording, struct perf_part *part, struct error *error) {
  struct window window = {.blob = part->blob, .step = 16 << 10};
  struct perf_header header;
  struct span head = window_get(&window, 0, FILE_HEADER_SIZE);
  bool ok = span_starts_with(head, "PERFILE2") || span_starts_with(head, "2ELIFREP") ||
            FAIL(error, "it does not begin as a perf.data file does");
  ok = ok && (perf_header_parse(head, &header) || FAIL(error, "it is cut short inside its header"));
  if (!ok) error_set_fix(error, "copy the file again, or record again");
  if (ok) {
    part->chunk->swapped = header.swapped;
    part->start = PIPE_HEADER_SIZE;
    ok = header.is_pipe || read_seekable(recording, part, &header, &window, error);
  }
  return window_finish(&window, error) && ok;
}

// The time of the first record that has one, or 0. A chunk of perf record -z after the first has none,
// since it cannot be decoded on its own.
static uint64_t first_time_of(const struct perf_part *part) {
  struct perf_records records;
  struct perf_record run, record;
  struct perf_sample sample;
  struct error ignored;
  uint64_t time = 0;
  perf_records_open(&records, part, 1, NULL, NULL);
  while (!time && perf_records_next(&records, &run))
    while (!time && run.type == RECORD_SAMPLE && perf_run_next(&run.body, part->chunk->swapped, &record))
      if (perf_sample_decode(&part->chunk->attrs, &record, part->chunk->swapped, &sample)) time = sample.time;
  perf_records_close(&records, &ignored);
  return time;
}

// A chunk's name here ends in a colon, which sorts after the dot before a stamp. So the chunk that was still
// being written, which has no stamp, comes last.
static int compare_names(const void *a, const void *b) {
  return strcmp(((const struct perf_part *)a)->chunk->name, ((const struct perf_part *)b)->chunk->name);
}

static int compare_first_times(const void *a, const void *b) {
  const struct perf_part *first = a, *second = b;
  if (first->first_time != second->first_time) return COMPARE(first->first_time, second->first_time);
  return compare_names(a, b);
}

// Names carry the device's local time, which can go backwards. A chunk with no time of its own follows
// the one whose name comes before.
static void order_chunks(struct perf_recording *recording) {
  uint64_t time = 0;
  ARRAY_SORT(recording->parts, compare_names);
  ARRAY_EACH (part, recording->parts) {
    uint64_t own = first_time_of(part);
    part->first_time = time = own ? own : time + 1;
  }
  ARRAY_SORT(recording->parts, compare_first_times);
}

static bool add_part(struct perf_recording *recording, struct input *input, size_t file,
                     struct perf_chunk *chunk, struct error *error) {
  struct perf_part part = {
      .chunk = chunk, .has_header = !chunk, .is_trusted = recording->options->is_own_recording};
  if (!input_open_blob(input, file, recording->trace, &part.blob, error)) return false;
  part.end = part.blob.size;
  if (!chunk) {
    part.chunk = NEW(struct perf_chunk, 1);
    part.chunk->name = input->files.count > 1 ? memory_format("%s: ", path_name(input->files.items[file]))
                                              : memory_copy_text("");
  }
  ARRAY_PUSH(recording->parts, part);
  return chunk || read_header(recording, &ARRAY_LAST(recording->parts), error);
}

static void close_last_part(struct perf_recording *recording) {
  struct perf_part part = recording->parts.items[--recording->parts.count];
  close(part.blob.descriptor);
  if (!part.has_header) return;
  perf_attrs_free(&part.chunk->attrs);
  free(part.chunk->name);
  free(part.chunk);
}

// N for the name "WHOLE.N", and otherwise -1.
static int64_t part_number(const char *name, const char *whole) {
  struct span rest = span_of(name);
  int64_t number;
  bool is_part = span_take_prefix(&rest, whole) && span_take_prefix(&rest, ".") && span_to_int(rest, &number);
  return is_part && number >= 0 && number < INT32_MAX ? number : -1;
}

static bool add_directory_part(struct perf_recording *recording, struct input *input, const char *folder,
                               const char *name, struct error *error) {
  ARRAY_PUSH(input->files, path_join(folder, name));
  bool ok = add_part(recording, input, 1, recording->parts.items[0].chunk, error);
  free(input->files.items[--input->files.count]);
  if (!ok) return FAIL_IN(error, "%s", name);
  return true;
}

// perf record --threads keeps the samples in data.0, data.1 and so on, beside the file with the header.
static bool add_directory_parts(struct perf_recording *recording, struct input *input, struct error *error) {
  AUTO_FREE char *folder = path_folder(input->files.items[0]);
  AUTO(text_list_free) text_list names = {0};
  int64_t expected = 1, found = 0;
  bool ok = folder_list(folder, &names, error);
  for (size_t i = 0; ok && i < names.count; i++) {
    int64_t number = part_number(names.items[i], path_name(input->files.items[0]));
    if (number < 0) continue;
    expected = MAX(expected, number + 1);
    found++;
    ok = add_directory_part(recording, input, folder, names.items[i], error);
  }
  NOTE(&recording->trace->notes, parts_missing, MAX(expected - found, 0),
       "its samples are in data.0, data.1 and so on, which are not all beside it; give the whole folder");
  return ok;
}

static bool open_only_file(struct perf_recording *recording, struct input *input, struct error *error) {
  if (!add_part(recording, input, 0, NULL, error)) return false;
  struct perf_part *part = &recording->parts.items[0];
  // A capture's inode table needs a time for the mappings that were there from the start.
  if (input->symbols) part->first_time = first_time_of(part);
  return !part->chunk->in_directory || add_directory_parts(recording, input, error);
}

bool perf_open_files(struct perf_recording *recording, struct input *input, struct error *error) {
  allow_many_open_files();
  if (input->files.count == 1) return open_only_file(recording, input, error);
  for (size_t file = 0; file < input->files.count; file++) {
    size_t opened = recording->parts.count;
    if (add_part(recording, input, file, NULL, error)) continue;
    error_set_subject(error, "%s", path_name(input->files.items[file]));
    if (error->system_code) return false;
    NOTE(&recording->trace->notes, chunk_unreadable, 1, "a chunk was left out: %s", error->message);
    if (recording->parts.count > opened) close_last_part(recording);
  }
  order_chunks(recording);
  return recording->parts.count > 0;
}

void perf_close_files(struct perf_recording *recording) {
  while (recording->parts.count) close_last_part(recording);
  ARRAY_FREE(recording->parts);
}

bool perf_has_stack_copies(const struct perf_recording *recording) {
  ARRAY_EACH (part, recording->parts)
    ARRAY_EACH (attr, part->chunk->attrs.list)
      if (attr->sample_type & SAMPLE_STACK_USER) return true;
  return false;
}
