#include "read/reader.h"

// In the order in which they are asked whether they recognise a file.
// clang-format off
#define READERS(X) \
  X(perf) X(memstat) X(trace_json) X(pypto) X(pypto3) X(nx) X(nx_dump) X(nx_runner) X(nsys) X(rocpd) \
  X(rocprof_json) X(ascend) X(snapshot) X(xspace) X(perfetto) X(cpuprofile) X(speedscope) X(pprof) X(folded)
// clang-format on

#define AS_DECLARATION(name) extern const struct reader name##_reader;
#define AS_ROW(name) &name##_reader,
READERS(AS_DECLARATION)
const struct reader *const readers[] = {READERS(AS_ROW)};
const size_t reader_count = COUNT_OF(readers);

const struct reader *reader_named(const char *name) {
  for (size_t i = 0; i < reader_count; i++)
    if (strcmp(readers[i]->name, name) == 0) return readers[i];
  return NULL;
}

const struct reader *reader_for(const char *path, struct span head) {
  for (size_t i = 0; i < reader_count; i++)
    if (readers[i]->recognises && readers[i]->recognises(head)) return readers[i];
  for (size_t i = 0; i < reader_count; i++)
    if (readers[i]->recognises_name && readers[i]->recognises_name(path)) return readers[i];
  return NULL;
}

bool reader_reaches_through_another(const char *path) {
  for (size_t i = 0; i < reader_count; i++)
    if (readers[i]->is_reached_through_another && readers[i]->is_reached_through_another(path)) return true;
  return false;
}
