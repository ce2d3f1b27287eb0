#pragma once

#include "model/table.h"

// Where processes share a name, fills the column `differences` with the words of each one's command line that
// not all of theirs have. For compilers, those are the files.
void tell_commands_apart(struct table *table, size_t name, size_t command, size_t differences);
