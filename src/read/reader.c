#include "read/reader.h"

#include "read/perf/perf.h"
#include "read/pypto/pypto.h"
#include "read/trace_json/trace_json.h"
#include "read/xspace/xspace.h"

const struct reader *const readers[] = {&perf_reader, &trace_json_reader, &pypto_reader, &xspace_reader};
const size_t reader_count = COUNT_OF(readers);

const struct reader *reader_named(const char *name) {
  for (size_t i = 0; i < reader_count; i++)
    if (strcmp(readers[i]->name, name) == 0) return readers[i];
  return NULL;
}

const struct reader *reader_for(struct span head) {
  for (size_t i = 0; i < reader_count; i++)
    if (readers[i]->recognises(head)) return readers[i];
  return NULL;
}
