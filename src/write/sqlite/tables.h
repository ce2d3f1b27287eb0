// Filling an empty database. SQLite makes the schema, but its inserts would take most of an export's time,
// so the rows are put straight into pages.
#pragma once

#include "write/writer.h"

// Into an empty file. Text is made valid UTF-8.
bool database_write(int descriptor, const struct timeline *timeline, const struct write_options *options,
                    struct error *error);
