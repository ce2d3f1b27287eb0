// SQLite's way to a database's bytes: open descriptors that it can only read. It is never given a path, so it
// cannot lock, repair or create anything, and a file that was spooled to disk works like any other.
#pragma once

#include <sqlite3.h>

// `log` is the write-ahead log, or -1. `size` is the length to claim for the database: past its real end
// SQLite finds blank pages, which it reports as damage. Both descriptors stay the caller's.
int database_file_open(int descriptor, int log, sqlite3_int64 size, sqlite3 **connection);
