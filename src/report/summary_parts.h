// What the files of the summary share.
#pragma once

#include "report/summary.h"

// The summary's answers, in the order in which it shows them.
enum {
  INFO,
  CYCLES,
  DEVICES,
  WORK_OPS,
  WORK_CATEGORIES,
  WORK_KERNELS,
  GAPS,
  GAPS_UNITS,
  STEPS,
  ROUNDS,
  SLICES,
  EVENTS,
  HOT_FUNCTIONS,
  HOT_MODULES,
  HOT_COMMS,
  MEMORY_POOLS,
  LEAK_SITES,
  MEMORY_SITES,
  MEMORY_CHART,
  LEAK_CHECK,
  SUMMARY_PART_COUNT,
};

int64_t column_sum(const struct table *table, const char *column);
bool has_only_cores(const struct table *devices);
void compose_cores(struct answer *answers, name_shortener *shorten, buffer *lines);
void compose_cycles(const struct answer *answers, name_shortener *shorten, buffer *lines);
void compose_memory(struct answer *answers, name_shortener *shorten, buffer *lines);
void compose_rounds(const struct table *rounds, buffer *lines);
void compose_timeline(struct answer *answers, name_shortener *shorten, buffer *lines);
