// The model's tables in Arrow's IPC format.
#pragma once

#include "sql/table.h"
#include "wire/sink.h"

// As a stream or a file. No batch holds rows of two inputs, and each has its input's id as "sonde.input_id".
void arrow_write_table(struct sink *sink, bool is_file, const struct sql_table *table,
                       const struct timeline *timeline, note_list *notes);
