// The records of a recording in file order, with compression and splitting undone.
#pragma once

#include <zstd.h>

#include "read/perf/recording.h"
#include "wire/window.h"

struct perf_records {
  const struct perf_part *part, *parts_end;
  note_list *notes; // NULL on a second pass
  struct progress *progress;
  struct window window;
  uint64_t offset, reported_offset;
  uint64_t position; // records so far, other than samples
  size_t samples;    // so far

  // All compressed records of a recording are one zstd stream, even across chunks.
  ZSTD_DCtx *zstd;
  bool part_was_compressed, zstd_broken, zstd_has_more;
  struct span compressed; // in the window
  buffer inflated;
  size_t inflated_taken;
  uint64_t packed_total, inflated_total;

  buffer joined; // simpleperf's SPLIT pieces
  struct error failure;
  bool failed;
};

void perf_records_open(struct perf_records *records, const struct perf_part *parts, size_t count,
                       note_list *notes, struct progress *progress);
// The body is valid until the next call, and `records->part` is the part that it came from.
// A record of type SAMPLE stands for many, and its body is their run.
bool perf_records_next(struct perf_records *records, struct perf_record *record);
// Fails if the disk did, or past the limit on expansion. Damage in the data is only noted.
bool perf_records_close(struct perf_records *records, struct error *error);
