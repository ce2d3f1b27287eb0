// One decoded event, and the worker that turns events into rows of a batch.
#pragma once

#include "model/batch.h"
#include "read/xspace/space.h"

enum line_type {
  LINE_THREAD,
  LINE_WORK, // a stream, or a TPU's ops
  LINE_PROGRAMS,
  LINE_COUNTERS,
  LINE_DEVICE_OTHER,
};

struct line {
  const struct plane *plane;
  int64_t id, display_id;
  int64_t time; // what its events' offsets count from, on the trace's clock
  enum line_type type;
  enum slice_class class; // of all its events, on a device's line that is not work
  bool derived;
};

struct xevent {
  const struct line *line;
  const struct event_kind *kind;
  uint32_t track;
  string_id name; // in the batch
  int64_t offset_ps, duration_ps;
  int64_t occurrences; // of an aggregate
  bool aggregated;
  role_set roles;                        // which of the following are set
  const struct xstat *stats[ROLE_COUNT]; // its own, or else its kind's
};

struct key_use {
  uint32_t argument, repeats;
};

struct worker {
  const struct space *space;
  struct batch batch;
  u32_array shared;               // the batch's ids for the space's strings
  xstat_list stats;               // the current event's own
  ARRAY(struct key_use) key_uses; // by string: the last argument with that key
  struct keys counters;           // by plane and name, numbered as in the batch
  buffer text;
  int64_t annotations;
};

static inline string_id worker_shared(struct worker *worker, string_id id) {
  return strings_translate(&worker->batch.part.strings, &worker->space->strings, &worker->shared, id);
}

static inline string_id worker_text(struct worker *worker, struct span text) {
  return strings_add(&worker->batch.part.strings, text);
}

static inline string_id worker_stat_text(struct worker *worker, const struct xstat *stat) {
  return stat->shared ? worker_shared(worker, stat->shared) : worker_text(worker, stat->text);
}

static inline bool event_has(const struct xevent *event, enum stat_role role) {
  return event->roles >> role & 1;
}

static inline int64_t event_integer(const struct xevent *event, enum stat_role role, int64_t fallback) {
  return event_has(event, role) ? xstat_integer(event->stats[role], fallback) : fallback;
}

static inline struct span event_text(const struct xevent *event, enum stat_role role) {
  return event_has(event, role) ? event->stats[role]->text : SPAN("");
}

static inline string_id event_string(struct worker *worker, const struct xevent *event, enum stat_role role) {
  return event_has(event, role) ? worker_stat_text(worker, event->stats[role]) : 0;
}

// event.c. `fields` are whole fields of the line.
void xspace_add_events(struct worker *worker, const struct line *line, uint32_t track, struct span fields);
// arguments.c
void xspace_add_arguments(struct worker *worker, const struct xevent *event, uint32_t slice);
// links.c
void xspace_add_links(struct trace *part, const struct xevent *event, uint32_t slice);
// facts.c
struct hlo_op xspace_find_hlo_op(const struct space *space, const struct xevent *event);
void xspace_add_facts(struct worker *worker, const struct xevent *event, uint32_t slice);
// series.c. In the batch, a counter's `group` is its plane.
void xspace_add_counter_points(struct worker *worker, const struct xevent *event, int64_t time);
void xspace_add_allocation(struct worker *worker, const struct xevent *event, int64_t time);
