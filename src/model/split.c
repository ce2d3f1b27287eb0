#include "model/split.h"

#include "model/schema/rows.h"

// Where a row or a string of the whole went.
struct destination {
  struct trace *trace; // NULL for one that has no owner
  uint32_t id;
};

struct reference {
  enum table_id table;
  uint32_t id;
};

struct split {
  const struct trace *whole;
  struct destination *strings; // for the last trace that used each
  struct destination *rows[TABLE_COUNT];
  struct keys shared_keys; // of rows with no owner: (trace, table and id)
  u32_array shared_ids;
  ARRAY(struct reference) wanted;
};

static bool is_reference(const struct schema_column *column, const void *row) {
  return column->type == TYPE_ROW && !(column->flags & WORKED_OUT) && column_is_known(column, row);
}

static string_id copy_string(struct split *split, struct trace *trace, string_id id) {
  if (split->strings[id].trace != trace)
    split->strings[id] =
        (struct destination){trace, strings_add(&trace->strings, trace_span(split->whole, id))};
  return split->strings[id].id;
}

static uint64_t key_of(struct reference reference) { return (uint64_t)reference.table << 32 | reference.id; }

// NONE if the trace has no copy of it.
static uint32_t find_copy(const struct split *split, const struct trace *trace, struct reference reference) {
  struct destination owned = split->rows[reference.table][reference.id];
  if (owned.trace) return owned.trace == trace ? owned.id : NONE;
  uint32_t key = keys_find(&split->shared_keys, (uintptr_t)trace, key_of(reference));
  return key == NONE ? NONE : split->shared_ids.items[key];
}

// Adds the row to the trace, unless it refers to one that is not there yet. That one is then `missing`.
static uint32_t try_copy(struct split *split, struct trace *trace, struct reference original,
                         struct reference *missing) {
  const struct schema_table *table = schema_table(original.table);
  union any_row row;
  memcpy(&row, trace_row(split->whole, original.table, original.id), table->row_size);
  EACH_COLUMN (column, table) {
    uint32_t value = (uint32_t)column_get(column, &row);
    if (column->type == TYPE_TEXT ||
        (column->type == TYPE_ARGUMENT && row.as_ARGUMENTS.type >= ARGUMENT_TEXT))
      column_set(column, &row, copy_string(split, trace, value));
    if (!is_reference(column, &row)) continue;
    *missing = (struct reference){column->target, value};
    uint32_t copy = find_copy(split, trace, *missing);
    if (copy == NONE) return NONE;
    column_set(column, &row, copy);
  }
  return trace_add_row(trace, original.table, &row);
}

// What it refers to goes first. That can be a long chain of callers, so this does not recurse. NONE if it
// refers to another trace's row.
static uint32_t copy_row(struct split *split, struct trace *trace, struct reference original) {
  split->wanted.count = 0;
  for (struct reference next = original, missing = original;;) {
    uint32_t copy = try_copy(split, trace, next, &missing);
    if (copy == NONE && split->rows[missing.table][missing.id].trace) return NONE;
    if (copy == NONE) {
      ARRAY_PUSH(split->wanted, next);
      next = missing;
    } else if (split->wanted.count) {
      keys_add(&split->shared_keys, (uintptr_t)trace, key_of(next));
      ARRAY_PUSH(split->shared_ids, copy);
      next = split->wanted.items[--split->wanted.count];
    } else {
      return copy;
    }
  }
}

static struct trace *owner_by_reference(const struct split *split, enum table_id id, uint32_t index) {
  const void *row = trace_row(split->whole, id, index);
  EACH_COLUMN (column, schema_table(id))
    if (is_reference(column, row) && split->rows[column->target][column_get(column, row)].trace)
      return split->rows[column->target][column_get(column, row)].trace;
  return NULL;
}

static void split_table(struct split *split, enum table_id id, const u32_array *owners,
                        struct trace *traces) {
  size_t count = trace_row_count(split->whole, id);
  bool is_target = schema_table(id)->is_lookup || id == TABLE_SLICES;
  if (is_target) split->rows[id] = NEW(struct destination, count);
  for (uint32_t i = 0; i < count; i++) {
    struct trace *trace = owner_by_reference(split, id, i);
    if (!trace && i < owners->count) trace = &traces[owners->items[i]];
    uint32_t copy = trace ? copy_row(split, trace, (struct reference){id, i}) : NONE;
    if (is_target) split->rows[id][i] = (struct destination){trace, copy};
  }
}

// Arguments refer to nothing, so they go with the slice whose details name them.
static void split_details(struct split *split) {
  for (uint32_t slice = 0; slice < split->whole->details.count; slice++) {
    struct slice_details details = split->whole->details.items[slice];
    struct destination copy = split->rows[TABLE_SLICES][slice];
    size_t first = copy.trace->arguments.count;
    for (uint32_t i = 0; i < details.argument_count; i++)
      copy_row(split, copy.trace, (struct reference){TABLE_ARGUMENTS, details.first_argument + i});
    trace_describe_slice(copy.trace, copy.id, copy_string(split, copy.trace, details.category), first);
  }
}

static void cover_events(struct trace *trace) {
  ARRAY_EACH (slice, trace->slices) trace_cover_slice(trace, slice);
  ARRAY_EACH (sample, trace->samples)
    if (sample_has_time(sample)) extent_cover(&trace->extent, sample->time, sample->time);
  ARRAY_EACH (point, trace->counter_points) extent_cover(&trace->extent, point->time, point->time);
  ARRAY_EACH (row, trace->allocations)
    if (!row->untimed) extent_cover(&trace->extent, row->time, row->time);
}

void trace_split(const struct trace *whole, const u32_array owners[TABLE_COUNT], struct trace *traces,
                 size_t count) {
  struct split split = {whole, NEW(struct destination, strings_count(&whole->strings))};
  EACH_TABLE (id) split_table(&split, id, &owners[id], traces);
  split_details(&split);
  for (struct trace *trace = traces; trace < traces + count; trace++) {
    cover_events(trace);
    trace->pending.has_unfinished = whole->pending.has_unfinished;
    ARRAY_APPEND(trace->clock, whole->clock.items, whole->clock.count);
    notes_merge(&trace->notes, &whole->notes);
  }
  EACH_TABLE (id) free(split.rows[id]);
  free(split.strings);
  keys_free(&split.shared_keys);
  ARRAY_FREE(split.shared_ids);
  ARRAY_FREE(split.wanted);
}
