// What the files of the summary share: the finished answers, and the findings that they write about them.
#pragma once

#include "base/units.h"
#include "report/reports.h"
#include "report/rows.h"
#include "report/summary/findings.h"

// The summary's answers, in the order in which it shows them.
enum {
  INFO,
  CYCLES,
  DEVICES,
  WORK_OPS,
  WORK_CATEGORIES,
  WORK_KERNELS,
  ROOFLINE,
  GAINS,
  PACE,
  WARM_UP,
  LEAD_IN,
  FEEDING,
  BETWEEN_STEPS,
  GAPS_UNITS,
  STEPS,
  RANKS,
  ROUNDS,
  FRAMES,
  THREADS,
  SLICES,
  HELPER_SLICES,
  ELAPSED,
  WAITS,
  EVENTS,
  HOT_FUNCTIONS,
  HOT_MODULES,
  HOT_COMMS,
  MEMORY_POOLS,
  FAILURES,
  GROWTH,
  LEAK_SITES,
  MEMORY_SITES,
  MEMORY_CHART,
  LEAK_CHECK,
  SUMMARY_ANSWER_COUNT,
};

// Below this share of the time, a thing is not worth a sentence; and below this length, not an alarm.
#define NOTABLE 0.1
#define MATERIAL MILLISECOND

extern const struct report pace_report, warm_up_report, lead_in_report, feeding_report, helper_slices_report,
    gains_report, between_steps_report;

struct composer {
  struct answer *answers;
  const note_list *notes;
  name_shortener *shorten;
  finding_list *findings;
};

static inline int64_t mean(int64_t total, int64_t count) { return count > 0 ? total / count : 0; }

static inline const struct table *table_of(const struct composer *composer, size_t answer) {
  return &composer->answers[answer].table;
}

static inline const struct pace_row *pace_of(const struct composer *composer) {
  return pace_row(table_of(composer, PACE), 0);
}

// The next row of the pool, after that one or from the first. NULL if there is none.
const struct memory_row *find_memory_row(const struct table *table, struct cell input, struct cell pool,
                                         const struct memory_row *after);
bool has_only_cores(const struct table *devices);
void compose_between_steps(const struct composer *composer);
void compose_cores(const struct composer *composer);
void compose_cycles(const struct composer *composer);
void compose_feeding(const struct composer *composer);
void compose_gains(const struct composer *composer);
void compose_roofline(const struct composer *composer);
void compose_idle(const struct composer *composer);
void compose_lead_in(const struct composer *composer);
void compose_memory(const struct composer *composer);
void compose_memory_trouble(const struct composer *composer);
void compose_ranks(const struct composer *composer);
void compose_rounds(const struct composer *composer);
void compose_samples(const struct composer *composer);
void compose_slices(const struct composer *composer);
void compose_steps(const struct composer *composer);
void compose_system(const struct composer *composer);
void compose_timeline(const struct composer *composer);
void compose_waiting(const struct composer *composer);
void compose_python(const struct composer *composer);
void compose_warm_up(const struct composer *composer);
