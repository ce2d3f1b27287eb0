// The step after reading that all formats share.
#pragma once

#include "model/trace.h"

struct finish_options {
  unsigned needs; // enum need
  unsigned threads;
  const char *step_name; // a glob, or NULL
  bool is_repaired;      // an export, whose times start at 0 without being missing
};

void trace_finish(struct trace *trace, const struct finish_options *options);

// Its parts, in order.
void hide_kernel_addresses(struct trace *trace);
void repair_stray_slices(struct trace *trace, unsigned threads);
void finish_unfinished(struct trace *trace);
void finish_nesting(struct trace *trace, unsigned threads);
void repair_nested_work(struct trace *trace);
struct placing;
void finish_allocations(struct trace *trace, const struct placing *placings);
void finish_flows(struct trace *trace, unsigned threads);
// For each row of work, `runs` receives the program run that encloses it, or NONE.
void finish_work(struct trace *trace, unsigned needs, unsigned threads, u32_array *runs);
void finish_lost_work(struct trace *trace);
void finish_host_calls(struct trace *trace);
void finish_waits(struct trace *trace);
// For a reader that fills in the steps itself. Steps with the same number are merged, and each mark's number
// is replaced by its step's index.
void steps_settle_given(struct trace *trace);
void finish_steps(struct trace *trace, const char *step_name, const u32_array *runs);

// The step marks must be in order of time, and hold their steps' indexes. With `open_ended`, a step lasts
// until the next begins: a program's call returns before its launches are done.
void assign_steps_by_launch(struct trace *trace, bool open_ended);
// Puts one track's slices in order and finds their parents. `context` is the trace.
void nest_track(void *context, size_t index);

// Uses up the end marks. A reader may do so early, to learn in `closed` which slice each one ended; the place
// of a mark that ended none is left as it was.
void pair_ends(struct trace *trace, uint32_t *closed);

// Sorts the flows, and keeps one for each pair of slices.
void flows_put_in_order(struct trace *trace);

// The place in `order` of the first slice of a track that starts after `time`. The search spreads out from
// `hint`, an earlier answer for the track, so asking in order of time is quick.
uint32_t track_position_after(const struct trace *trace, const struct track *track, int64_t time,
                              uint32_t hint);
