// Where a writer's bytes go: an output file, through gzip if asked.
//
// Writers append to `bytes` and call sink_drain now and then. A failure is remembered and later bytes are
// dropped, so only sink_finish has to be checked.
#pragma once

#include "base/buffer.h"
#include "base/output.h"

struct sink {
  buffer bytes;
  struct output output;
  struct isal_zstream *gzip;
  buffer compressed;
  bool failed;
  struct error failure;
};

bool sink_open(struct sink *sink, const char *path, bool gzip, struct error *error);
// Writes `bytes` out once enough have gathered.
void sink_drain(struct sink *sink);
// Writes a large piece without gathering it.
void sink_write(struct sink *sink, struct span piece);
// One of these two closes the sink.
bool sink_finish(struct sink *sink, struct error *error);
void sink_abandon(struct sink *sink);
