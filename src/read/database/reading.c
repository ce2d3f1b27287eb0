#include "read/database/reading.h"

#include <inttypes.h>

#include "base/utf8.h"

void pair_map_set(struct pair_map *map, int64_t a, int64_t b, uint32_t value) {
  uint32_t row = keys_add(&map->keys, (uint64_t)a, (uint64_t)b);
  ARRAY_EXTEND(map->values, (size_t)row + 1, 0);
  map->values.items[row] = value;
}

uint32_t pair_map_get(const struct pair_map *map, int64_t a, int64_t b, uint32_t otherwise) {
  uint32_t row = keys_find(&map->keys, (uint64_t)a, (uint64_t)b);
  return row == NONE ? otherwise : map->values.items[row];
}

void pair_map_free(struct pair_map *map) {
  keys_free(&map->keys);
  ARRAY_FREE(map->values);
}

static void note_skipped_tables(struct database_reading *reading) {
  struct database *database = &reading->database;
  AUTO_BUFFER list = {0};
  int64_t total = 0;
  for (string_id id = 1; id < database->tables.count; id++) {
    const char *name = strings_text(&database->names, id);
    int64_t count = database->tables.items[id].used ? 0 : database_count(database, name);
    if (!count) continue;
    const char *shown = trace_text(reading->trace, reading_text(reading, span_of(name)));
    buffer_format(&list, "%s%s (%" PRId64 ")", total ? ", " : "", shown, count);
    total += count;
  }
  NOTE(&reading->trace->notes, table_skipped, total, "the rows of these tables are not read: %s",
       buffer_text(&list));
}

static void note_damage(struct database_reading *reading) {
  const struct database *database = &reading->database;
  note_list *notes = &reading->trace->notes;
  NOTE(notes, cut_short, database->cut_short,
       "the database is cut short; the rows before that point were read");
  NOTE(notes, database_log_read, database->log_read, "its -wal file was read too; keep the two together");
  NOTE(notes, database_unfinished, database->half_written,
       "a -journal or -wal file beside it was not applied in full, so rows may be missing or "
       "half written; once its writer has ended, open it with sqlite3 to settle that");
  for (string_id id = 1; id < database->tables.count; id++)
    if (database->tables.items[id].damage)
      NOTE(notes, table_damaged, 1, "tables were read only up to a fault, such as %s: %s",
           trace_text(reading->trace, reading_text(reading, strings_span(&database->names, id))),
           database->tables.items[id].damage);
}

void reading_free_maps(struct database_reading *reading) {
  pair_map_free(&reading->hosts);
  pair_map_free(&reading->devices);
  pair_map_free(&reading->tracks);
  pair_map_free(&reading->first_work);
  pair_map_free(&reading->device_names);
  keys_free(&reading->working);
  buffer_free(&reading->scratch);
}

bool database_read(struct input *input, const struct read_options *options, struct trace *trace,
                   bool (*fill)(struct database_reading *, struct error *), struct error *error) {
  struct blob blob;
  if (!input_open_blob(input, 0, trace, &blob, error)) return false;
  struct database_reading reading = {.trace = trace, .needs = options->needs};
  bool ok = database_open(&reading.database, blob, input->files.items[0], error) && fill(&reading, error);
  if (ok) {
    note_skipped_tables(&reading);
    note_damage(&reading);
    NOTE(&trace->notes, no_events, !trace->extent.known,
         "it holds no kernels, copies, calls or ranges: tracing was off, or nothing ran meanwhile");
  }
  progress_advance(options->progress, input->size);
  database_close(&reading.database);
  reading_free_maps(&reading);
  return ok;
}

struct rows reading_rows(struct database_reading *reading, const char *table, const char *columns,
                         const char *arguments) {
  AUTO_FREE char *all = memory_format("%s %s", columns, arguments);
  return database_rows(&reading->database, table, reading->needs & NEED_ARGUMENTS ? all : columns);
}

string_id reading_text(struct database_reading *reading, struct span text) {
  reading->scratch.count = 0;
  utf8_add_repaired(&reading->scratch, text);
  return strings_add(&reading->trace->strings, buffer_span(&reading->scratch));
}

static string_id numbered(struct trace *trace, const char *kind, int64_t number) {
  return number == UNKNOWN ? strings_add_text(&trace->strings, kind)
                           : strings_format(&trace->strings, "%s %" PRId64, kind, number);
}

uint32_t reading_thread(struct database_reading *reading, struct process process, int64_t tid,
                        string_id name) {
  struct trace *trace = reading->trace;
  uint32_t group = pair_map_get(&reading->hosts, process.key, 0, NONE);
  if (group == NONE) {
    string_id title = process.name ? process.name : numbered(trace, "Process", process.pid);
    group = trace_add_group(trace, (struct group){title, SIDE_HOST, process.pid});
    pair_map_set(&reading->hosts, process.key, 0, group);
  }
  uint32_t track = pair_map_get(&reading->tracks, group, tid, NONE);
  if (track != NONE) return track;
  track = trace_add_track(
      trace, (struct track){group, name ? name : numbered(trace, "thread", tid), tid, MAX(tid, 0)});
  pair_map_set(&reading->tracks, group, tid, track);
  return track;
}

uint32_t reading_device(struct database_reading *reading, struct process process, int64_t number,
                        string_id name) {
  struct trace *trace = reading->trace;
  struct group group = {name, SIDE_DEVICE, process.pid, (int64_t)MIN(MAX(number, 0), INT32_MAX) + 1, name};
  if (pair_map_get(&reading->device_names, name, 0, false))
    group.name = strings_format(&trace->strings, "%s (%s)", trace_text(trace, name),
                                trace_text(trace, numbered(trace, "process", process.pid)));
  pair_map_set(&reading->device_names, name, 0, true);
  keys_add(&reading->working, (uint64_t)process.key, 0);
  uint32_t id = trace_add_group(trace, group);
  pair_map_set(&reading->devices, process.key, number, id);
  return id;
}

uint32_t reading_stream(struct database_reading *reading, uint32_t device, const char *kind, int64_t number) {
  struct trace *trace = reading->trace;
  int64_t space = (int64_t)strings_add_text(&trace->strings, kind) << 32 | device;
  uint32_t track = pair_map_get(&reading->tracks, space, number, NONE);
  if (track != NONE) return track;
  track =
      trace_add_track(trace, (struct track){device, numbered(trace, kind, number), number, MAX(number, 0)});
  pair_map_set(&reading->tracks, space, number, track);
  return track;
}
