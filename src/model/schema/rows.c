#include "model/schema/rows.h"

#include <assert.h>
#include <math.h>

#include "base/threads.h"

size_t trace_row_count(const struct trace *trace, enum table_id id) {
  return id == TABLE_INPUT ? 1 : trace_rows(trace, id)->count;
}

void *trace_row(const struct trace *trace, enum table_id id, size_t index) {
  assert(index < trace_row_count(trace, id));
  return id == TABLE_INPUT ? (char *)trace
                           : trace_rows(trace, id)->items + index * schema_table(id)->row_size;
}

bool trace_row_is_shown(const struct trace *trace, enum table_id id, size_t index) {
  if (id == TABLE_SLICES) return slice_is_shown(&trace->slices.items[index]);
  if (id == TABLE_TRACKS) return !trace->tracks.items[index].hidden;
  return id != TABLE_STEPS || !trace->steps.items[index].hidden;
}

// A table that is filled by batches gets its pages well ahead, and soon a mapping of its own, which grows
// without being copied.
static void prepare_for_batch(struct row_array *array, size_t count, size_t size) {
  enum { STRIDE = 32 << 10 };
  size_t used = array->count * size, needed = used + count * size;
  if (needed < STRIDE) return;
  size_t from = (used + STRIDE - 1) / STRIDE * STRIDE, to = (needed + STRIDE - 1) / STRIDE * STRIDE;
  if (to > array->capacity * size)
    array->items = array_grow(array->items, &array->capacity, MAX(to, MEMORY_MAPPED_SIZE) / size + 1, size);
  memory_prefault(array->items + from, to - from);
}

void *trace_append_rows(struct trace *trace, enum table_id id, const void *rows, size_t count) {
  struct row_array *array = trace_rows(trace, id);
  size_t size = schema_table(id)->row_size;
  assert(count && array->count <= array->capacity);
  if (count > 1) prepare_for_batch(array, count, size);
  if (array->count + count > array->capacity)
    array->items = array_grow(array->items, &array->capacity, array->count + count, size);
  char *copies = array->items + array->count * size;
  array->count += count;
  return memcpy(copies, rows, count * size);
}

uint32_t trace_add_row(struct trace *trace, enum table_id id, const void *row) {
  const struct stack *stack = row;
  switch (id) {
  case TABLE_EVENTS: return trace_add_event(trace, *(const struct event *)row);
  case TABLE_FRAMES: return stacks_add_frame(&trace->stacks, *(const struct frame *)row);
  case TABLE_STACKS: return stacks_add(&trace->stacks, stack->caller, stack->frame);
  case TABLE_FACTS: trace_add_facts(trace, *(const struct facts *)row); break;
  default: trace_append_rows(trace, id, row, 1);
  }
  return (uint32_t)trace_rows(trace, id)->count - 1;
}

static bool measure_fits(const struct trace *trace, const struct measure *measure) {
  if ((size_t)measure->first_figure + measure->figure_count > trace->figures.count) return false;
  const struct measure *last = trace->measures.count ? &ARRAY_LAST(trace->measures) : NULL;
  return !last || last->dispatch < measure->dispatch ||
         (last->dispatch == measure->dispatch && last->figure_count == measure->figure_count);
}

static bool is_sound(const struct trace *trace, enum table_id id, const union any_row *row) {
  switch (id) {
  case TABLE_AGGREGATES: return row->as_AGGREGATES.count > 0;
  case TABLE_COUNTER_POINTS: return isfinite(row->as_COUNTER_POINTS.value);
  case TABLE_FACTS: return !(trace->slices.items[row->as_FACTS.slice].flags & SLICE_HAS_FACTS);
  case TABLE_FIGURES: return span_is_word(trace_span(trace, row->as_FIGURES.name), ""); // it names a column
  case TABLE_MEASURES: return measure_fits(trace, &row->as_MEASURES);
  default: return true;
  }
}

uint32_t trace_add_stored_row(struct trace *trace, enum table_id id, union any_row *row) {
  if (id == TABLE_ALLOCATIONS) row->as_ALLOCATIONS.leaked &= !row->as_ALLOCATIONS.release;
  return is_sound(trace, id, row) ? trace_add_row(trace, id, row) : NONE;
}

void trace_take_copy(struct trace *view, enum table_id id) {
  struct row_array shared = *trace_rows(view, id);
  if (shared.capacity) return;
  *trace_rows(view, id) = (struct row_array){0};
  if (shared.count) trace_append_rows(view, id, shared.items, shared.count);
}

void trace_free_rows(struct trace *trace, enum table_id id) {
  struct row_array *array = trace_rows(trace, id);
  if (array->capacity) free(array->items);
  *array = (struct row_array){0};
}

struct time_conversion {
  time_converter *convert;
  const void *context;
  char *rows;
  size_t row_size;
  const struct schema_column *start, *length; // the second may be NULL
};

static void convert_range(void *context, struct row_range range) {
  const struct time_conversion job = *(const struct time_conversion *)context; // which no store can alias
  for (size_t i = range.first; i < range.end; i++) {
    char *row = job.rows + i * job.row_size;
    if (!column_is_known(job.start, row)) continue;
    int64_t start = column_get(job.start, row), converted = job.convert(job.context, start);
    column_set(job.start, row, converted);
    if (!job.length) continue;
    int64_t end = job.convert(job.context, start + column_get(job.length, row));
    column_set(job.length, row, MAX(end - converted, 0));
  }
}

void trace_convert_times(struct trace *trace, time_converter *convert, const void *context,
                         unsigned threads) {
  for (enum table_id id = TABLE_INPUT; id < TABLE_COUNT; id++) {
    const struct schema_table *table = schema_table(id);
    size_t count = trace_row_count(trace, id);
    EACH_COLUMN (column, table) {
      if (column->type != TYPE_TIME || !count) continue;
      bool has_length = column + 1 < table->columns + table->column_count && column[1].type == TYPE_LENGTH;
      if (trace->is_view && id != TABLE_INPUT) trace_take_copy(trace, id);
      threads_for_ranges(threads, count, convert_range,
                         &(struct time_conversion){convert, context, trace_row(trace, id, 0), table->row_size,
                                                   column, has_length ? column + 1 : NULL});
    }
  }
}

bool rows_in_use_hold(const struct rows_in_use *rows, const struct trace *trace, enum table_id id,
                      size_t index) {
  return rows->used[id] ? rows->used[id][index] : trace_row_is_shown(trace, id, index);
}

// From the last row up, since a row may refer to earlier ones of its own table.
static void mark_targets(struct rows_in_use *rows, const struct trace *trace, enum table_id id,
                         const struct schema_column *column) {
  const char *items = trace_rows(trace, id)->items;
  for (size_t i = trace_row_count(trace, id), size = schema_table(id)->row_size; i-- > 0;)
    if (rows_in_use_hold(rows, trace, id, i) && column_is_known(column, items + i * size))
      rows->used[column->target][column_get(column, items + i * size)] = true;
}

// Events, tracks, and groups that never had a track, count even with nothing on them.
static void mark_kept_anyway(struct rows_in_use *rows, const struct trace *trace) {
  memset(rows->used[TABLE_EVENTS], true, trace->events.count);
  memset(rows->used[TABLE_GROUPS], true, trace->groups.count);
  for (size_t i = 0; i < trace->tracks.count; i++) {
    rows->used[TABLE_GROUPS][trace->tracks.items[i].group] = false;
    rows->used[TABLE_TRACKS][i] = !trace->tracks.items[i].hidden;
  }
}

struct rows_in_use rows_in_use_find(const struct trace *trace) {
  struct rows_in_use rows = {0};
  EACH_TABLE (id)
    if (schema_table(id)->is_lookup) rows.used[id] = NEW(bool, trace_row_count(trace, id));
  mark_kept_anyway(&rows, trace);
  for (enum table_id id = TABLE_COUNT - 1; id > TABLE_INPUT; id--)
    EACH_COLUMN (column, schema_table(id))
      if (schema_table(id)->is_stored && column->type == TYPE_ROW && column_is_stored(column) &&
          rows.used[column->target])
        mark_targets(&rows, trace, id, column);
  return rows;
}

void rows_in_use_free(struct rows_in_use *rows) {
  EACH_TABLE (id) free(rows->used[id]);
}
