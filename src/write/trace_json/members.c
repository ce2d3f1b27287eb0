// The pieces that events are made of.
#include "write/trace_json/export.h"
#include <inttypes.h>

void event_open(struct json_export *export, const char *phase, struct span name, uint32_t pid, uint32_t tid) {
  sink_drain(export->sink);
  buffer_add_text(export->out, export->wrote_event ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
  export->wrote_event = true;
  buffer_add_text(export->out, phase);
  buffer_add_text(export->out, "\",\"name\":");
  json_put_string(export->out, name);
  buffer_add_text(export->out, ",\"pid\":");
  buffer_add_unsigned(export->out, pid);
  buffer_add_text(export->out, ",\"tid\":");
  buffer_add_unsigned(export->out, tid);
}

void put_time(buffer *out, const char *key, int64_t nanoseconds) {
  uint64_t size = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds, rest = size % 1000;
  json_put_key(out, key);
  if (nanoseconds < 0) buffer_add_char(out, '-');
  buffer_add_unsigned(out, size / 1000);
  const char decimals[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                           (char)('0' + rest % 10)};
  if (rest) buffer_add(out, (struct span){decimals, sizeof decimals});
}

void put_known_text(struct json_export *export, const char *key, string_id text) {
  if (text) json_put_text_member(export->out, key, trace_span(export->trace, text));
}

void put_title(struct json_export *export, const char *key, const char *name) {
  AUTO_FREE char *title = title_in_input(export->trace, name, export->inputs.count > 1);
  json_put_text_member(export->out, key, span_of(title));
}

void put_input(const struct json_export *export) {
  if (export->inputs.count > 1)
    json_put_int_member(export->out, "input", export->input - export->inputs.items);
}

static void put_column(struct json_export *export, const struct schema_column *column, const char *key,
                       int64_t value) {
  buffer *out = export->out;
  if (column->type == TYPE_ROW && column->target == TABLE_TRACKS) {
    json_put_int_member(out, "pid", pid_of(export, (uint32_t)value));
    json_put_int_member(out, "tid", tid_of(export, (uint32_t)value, 0));
    return;
  }
  if (column->flags & TITLED) {
    put_title(export, key, trace_text(export->trace, (string_id)value));
    return;
  }
  json_put_key(out, key);
  switch (column->type) {
  case TYPE_TEXT: json_put_string(out, trace_span(export->trace, (string_id)value)); break;
  case TYPE_CHOICE: json_put_string(out, span_of(column->choices[value])); break;
  case TYPE_FLAG: buffer_add_text(out, "true"); break;
  case TYPE_ADDRESS: buffer_format(out, "\"%" PRIx64 "\"", (uint64_t)value); break;
  case TYPE_REAL: json_put_double(out, real_of_bits(value)); break;
  case TYPE_ROW: buffer_add_unsigned(out, stack_id(export, (uint32_t)value)); break;
  default: buffer_add_int(out, value);
  }
}

void put_own_columns(struct json_export *export, enum table_id id, const void *row) {
  const struct schema_table *table = schema_table(id);
  EACH_COLUMN (column, table)
    if (column_is_known(column, row) && column_json_name(column))
      put_column(export, column, column_json_name(column), column_get(column, row));
}

void put_warnings(buffer *out, const note_list *notes) {
  ARRAY_EACH (note, *notes) {
    if (note->severity != SEVERITY_WARNING) continue;
    json_put_separator(out);
    json_put_string(out, span_of(note->message));
  }
}

void layout_event_close(buffer *out) { buffer_add_text(out, ",\"sonde\":\"layout\"}"); }

void put_layout_name(struct json_export *export, const char *event, uint32_t pid, uint32_t tid,
                     struct span name) {
  event_open(export, "M", span_of(event), pid, tid);
  json_put_open(export->out, "args", '{');
  json_put_text_member(export->out, "name", name);
  buffer_add_char(export->out, '}');
  layout_event_close(export->out);
}
