#include "model/schema/schema.h"

#include <assert.h>
#include <stddef.h>

_Static_assert(CLASS_STEP == 1 && CLASS_OPERATOR == 4 && CLASS_COMMUNICATION == 7 && CLASS_COMPUTE == 9 &&
                   FLOW_WAIT == 2 && FLOW_OTHER == 3 && FIGURE_WHOLE == 2 && LEAKS_LISTED == 2 &&
                   STATE_BLOCKED == 3 && SLICE_UNFINISHED == 2 && SLICE_ASYNC == 4 && SLICE_PROGRAM == 8 &&
                   SLICE_SPONTANEOUS == 64 && SLICE_WORK_LOST == 128,
               "stored files hold these numbers");

const char *const side_names[] = {"host", "device", NULL};
const char *const class_names[] = {"bookkeeping", "step",    "annotation", "other",
                                   "operator",    "launch",  "sync",       "communication",
                                   "memory",      "compute", NULL};
const char *const argument_type_names[] = {"int", "unsigned", "real", "bool", "text", "json", NULL};
const char *const flow_kind_names[] = {"launch", "dependency", "wait", "other", NULL};
const char *const figure_kind_names[] = {"active", "stall", "whole", NULL};
const char *const dtype_names[] = {"unknown",  "float64", "float32",   "tf32",       "float16",
                                   "bfloat16", "float8",  "complex64", "complex128", "int64",
                                   "int32",    "int16",   "int8",      "bool",       NULL};
const char *const work_kind_names[] = {"unknown",       "matmul",      "convolution", "attention",
                                       "normalization", "elementwise", "reduction",   "copy",
                                       "communication", "other",       NULL};
const char *const phase_names[] = {"unknown", "forward", "backward", "optimizer",
                                   "prefill", "decode",  "mixed",    NULL};
const char *const thread_state_names[] = {"running", "runnable", "sleeping", "blocked", NULL};
const char *const leak_check_names[] = {"not_checked", "unknown", "listed", NULL};

const struct stored_flag stored_flags[] = {
    {"unfinished", SLICE_UNFINISHED},   {"async", SLICE_ASYNC},         {"program", SLICE_PROGRAM},
    {"spontaneous", SLICE_SPONTANEOUS}, {"work_lost", SLICE_WORK_LOST}, {0}};

// The words of the declarations. `row` is the type of the table being described.
#define KIND_NUMBER TYPE_NUMBER
#define KIND_AMOUNT TYPE_AMOUNT
#define KIND_TIME TYPE_TIME
#define KIND_LENGTH TYPE_LENGTH
#define KIND_ADDRESS TYPE_ADDRESS
#define KIND_REAL TYPE_REAL
#define KIND_FLAG TYPE_FLAG
#define KIND_TEXT TYPE_TEXT
#define KIND_ARGUMENT TYPE_ARGUMENT
#define KIND_CHOICE(names) TYPE_CHOICE, .choices = names
#define KIND_ROW(table) TYPE_ROW, TABLE_##table
#define KIND_POSITION(table) TYPE_POSITION, TABLE_##table
#define PLACE_OF(member) offsetof(row, member), sizeof(((row *)0)->member)
#define ONLY_WITH(member) .guard = {PLACE_OF(member)}
#define STORED(number, columns) true, number, columns
#define NO_COLUMNS(X)

#define AS_COLUMN(type, member, kind, unknown, description, ...)                                             \
  {#member, description, PLACE_OF(member), (unknown) != NEVER, unknown, KIND_##kind, __VA_ARGS__},
#define AS_COLUMN_OF_FACTS(type, member, kind, unknown, description, ...)                                    \
  {#member, description, PLACE_OF(facts.member), (unknown) != NEVER, unknown, KIND_##kind, __VA_ARGS__},
#define AS_CASE(name, row_type, member, COLUMNS, ...)                                                        \
  case TABLE_##name: {                                                                                       \
    typedef row_type row;                                                                                    \
    static const struct schema_column columns[] = {COLUMNS(AS_COLUMN)};                                      \
    static const struct schema_table table = {                                                               \
        #name, offsetof(struct trace, member), sizeof(row), columns, COUNT_OF(columns), __VA_ARGS__};        \
    return &table;                                                                                           \
  }

const struct schema_table *schema_table(enum table_id id) {
  switch (id) {
    TABLES(AS_CASE)
  default: abort();
  }
}

const struct schema_column *schema_column_at(enum table_id id, size_t offset) {
  const struct schema_table *table = schema_table(id);
  size_t index = 0;
  while (index < table->column_count && table->columns[index].offset != offset) index++;
  assert(index < table->column_count);
  return &table->columns[index];
}

static bool can_hold(const struct schema_column *column, int64_t value) {
  if (column->size < sizeof value && (uint64_t)value >> 8 * column->size) return false;
  switch (column->type) {
  case TYPE_AMOUNT:
  case TYPE_LENGTH: return value >= 0;
  case TYPE_TIME: return value == time_clamp(value);
  case TYPE_FLAG: return value <= 1;
  case TYPE_CHOICE:
    for (int64_t i = 0; i <= value; i++)
      if (!column->choices[i]) return false;
    return true;
  default: return true;
  }
}

bool column_set_checked(const struct schema_column *column, void *row, int64_t value) {
  bool valid = can_hold(column, value);
  if (valid) column_set(column, row, column->type == TYPE_LENGTH ? time_clamp(value) : value);
  if (!valid && column->optional) column_set(column, row, column->unknown);
  return valid || column->optional;
}

size_t choice_named(const char *const *choices, struct span name) {
  size_t index = 0;
  while (choices[index] && !span_is(name, choices[index])) index++;
  return index;
}

void row_clear(enum table_id id, void *row) {
  const struct schema_table *table = schema_table(id);
  memset(row, 0, table->row_size);
  EACH_COLUMN (column, table)
    if (column->optional) column_set(column, row, column->unknown);
}
