// Working on a trace's rows by the schema, whatever their table.
#pragma once

#include "model/schema/schema.h"

// Any of a trace's arrays. One with no capacity belongs to another trace, of which this is a view.
struct __attribute__((may_alias)) row_array {
  char *items;
  size_t count, capacity;
};

static inline struct row_array *trace_rows(const struct trace *trace, enum table_id id) {
  return (struct row_array *)((const char *)trace + schema_table(id)->offset);
}

// The one row of TABLE_INPUT is the trace itself.
size_t trace_row_count(const struct trace *trace, enum table_id id);
void *trace_row(const struct trace *trace, enum table_id id, size_t index);
// False if a selection has hidden it.
bool trace_row_is_shown(const struct trace *trace, enum table_id id, size_t index);

// Returns where the copies are.
void *trace_append_rows(struct trace *trace, enum table_id id, const void *rows, size_t count);
// Adds one as the table's own function would. Returns its index, which may be that of an equal row, or NONE
// if there is no room for it.
uint32_t trace_add_row(struct trace *trace, enum table_id id, const void *row);
// The same for a row from an export. NONE if it breaks a rule that reports rely on.
uint32_t trace_add_stored_row(struct trace *trace, enum table_id id, union any_row *row);
// Gives a view a copy of its own of a table that it is about to change.
void trace_take_copy(struct trace *view, enum table_id id);
void trace_free_rows(struct trace *trace, enum table_id id);

typedef int64_t time_converter(const void *context, int64_t time);
// Replaces every time, and keeps each length true. A view takes copies of the tables that change.
void trace_convert_times(struct trace *trace, time_converter *convert, const void *context, unsigned threads);

// The rows of the lookup tables that an export holds: what a selection left out must not travel, not even by
// name.
struct rows_in_use {
  bool *used[TABLE_COUNT]; // NULL for other tables
};

struct rows_in_use rows_in_use_find(const struct trace *trace);
// For any table: whether the row is shown and in use.
bool rows_in_use_hold(const struct rows_in_use *rows, const struct trace *trace, enum table_id id,
                      size_t index);
void rows_in_use_free(struct rows_in_use *rows);
