// Sonde's own packets, which src/write/perfetto/own.c writes. Slices take their names, times and arguments
// from the track events, and everything else comes from these rows.
#include "base/numbers.h"
#include "model/finish.h"
#include "read/perfetto/reading.h"

uint32_t own_begin(struct reading *reading, int64_t time, string_id name) {
  struct own_reading *own = &reading->own;
  size_t next = reading->trace->slices.count - own->first_slice;
  // Events that have no row are a picture of other rows: the layout in cycles.
  if (own->ordered || next >= own->slices.count) return own->open = NONE;
  const struct stored_slice *row = &own->slices.items[next];
  ARRAY_PUSH(reading->trace->slices,
             (struct slice){time_clamp(time - own->input.shift), 0, name, row->track, NONE, row->class,
                            row->flags & (SLICE_ASYNC | SLICE_PROGRAM)});
  return own->open = (uint32_t)reading->trace->slices.count - 1;
}

void own_end(struct reading *reading, int64_t time) {
  struct own_reading *own = &reading->own;
  if (own->open == NONE) return;
  struct slice *slice = &reading->trace->slices.items[own->open];
  slice->duration = MAX(time_clamp(time - own->input.shift) - slice->start, 0);
  own->open = NONE;
}

// Back into the order of the original input, which settles ties in reports.
static void order_slices(struct reading *reading) {
  struct own_reading *own = &reading->own;
  struct trace *trace = reading->trace;
  size_t first = own->first_slice, count = trace->slices.count - first;
  own->ordered = true;
  own->open = NONE;
  if (!count || count != own->slices.count) return;
  AUTO_FREE struct slice *slices = NEW(struct slice, count);
  AUTO_FREE bool *taken = NEW(bool, count);
  ARRAY_EACH (row, own->slices) {
    if (row->place >= count || taken[row->place]) return;
    taken[row->place] = true;
  }
  for (size_t i = 0; i < count; i++) slices[own->slices.items[i].place] = trace->slices.items[first + i];
  memcpy(trace->slices.items + first, slices, count * sizeof *slices);
  for (size_t i = 0; i < count; i++) ARRAY_PUSH(own->ids.rows[STORED_SLICES], (uint32_t)(first + i));
  if (trace->details.count != trace->slices.count) return;
  AUTO_FREE struct slice_details *details = NEW(struct slice_details, count);
  for (size_t i = 0; i < count; i++) details[own->slices.items[i].place] = trace->details.items[first + i];
  memcpy(trace->details.items + first, details, count * sizeof *details);
}

// Among several inputs, a name says which it belongs to.
static string_id qualified(struct reading *reading, string_id name) {
  struct trace *trace = reading->trace;
  if (!reading->own.input.name || !name) return name;
  return strings_format(&trace->strings, "%s (%s)", trace_text(trace, name),
                        trace_text(trace, reading->own.input.name));
}

static void add_input(struct reading *reading, struct stored_input input) {
  struct trace *trace = reading->trace;
  bool first = reading->own.inputs == 1;
  reading->own.input = input;
  if (input.extent.known)
    extent_cover(&trace->extent, input.extent.start, MAX(input.extent.start, input.extent.end));
  if (first && trace->clock.count)
    trace->clock.items->time = time_clamp(trace->clock.items->time - input.shift);
  trace->rank = first && !input.name ? input.rank : (struct rank){0};
  trace->lost_samples = saturating_add(trace->lost_samples, input.lost_samples);
  trace->leak_check = MAX(trace->leak_check, input.leak_check);
}

static bool add_measure(struct reading *reading, struct measure measure) {
  struct trace *trace = reading->trace;
  size_t first = reading->own.first_figure + measure.first_figure;
  if (first + measure.figure_count > trace->figures.count) return false;
  const struct measure *last = trace->measures.count ? &ARRAY_LAST(trace->measures) : NULL;
  if (last && (last->dispatch > measure.dispatch ||
               (last->dispatch == measure.dispatch && last->figure_count != measure.figure_count)))
    return false;
  measure.first_figure = (uint32_t)first;
  ARRAY_PUSH(trace->measures, measure);
  return true;
}

// For a table that others refer to: the row's id in the trace. NONE for other tables.
static uint32_t add_referred_row(struct reading *reading, enum stored_table table, union stored_row *row) {
  struct trace *trace = reading->trace;
  switch (table) {
  case STORED_GROUPS:
    row->group.name = qualified(reading, row->group.name);
    row->group.device = qualified(reading, row->group.device);
    return trace_add_group(trace, row->group);
  case STORED_TRACKS: return trace_add_track(trace, row->track);
  case STORED_COUNTERS: ARRAY_PUSH(trace->counters, row->counter); return (uint32_t)trace->counters.count - 1;
  case STORED_DISPATCHES:
    ARRAY_PUSH(trace->dispatches, row->dispatch);
    return (uint32_t)trace->dispatches.count - 1;
  case STORED_EVENTS: return trace_add_event(trace, row->event);
  case STORED_MODULES: return stacks_add_module(&trace->stacks, row->module);
  case STORED_FRAMES: return stacks_add_frame(&trace->stacks, row->frame);
  case STORED_STACKS: return stacks_add(&trace->stacks, row->stack.caller, row->stack.frame);
  default: return NONE;
  }
}

static bool add_row(struct reading *reading, enum stored_table table, union stored_row *row) {
  struct trace *trace = reading->trace;
  switch (table) {
  case STORED_INPUT: add_input(reading, row->input); break;
  case STORED_COUNTER_POINTS: trace_add_counter_point(trace, row->counter_point); break;
  case STORED_AGGREGATES: ARRAY_PUSH(trace->aggregates, row->aggregate); break;
  case STORED_ROUNDS: ARRAY_PUSH(trace->rounds, row->round); break;
  case STORED_ALLOCATIONS:
    row->allocation.pool = qualified(reading, row->allocation.pool);
    row->allocation.leaked &= !row->allocation.release;
    ARRAY_PUSH(trace->allocations, row->allocation);
    break;
  case STORED_FIGURES:
    // A figure's name becomes a column's.
    if (!span_is_word(trace_span(trace, row->figure.name), "")) return false;
    ARRAY_PUSH(trace->figures, row->figure);
    break;
  case STORED_MEASURES: return add_measure(reading, row->measure);
  case STORED_SAMPLES: ARRAY_PUSH(trace->samples, row->sample); break;
  case STORED_STEPS: ARRAY_PUSH(trace->steps, row->step); break;
  case STORED_SLICES: ARRAY_PUSH(reading->own.slices, row->slice); break;
  case STORED_FACTS:
    if (!(trace->slices.items[row->facts.slice].flags & SLICE_HAS_FACTS)) trace_add_facts(trace, row->facts);
    break;
  case STORED_FLOWS: add_flow(trace, row->flow); break;
  case STORED_STEP_WORK: ARRAY_PUSH(trace->pending.steps, row->step_work); break;
  default: ARRAY_PUSH(reading->own.ids.rows[table], add_referred_row(reading, table, row));
  }
  return true;
}

static bool is_needed(unsigned needs, uint64_t table) {
  if (table == STORED_COUNTER_POINTS) return needs & NEED_SERIES;
  if (table == STORED_ALLOCATIONS) return needs & NEED_ALLOCATIONS;
  if (table == STORED_STEPS || table == STORED_FLOWS || table == STORED_STEP_WORK) return needs & NEED_WORK;
  return table < STORED_TABLE_COUNT;
}

static void read_rows(struct reading *reading, uint64_t table, struct span rows) {
  NOTE_INFO(&reading->trace->notes, "newer_tables_skipped", table >= STORED_TABLE_COUNT,
            "a later Sonde wrote it, and added facts that this one does not use");
  if (!is_needed(reading->needs, table)) return;
  if (table > STORED_SLICES && !reading->own.ordered) order_slices(reading);
  struct stored_run run = {(enum stored_table)table};
  union stored_row row;
  for (struct cursor in = proto_message(rows); cursor_left(&in);) {
    if (stored_row_take(&in, &run, &row, &reading->own.ids) && add_row(reading, run.table, &row)) continue;
    NOTE_WARNING(&reading->trace->notes, "own_rows_damaged", 1,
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
  stored_ids_free(&own->ids);
  own->inside = true;
  own->understood = version <= SONDE_VERSION_NOW;
  own->ordered = false;
  own->inputs += own->understood;
  own->first_slice = reading->trace->slices.count;
  own->first_figure = reading->trace->figures.count;
  own->slices.count = 0;
  own->open = NONE;
  NOTE_WARNING(&reading->trace->notes, "newer_version", !own->understood,
               "a later Sonde wrote it, so only what a viewer shows was read; upgrade to get the rest");
}

void read_own(struct reading *reading, struct span bytes) {
  struct own_reading *own = &reading->own;
  struct proto_field field;
  uint64_t table = 0;
  EACH_FIELD (field, bytes) {
    if (field.number == SONDE_BEGIN) begin_input(reading, field.value);
    if (field.number == SONDE_END) end_input(reading);
    if (field.number == SONDE_WARNING)
      NOTE_WARNING(&reading->trace->notes, "original_warning", 1,
                   "the input that this was made from had a warning: %.*s", SPAN_FORMAT(field.bytes));
    if (!own->inside || !own->understood) continue;
    if (field.number == SONDE_TEXT) ARRAY_PUSH(own->ids.strings, add_text(reading, field.bytes));
    if (field.number == SONDE_TABLE) table = field.value;
    if (field.number == SONDE_ROWS) read_rows(reading, table, field.bytes);
  }
}

static int compare_facts(const void *a, const void *b) {
  return COMPARE(((const struct facts *)a)->slice, ((const struct facts *)b)->slice);
}

void settle_own(struct reading *reading) {
  struct trace *trace = reading->trace;
  if (!reading->own.inputs) return;
  end_input(reading);
  ARRAY_SORT(trace->facts, compare_facts);
  if (trace->steps.count || trace->pending.steps.count) steps_settle_given(trace);
  NOTE_INFO(&trace->notes, "inputs_merged", reading->own.inputs > 1,
            "it was merged from %zu inputs, and is read as one; reports across ranks need the originals",
            reading->own.inputs);
}
