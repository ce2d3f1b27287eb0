// Threads' states and samples as slices, so that the index can show, search and describe them as it does any
// other.
#pragma once

#include "write/html/timeline/series.h"

struct sample_span {
  int64_t start, end;
  uint32_t sample;
};

// The time that each sample of a trace's commonest event stands for.
struct sample_spans {
  uint32_t event;
  int64_t interval;               // the usual one between two samples of a running thread
  ARRAY(struct sample_span) list; // by track, and then in order of time
};

struct sample_spans sample_spans_find(const struct trace *trace);

// Both give a view one more track for each thread that has any.
void add_state_tracks(struct trace *view);
void add_stack_charts(struct trace *view, const struct sample_spans *spans);
// By track: how much of the event it had at each time. The caller frees it.
struct series *find_cpu_use(const struct trace *trace, const struct sample_spans *spans);

// Adds a track with no slices, beside a thread's. It gives the view its own tables for them.
struct track *add_picture_track(struct trace *view, uint32_t thread);
