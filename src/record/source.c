#include "record/source.h"

const struct source *const sources[] = {&perf_source};
const size_t source_count = COUNT_OF(sources);
