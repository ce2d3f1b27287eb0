// PyPTO's machine trace, machine_trace_perf_data_N.json, in its own terms: when each AICPU thread and each
// core finished each phase of a launch. Times are ticks, and never negative.
#pragma once

#include "model/trace.h"
#include "wire/stream.h"

// The end of a phase.
struct pypto_stamp {
  int64_t time;
  int64_t round;
  int64_t device_task; // or UNKNOWN
  string_id name;      // as written: PHASE_ROUND(DEVICE_TASK)
  string_id phase;
  bool names_round; // old files do not, and their rounds are counted by BEGIN
};

enum pypto_lane_kind { LANE_CONTROL, LANE_SCHEDULER, LANE_CUBE, LANE_VECTOR, LANE_OTHER };

struct pypto_lane {
  int64_t block;  // blockIdx
  string_id type; // coreType as written
  enum pypto_lane_kind kind;
  ARRAY(struct pypto_stamp) stamps; // by round, then by time, then as in the files
};

// A zeroed one is empty.
struct pypto_machine {
  struct strings strings;
  ARRAY(struct pypto_lane) lanes; // in order of first appearance
  struct keys lane_keys;          // (type, block)
  int64_t tick_rate;              // per second; 0 when no lane gives it
};

bool pypto_machine_recognises(struct span head);
// Adds a file to what `machine` holds; lanes of one type and block merge. Errors give the cause alone. The
// result must be freed whatever is returned, and holds the lanes before the fault.
bool pypto_machine_read(struct stream *stream, struct pypto_machine *machine, note_list *notes,
                        struct error *error);
// The same for a file in memory.
bool pypto_machine_parse(buffer *text, struct pypto_machine *machine, note_list *notes, struct error *error);
void pypto_machine_free(struct pypto_machine *machine);

// Idle cores included.
void pypto_machine_count_cores(const struct pypto_machine *machine, int64_t *cube, int64_t *vector);

static inline bool pypto_phase_is(const struct pypto_machine *machine, const struct pypto_stamp *stamp,
                                  const char *phase) {
  return span_is(strings_span(&machine->strings, stamp->phase), phase);
}

// A lane's stamps in one round: at least one.
struct pypto_stamp_run {
  const struct pypto_stamp *first, *last;
};

// Moves a run to the lane's next round, or a zeroed one to its first. False when none is left.
bool pypto_next_run(const struct pypto_lane *lane, struct pypto_stamp_run *run);

// One launch as the cores saw it. A time that no stamp gives is UNKNOWN.
struct pypto_round {
  int64_t number;
  int64_t start, first_work, last_work; // over the cores that ran tasks
  int64_t end;                          // over all cores
};

typedef ARRAY(struct pypto_round) pypto_round_list;

// Every round that any lane has, by number. The caller frees the list.
pypto_round_list pypto_machine_rounds(const struct pypto_machine *machine);

// Adds the group "NPU phases" and the trace's rounds. `tick_rate` is per second, and positive.
void pypto_machine_fill(const struct pypto_machine *machine, int64_t tick_rate, struct trace *trace,
                        unsigned needs);
