// Filling an empty database. SQLite makes the schema, but its inserts would take most of an export's time,
// so the rows are put straight into pages.
#pragma once

#include "model/timeline.h"

// Into an empty file. Text is made valid UTF-8.
bool database_write(int descriptor, const struct timeline *timeline, note_list *notes, struct error *error);
