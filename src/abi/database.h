// What marks a SQLite database as Sonde's own export.
#pragma once

#include "base/span.h"

enum {
  DATABASE_APPLICATION_ID = 0x536F6E64, // "Sond"
  DATABASE_VERSION = 1,                 // its user_version. A new table or column does not change it
};

// SQLite keeps the application id at a fixed place in a file's header, most significant byte first.
static inline bool database_is_export(struct span head) {
  return span_starts_with(head, "SQLite format 3") && span_starts_with(span_after(head, 68), "Sond");
}
