// SQLite reports a want of memory as it does a damaged file or a full disk. This sends it where any other
// goes.
#pragma once

// Call it before any other use of SQLite, and before there are threads.
void database_memory_install(void);
