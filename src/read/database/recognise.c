// Telling databases apart. They all begin alike, and their list of tables can lie anywhere in the file.
#include "read/reader.h"
#include "wire/database.h"

bool reader_for_database(const char *path, bool named, struct stream **stream, const struct reader **reader,
                         struct error *error) {
  struct blob blob;
  if (!stream_to_blob(*stream, &blob, error)) return false;
  struct database database;
  bool ok = database_open(&database, blob, path, error) && stream_rewind(stream, blob, error);
  *reader = NULL;
  for (size_t i = 0; ok && !*reader && i < reader_count; i++)
    if (readers[i]->recognises_tables && readers[i]->recognises_tables(&database)) *reader = readers[i];
  if (ok && !*reader) ok = !reader_explain_database(&database, error) && !named;
  database_close(&database);
  return ok;
}
