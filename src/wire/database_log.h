// What a SQLite write-ahead log holds. SQLite applies one up to its first fault, and tells nobody of the
// rest.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct database_log {
  bool has_commit; // SQLite will apply something
  bool is_whole;   // and will drop nothing
};

// `page_size` is the database's.
struct database_log database_log_survey(int descriptor, uint32_t page_size);
