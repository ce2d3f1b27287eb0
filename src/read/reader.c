#include "read/reader.h"

#include "read/memstat/memstat.h"
#include "read/nsys/nsys.h"
#include "read/nx/nx.h"
#include "read/perf/perf.h"
#include "read/perfetto/perfetto.h"
#include "read/pypto/pypto.h"
#include "read/rocpd/rocpd.h"
#include "read/trace_json/trace_json.h"
#include "read/xspace/xspace.h"

const struct reader *const readers[] = {&perf_reader,  &memstat_reader, &trace_json_reader, &pypto_reader,
                                        &nx_reader,    &nx_dump_reader, &nx_runner_reader,  &nsys_reader,
                                        &rocpd_reader, &xspace_reader,  &perfetto_reader};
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
