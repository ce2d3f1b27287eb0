// What the format has no place for, in packets that viewers pass over. src/read/perfetto/own.c reads them.
#include "base/threads.h"
#include "write/perfetto/export.h"

enum { RUN_BYTES = 128 << 10 };

static void put_own_int(buffer *out, uint32_t number, uint64_t value) {
  size_t packet = packet_open(out, PLAIN_SEQUENCE), own = proto_open(out, PACKET_SONDE);
  proto_put_int(out, number, value);
  proto_close(out, own);
  proto_close(out, packet);
}

static void flush_run(struct export *export, struct row_packer *packer) {
  if (!packer->rows.count) return;
  buffer *out = packer->out;
  size_t packet = packet_open(out, PLAIN_SEQUENCE), body = proto_open(out, PACKET_SONDE);
  for (; packer->texts_written < packer->texts.count; packer->texts_written++)
    proto_put_bytes(out, SONDE_TEXT, trace_span(export->trace, packer->texts.items[packer->texts_written]));
  proto_put_int(out, SONDE_TABLE, schema_table(packer->run.table)->number);
  proto_put_bytes(out, SONDE_ROWS, buffer_span(&packer->rows));
  proto_close(out, body);
  proto_close(out, packet);
  if (out == &export->sink->bytes) sink_drain(export->sink);
  packer->rows.count = 0;
}

static void pack_row(struct export *export, struct row_packer *packer, enum table_id table, const void *row) {
  if (table != packer->run.table || packer->rows.count > RUN_BYTES) flush_run(export, packer);
  if (!packer->rows.count) stored_run_begin(&packer->run, table);
  stored_row_put(&packer->rows, &packer->run, row, &export->own.ids, &packer->texts);
}

static void put_row(struct export *export, enum table_id table, const void *row) {
  pack_row(export, &export->own.packer, table, row);
}

// Rows that others refer to are numbered in the order in which they are stored.
static void put_rows_in_use(struct export *export, enum table_id table) {
  const struct trace *trace = export->trace;
  for (uint32_t i = 0, next = 0; i < trace_row_count(trace, table); i++) {
    bool used = rows_in_use_hold(&export->own.in_use, trace, table, i);
    if (schema_table(table)->is_lookup) ARRAY_PUSH(export->own.ids.rows[table], used ? next++ : NONE);
    if (used) put_row(export, table, trace_row(trace, table, i));
  }
}

static void put_measures(struct export *export) {
  const struct trace *trace = export->trace;
  ARRAY_EACH (measure, trace->measures)
    for (uint32_t i = 0; i < measure->figure_count; i++)
      put_row(export, TABLE_FIGURES, &trace->figures.items[measure->first_figure + i]);
  uint32_t figures = 0;
  ARRAY_EACH (measure, trace->measures) {
    struct measure row = *measure;
    row.first_figure = figures;
    figures += row.figure_count;
    put_row(export, TABLE_MEASURES, &row);
  }
}

static void number_slices(struct export *export) {
  const struct trace *trace = export->trace;
  u32_array *indexes = &export->own.ids.rows[TABLE_SLICES];
  ARRAY_ALLOCATE(*indexes, trace->slices.count, export->options->threads);
  for (uint32_t i = 0, next = 0; i < trace->slices.count; i++)
    indexes->items[i] = slice_is_shown(&trace->slices.items[i]) ? next++ : NONE;
}

// These rows have no texts, so they need nothing of the packer that numbers those.
void export_own_slice_rows(struct export *export) {
  struct row_packer packer = {&export->sink->bytes};
  ARRAY_EACH (id, export->layout.shown) {
    const struct slice *slice = &export->trace->slices.items[*id];
    pack_row(export, &packer, TABLE_STORED_SLICES,
             &(struct stored_slice){export->own.ids.rows[TABLE_SLICES].items[*id], slice->track, slice->class,
                                    slice->flags & STORED_SLICE_FLAGS});
  }
  flush_run(export, &packer);
  buffer_free(&packer.rows);
}

// Work gets what it took from its launch, which a selection may have left out.
static void put_facts(struct export *export) {
  const struct trace *trace = export->trace;
  ARRAY_EACH (work, trace->work) put_row(export, TABLE_FACTS, &work->facts);
  ARRAY_EACH (facts, trace->facts) {
    const struct slice *slice = &trace->slices.items[facts->slice];
    if (slice_is_shown(slice) && !trace_is_work(trace, slice)) put_row(export, TABLE_FACTS, facts);
  }
}

static void put_steps_of_work(struct export *export) {
  const struct trace *trace = export->trace;
  ARRAY_EACH (work, trace->work)
    if (work->step != NONE)
      put_row(export, TABLE_STEP_MARKS,
              &(struct step_mark){work->facts.slice, trace->steps.items[work->step].number});
}

static void put_tables(struct export *export, enum table_id first, enum table_id end) {
  for (enum table_id table = first; table < end; table++) {
    if (table == TABLE_MEASURES)
      put_measures(export);
    else if (table == TABLE_FACTS)
      put_facts(export);
    else if (table == TABLE_STEP_MARKS)
      put_steps_of_work(export);
    else if (table != TABLE_FIGURES && schema_table(table)->is_stored)
      put_rows_in_use(export, table);
  }
  flush_run(export, &export->own.packer);
}

static void put_warnings(struct export *export, const note_list *notes) {
  buffer *out = &export->sink->bytes;
  ARRAY_EACH (note, *notes) {
    if (note->severity != SEVERITY_WARNING) continue;
    size_t packet = packet_open(out, PLAIN_SEQUENCE), own = proto_open(out, PACKET_SONDE);
    proto_put_text(out, SONDE_WARNING, span_of(note->message));
    proto_close(out, own);
    proto_close(out, packet);
  }
}

void export_own_list(struct export *export, const struct timeline *timeline) {
  buffer *out = &export->sink->bytes;
  ARRAY_EACH (trace, timeline->traces) {
    size_t packet = packet_open(out, PLAIN_SEQUENCE), own = proto_open(out, PACKET_SONDE);
    size_t entry = proto_open(out, SONDE_LISTED);
    if (export->several_inputs) proto_put_bytes(out, LISTED_NAME, trace_span(trace, trace->name));
    size_t source = proto_open(out, LISTED_SOURCE);
    provenance_put(out, timeline_provenance(timeline, trace));
    proto_close(out, source);
    proto_close(out, entry);
    proto_close(out, own);
    proto_close(out, packet);
  }
}

void export_own_head(struct export *export) {
  const struct trace *trace = export->trace;
  ARRAY_EXTEND(export->own.ids.strings, strings_count(&trace->strings), 0);
  export->own.packer.out = &export->sink->bytes;
  put_own_int(&export->sink->bytes, SONDE_BEGIN, SONDE_VERSION_NOW);
  put_warnings(export, &trace->notes);
  struct trace input = *trace;
  input.name = export->several_inputs ? trace->name : 0;
  input.export_shift = export->shift;
  input.lacks_wall_time = !trace->clock.count;
  put_row(export, TABLE_INPUT, &input);
  export->own.in_use = rows_in_use_find(trace);
  number_slices(export);
  put_tables(export, TABLE_GROUPS, TABLE_STORED_SLICES);
}

void export_own_prepare_tail(struct export *export) {
  export->own.packer.out = &export->own.tail;
  put_tables(export, TABLE_STORED_SLICES + 1, TABLE_COUNT);
}

void export_own_tail(struct export *export) {
  sink_write(export->sink, buffer_span(&export->own.tail));
  buffer_free(&export->own.tail);
  rows_in_use_free(&export->own.in_use);
  stored_ids_free(&export->own.ids);
  ARRAY_FREE(export->own.packer.texts);
  ARRAY_FREE(export->own.packer.rows);
  export->own = (struct own_export){0};
}

void export_own_end(struct export *export) { put_own_int(&export->sink->bytes, SONDE_END, 1); }
