// SQLite's way to a database's bytes: open descriptors, which stay the caller's. It is never given a path, so
// it cannot lock or create anything, and a file that has no name works like any other. Results are SQLite's.
#pragma once

#include <sqlite3.h>

// For reading only. `log` is the write-ahead log, or -1. `size` is the length to claim for the database: past
// its real end SQLite finds blank pages, which it reports as damage.
int database_file_open(int descriptor, int log, sqlite3_int64 size, sqlite3 **connection);
