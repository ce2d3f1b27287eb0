#include "wire/database_memory.h"

#include <sqlite3.h>

#include "base/memory.h"

static sqlite3_mem_methods usual;

static void *allocate(int size) {
  void *block = usual.xMalloc(size);
  if (!block) memory_exhausted();
  return block;
}

static void *resize(void *older, int size) {
  void *block = usual.xRealloc(older, size);
  if (!block) memory_exhausted();
  return block;
}

void database_memory_install(void) {
  // Counting bytes takes a lock for each allocation.
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  if (sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual) != SQLITE_OK) return;
  sqlite3_mem_methods methods = usual;
  methods.xMalloc = allocate;
  methods.xRealloc = resize;
  sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
}
