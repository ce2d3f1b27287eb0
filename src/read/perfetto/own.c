// Sonde's own packets, which src/write/perfetto/own.c writes. Slices take their names, times and arguments
// from the track events, and everything else comes from these rows.
#include "base/numbers.h"
#include "model/finish/finish.h"
#include "model/schema/rows.h"
#include "read/perfetto/reading.h"

uint32_t own_begin(struct reading *reading, int64_t time, string_id name) {
  struct own_reading *own = &reading->own;
  size_t next = reading->trace->slices.count - own->first_slice;
  // Events that have no row are a picture of other rows: threads' states, or the layout in cycles.
  if (own->ordered || next >= reading->trace->pending.stored_slices.count) return own->open = NONE;
  const struct stored_slice *row = &reading->trace->pending.stored_slices.items[next];
  ARRAY_PUSH(reading->trace->slices, (struct slice){time_clamp(time - own->shift), 0, name, row->track, NONE,
                                                    row->class, row->flags & STORED_SLICE_FLAGS});
  return own->open = (uint32_t)reading->trace->slices.count - 1;
}

void own_end(struct reading *reading, int64_t time) {
  struct own_reading *own = &reading->own;
  if (own->open == NONE) return;
  struct slice *slice = &reading->trace->slices.items[own->open];
  slice->duration = MAX(time_clamp(time - own->shift) - slice->start, 0);
  own->open = NONE;
}

// Back into the order of the original input, which settles ties in reports.
static void order_slices(struct reading *reading) {
  struct own_reading *own = &reading->own;
  struct trace *trace = reading->trace;
  size_t first = own->first_slice, count = trace->slices.count - first;
  own->ordered = true;
  own->open = NONE;
  if (!count || count != trace->pending.stored_slices.count) return;
  AUTO_FREE struct slice *slices = NEW(struct slice, count);
  AUTO_FREE bool *taken = NEW(bool, count);
  ARRAY_EACH (row, trace->pending.stored_slices) {
    if (row->index >= count || taken[row->index]) return;
    taken[row->index] = true;
  }
  for (size_t i = 0; i < count; i++)
    slices[trace->pending.stored_slices.items[i].index] = trace->slices.items[first + i];
  memcpy(trace->slices.items + first, slices, count * sizeof *slices);
  for (size_t i = 0; i < count; i++) ARRAY_PUSH(own->ids.rows[TABLE_SLICES], (uint32_t)(first + i));
  if (trace->details.count != trace->slices.count) return;
  AUTO_FREE struct slice_details *details = NEW(struct slice_details, count);
  for (size_t i = 0; i < count; i++)
    details[trace->pending.stored_slices.items[i].index] = trace->details.items[first + i];
  memcpy(trace->details.items + first, details, count * sizeof *details);
}

// Exports that were joined end to end have several, of which little can be added up.
static void add_further_input(struct trace *trace, const struct trace *input) {
  if (input->extent.known) extent_cover(&trace->extent, input->extent.start, input->extent.end);
  trace->lost_samples = saturating_add(trace->lost_samples, input->lost_samples);
  if (input->leak_check != LEAKS_NOT_CHECKED && trace->leak_check != LEAKS_UNKNOWN)
    trace->leak_check = input->leak_check;
  trace->rank = (struct rank){0};
}

static void add_input(struct reading *reading, struct trace *input) {
  struct trace *trace = reading->trace;
  reading->own.shift = time_clamp(input->export_shift);
  input->extent.end = MAX(input->extent.start, input->extent.end);
  if (reading->own.inputs > 1) {
    add_further_input(trace, input);
    return;
  }
  if (trace->extent.known) extent_cover(&input->extent, trace->extent.start, trace->extent.end);
  EACH_COLUMN (column, schema_table(TABLE_INPUT)) column_set(column, trace, column_get(column, input));
  trace->clock.count = 0;
  ARRAY_EACH (point, reading->file_clock)
    if (!input->lacks_wall_time)
      clock_add_point(&trace->clock, point->time - reading->own.shift, point->wall);
}

static bool add_row(struct reading *reading, enum table_id table, union any_row *row) {
  if (table == TABLE_INPUT) add_input(reading, &row->as_INPUT);
  if (table == TABLE_FLOWS) add_flow(reading->trace, row->as_FLOWS);
  if (table == TABLE_INPUT || table == TABLE_FLOWS) return true;
  if (table == TABLE_MEASURES) row->as_MEASURES.first_figure += (uint32_t)reading->own.first_figure;
  uint32_t id = trace_add_stored_row(reading->trace, table, row);
  if (schema_table(table)->is_lookup) ARRAY_PUSH(reading->own.ids.rows[table], id);
  return id != NONE;
}

static void read_rows(struct reading *reading, enum table_id table, struct span rows) {
  NOTE(&reading->trace->notes, newer_tables_skipped, table == TABLE_COUNT,
       "a later Sonde wrote it, and added facts that this one does not use");
  if (table == TABLE_COUNT || schema_table(table)->needs & ~reading->needs) return;
  if (table > TABLE_STORED_SLICES && !reading->own.ordered) order_slices(reading);
  struct stored_run run;
  stored_run_begin(&run, table);
  union any_row row;
  for (struct cursor in = proto_message(rows); cursor_left(&in);) {
    if (stored_row_take(&in, &run, &row, &reading->own.ids) && add_row(reading, table, &row)) continue;
    reading->own.damaged = true;
    NOTE(&reading->trace->notes, own_rows_damaged, 1,
         "some of what Sonde stored in it is damaged, and was left out");
    return;
  }
}

static void end_input(struct reading *reading) {
  struct own_reading *own = &reading->own;
  if (own->inside && own->understood && !own->ordered) order_slices(reading);
  own->inside = false;
}

static void begin_input(struct reading *reading, uint64_t version) {
  struct own_reading *own = &reading->own;
  end_input(reading);
  if (!own->inputs && reading->contents->traces.count == 1 && !reading->file_clock.count)
    ARRAY_APPEND(reading->file_clock, reading->trace->clock.items, reading->trace->clock.count);
  if (own->inputs && reading->contents->traces.count < reading->input_limit) begin_next_trace(reading);
  stored_ids_free(&own->ids);
  own->inside = true;
  own->understood = version <= SONDE_VERSION_NOW;
  own->ordered = false;
  own->inputs += own->understood;
  own->first_slice = reading->trace->slices.count;
  own->first_figure = reading->trace->figures.count;
  reading->trace->pending.stored_slices.count = 0;
  own->open = NONE;
  NOTE(&reading->trace->notes, newer_version, !own->understood,
       "a later Sonde wrote it, so only what a viewer shows was read; upgrade to get the rest");
}

static void add_entry(export_list *list, struct span entry) {
  struct span name = proto_find(entry, LISTED_NAME).bytes;
  ARRAY_PUSH(*list, (struct export_entry){name.size ? span_copy(name) : NULL,
                                          provenance_parse(proto_find(entry, LISTED_SOURCE).bytes)});
}

// The row of an input refers to a string only for its name, which it has only among several.
static bool is_only_input(struct span own) {
  struct cursor rows = proto_message(proto_find(own, SONDE_ROWS).bytes);
  struct stored_run run;
  stored_run_begin(&run, TABLE_INPUT);
  union any_row row;
  return stored_row_take(&rows, &run, &row, &(struct stored_ids){0});
}

enum export_kind list_own_inputs(struct span head, export_list *list) {
  enum export_kind kind = NO_EXPORT;
  struct proto_field packet, field;
  EACH_FIELD (packet, head) {
    struct span own = proto_find(packet.bytes, PACKET_SONDE).bytes;
    if (proto_find(own, SONDE_BEGIN).value > SONDE_VERSION_NOW) {
      export_list_free(list);
      return NO_EXPORT;
    }
    if (own.size && !kind) kind = proto_find(own, SONDE_LISTED).number ? EXPORT_LISTED : EXPORT_UNLISTED;
    EACH_FIELD (field, own)
      if (field.number == SONDE_LISTED) add_entry(list, field.bytes);
    if (!proto_find(own, SONDE_ROWS).number) continue;
    if (kind == EXPORT_UNLISTED && is_only_input(own)) ARRAY_PUSH(*list, (struct export_entry){0});
    return kind;
  }
  // No input's rows were reached, so the list may go on.
  export_list_free(list);
  return kind;
}

void read_own(struct reading *reading, struct span bytes) {
  struct own_reading *own = &reading->own;
  struct proto_field field;
  uint64_t table = 0;
  EACH_FIELD (field, bytes) {
    if (field.number == SONDE_BEGIN) begin_input(reading, field.value);
    if (field.number == SONDE_END) end_input(reading);
    if (field.number == SONDE_WARNING) note_original_warning(&reading->trace->notes, field.bytes);
    if (field.number == SONDE_LISTED) add_entry(&reading->contents->list, field.bytes);
    if (!own->inside || !own->understood) continue;
    if (field.number == SONDE_TEXT) ARRAY_PUSH(own->ids.strings, add_text(reading, field.bytes));
    if (field.number == SONDE_TABLE) table = field.value;
    if (field.number == SONDE_ROWS) read_rows(reading, stored_table_numbered(table), field.bytes);
  }
}

static int compare_facts(const void *a, const void *b) {
  return COMPARE(((const struct facts *)a)->slice, ((const struct facts *)b)->slice);
}

void settle_own(struct reading *reading) {
  struct trace *trace = reading->trace;
  if (!reading->own.inputs) return;
  if ((reading->own.inside || reading->own.damaged) && trace->leak_check == LEAKS_LISTED)
    trace->leak_check = LEAKS_UNKNOWN;
  end_input(reading);
  ARRAY_SORT(trace->facts, compare_facts);
  if (trace->steps.count || trace->pending.steps.count) steps_settle_given(trace);
  NOTE(&trace->notes, inputs_merged, reading->own.inputs > 1,
       "it is %zu exports joined end to end, and is read as one input; merge them with sonde convert",
       reading->own.inputs);
}
