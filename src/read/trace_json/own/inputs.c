// The inputs of an export, as "sonde_inputs" lists them.
#include "model/finish/finish.h"
#include "model/split.h"
#include "read/trace_json/reading.h"

static void add_entries(export_list *list, const struct json_node *rows) {
  JSON_EACH (row, rows) {
    struct span name = json_member_text(row, "name");
    ARRAY_PUSH(*list, (struct export_entry){name.size ? span_copy(name) : NULL,
                                            provenance_parse(json_member_text(row, "source"))});
  }
}

static void list_from_head(struct span head, export_list *list) {
  AUTO_BUFFER text = {0};
  buffer_add(&text, head);
  AUTO(json_close) struct json json = json_open(&text);
  json_enter(&json, '{');
  for (struct span key; !list->count && json_next_member(&json, &key);) {
    struct span value = json_value(&json).text;
    if (json.failed_at || !span_is(key, "sonde_inputs")) continue;
    AUTO(json_tree_free) struct json_tree tree;
    add_entries(list, own_parse(&tree, value));
  }
}

enum export_kind list_own_export(struct span head, export_list *list) {
  if (!span_contains(head, "\"sonde")) return NO_EXPORT;
  bool has_list = span_contains(head, "\"sonde_inputs\"");
  if (!has_list && !span_contains(head, "\"sonde\":")) return NO_EXPORT;
  if (has_list) list_from_head(head, list);
  // A tool that wrote the file again may have put the list anywhere.
  if (has_list || !span_starts_with(head, "{\"displayTimeUnit\":\"ns\"")) return EXPORT_LISTED;
  // The first event names a process, and among several inputs that name ends with its input's.
  span_take_until(&head, '\n');
  if (!span_contains(span_take_until(&head, '\n'), ")\"")) ARRAY_PUSH(*list, (struct export_entry){0});
  return EXPORT_UNLISTED;
}

uint32_t own_input_of(const struct own_file *file, const struct json_node *row, struct span title) {
  int64_t input = file->list ? json_member_int(row, "input", 0)
                             : (int64_t)strings_find(&file->names, input_in_title(title)) - 1;
  return input >= 0 && (size_t)input < file->contents->traces.count ? (uint32_t)input : 0;
}

// A title without the name of the trace's input.
static string_id untitled(struct trace *trace, struct span title) {
  struct span input = trace_span(trace, trace->name);
  size_t ending = input.size + strlen(" ()");
  if (trace->name && title.size >= ending) {
    struct span rest = span_after(title, title.size - ending);
    if (span_take_prefix(&rest, " (") && span_equal((struct span){rest.data, input.size}, input))
      title.size -= ending;
  }
  return strings_add(&trace->strings, title);
}

static void remove_titles(struct trace *trace) {
  EACH_TABLE (id)
    EACH_COLUMN (column, schema_table(id))
      for (size_t i = 0; column->flags & TITLED && i < trace_row_count(trace, id); i++) {
        void *row = trace_row(trace, id, i);
        column_set(column, row, untitled(trace, trace_span(trace, (string_id)column_get(column, row))));
      }
}

static void take_apart(struct own_file *file, const struct reading *reading) {
  struct trace *whole = reading->trace, *traces = file->contents->traces.items;
  for (size_t i = 0; i < whole->groups.count; i++) {
    AUTO(json_tree_free) struct json_tree tree;
    const struct json_node *own =
        own_parse(&tree, trace_span(whole, i < reading->own_groups.count ? reading->own_groups.items[i] : 0));
    ARRAY_PUSH(file->owners[TABLE_GROUPS],
               own_input_of(file, own, trace_span(whole, whole->groups.items[i].name)));
  }
  pair_ends(whole, NULL);
  trace_split(whole, file->owners, traces, file->contents->traces.count);
  ARRAY_EACH (trace, file->contents->traces) {
    size_t input = (size_t)(trace - traces);
    trace->name = strings_add(&trace->strings, file->list ? span_of(file->contents->list.items[input].name)
                                                          : file->names.list.items[input]);
    remove_titles(trace);
  }
}

static void apply_entry(struct trace *trace, const struct json_node *entry, bool has_tables) {
  struct extent of_events = trace->extent;
  own_take_columns(&trace->strings, TABLE_INPUT, trace, entry);
  trace->extent.end = MAX(trace->extent.start, trace->extent.end);
  if (of_events.known) extent_cover(&trace->extent, of_events.start, of_events.end);
  if (trace->lacks_wall_time) trace->clock.count = 0;
  add_own_warnings(trace, entry);
  if (!has_tables && trace->leak_check == LEAKS_LISTED) trace->leak_check = LEAKS_UNKNOWN;
}

static void apply_list(const struct own_file *file) {
  struct trace *trace = file->contents->traces.items;
  JSON_EACH (entry, file->list) apply_entry(trace++, entry, file->root);
}

void make_inputs(struct reading *reading, const struct own_members *members, const uint32_t *tracks,
                 struct contents *contents) {
  struct trace *whole = reading->trace;
  AUTO(json_tree_free) struct json_tree root, list;
  struct own_file file = {contents, own_parse(&root, members->tables), own_parse(&list, members->inputs)};
  add_entries(&contents->list, file.list);
  if (!contents->list.count) file.list = NULL;
  bool can_split = file.list || find_unlisted_inputs(&file, reading);
  size_t count = file.list ? contents->list.count : file.names.list.count;
  bool splits = can_split && count > 1 && count <= reading->input_limit;
  NOTE(&whole->notes, inputs_merged, count > 1 && !splits,
       "it was merged from %zu inputs that cannot be told apart, and is read as one; convert them again",
       count);
  if (count > 1 && !splits) file.list = NULL;
  ARRAY_EXTEND(contents->traces, splits ? count : 1, 0);
  size_t other_allocations = whole->allocations.count;
  add_own_lists(reading, &file, tracks);
  for (size_t i = other_allocations; i < whole->allocations.count; i++)
    if (!whole->allocations.items[i].untimed)
      extent_cover(&whole->extent, whole->allocations.items[i].time, whole->allocations.items[i].time);
  if (whole->samples.count || file.root) resolve_stacks(whole, members->stack_frames);
  if (splits) {
    take_apart(&file, reading);
  } else {
    contents->traces.items[0] = *whole;
    *whole = (struct trace){0};
  }
  add_own_events_and_dispatches(&file);
  if (file.list)
    apply_list(&file);
  else
    apply_unlisted_outcome(&file);
  EACH_TABLE (table) ARRAY_FREE(file.owners[table]);
  strings_free(&file.names);
}
