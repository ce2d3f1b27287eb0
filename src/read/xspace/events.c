// Decoding events, and making slices and aggregates of them.
#include "base/numbers.h"
#include "read/names/vendors.h"
#include "read/xspace/classes.h"

// A malformed stat costs only itself, so that which events there are does not depend on which stats are read.
static void keep_own_stat(struct worker *worker, const struct line *line, struct span bytes) {
  ARRAY_RESERVE(worker->stats, worker->stats.count + 1);
  if (xstat_decode(&line->plane->stat_names, bytes, &worker->stats.items[worker->stats.count]))
    worker->stats.count++;
  else
    NOTE(&worker->batch.part.notes, stat_malformed, 1, "malformed stats were left out");
}

static inline void add_own_stat(struct worker *worker, const struct line *line, struct span bytes) {
  if (line->type == LINE_COUNTERS ||
      xstat_may_have_role(&line->plane->stat_names, bytes, worker->space->wanted))
    keep_own_stat(worker, line, bytes);
}

static inline void apply_stat(struct xevent *event, const struct xstat *stat) {
  if (!stat->role) return;
  event->roles |= (role_set)1 << stat->role;
  event->stats[stat->role] = stat;
}

// The tables follow the lines, so this is what a file that is cut short is left with.
static void use_unknown_kind(struct worker *worker, struct xevent *event, uint64_t id) {
  static const struct event_kind on_host = {.class = CLASS_OTHER}, on_device = {.class = CLASS_COMPUTE};
  struct trace *part = &worker->batch.part;
  event->kind = event->line->plane->type == PLANE_HOST ? &on_host : &on_device;
  event->name = strings_format(&part->strings, "event %lld", (long long)id);
  NOTE(&part->notes, event_unnamed, 1, "events whose names are not in the file go by their numbers");
}

static void apply_kind(struct worker *worker, struct xevent *event, uint64_t id) {
  const struct plane *plane = event->line->plane;
  uint32_t row = id_map_find(&plane->kind_ids, id);
  if (row == NONE) {
    use_unknown_kind(worker, event, id);
    return;
  }
  const struct event_kind *kind = event->kind = &plane->kinds.items[row];
  event->name = worker_shared(worker, kind->name);
  for (uint32_t i = 0; i < kind->stat_count; i++)
    apply_stat(event, &plane->kind_stats.items[kind->first_stat + i]);
}

static bool decode(struct worker *worker, struct span bytes, struct xevent *event) {
  struct proto_field field;
  struct cursor message = proto_message(bytes);
  uint64_t kind = 0;
  event->offset_ps = event->duration_ps = 0;
  event->aggregated = false;
  event->roles = worker->stats.count = 0;
  while (proto_next(&message, &field)) {
    if (field.number == XEVENT_METADATA_ID) {
      kind = field.value;
    } else if (field.number == XEVENT_DURATION_PS) {
      event->duration_ps = (int64_t)field.value;
    } else if (field.number == XEVENT_OFFSET_PS || field.number == XEVENT_OCCURRENCES) {
      event->aggregated = field.number == XEVENT_OCCURRENCES;
      event->offset_ps = event->occurrences = (int64_t)field.value;
    } else if (field.number == XEVENT_STAT) {
      add_own_stat(worker, event->line, field.bytes);
    }
    for (struct span stat; proto_next_repeated(&message, XEVENT_STAT, &stat);)
      add_own_stat(worker, event->line, stat);
  }
  if (message.failed) return false;
  apply_kind(worker, event, kind);
  ARRAY_EACH (stat, worker->stats) apply_stat(event, stat);
  return true;
}

static inline int64_t nearest_ns(int64_t picoseconds) {
  int64_t shifted = saturating_add(picoseconds, 500);
  return shifted / 1000 - (shifted % 1000 < 0);
}

// Starts and ends are rounded, and lengths never: rounding keeps the order of times, and so the nesting.
static inline int64_t time_at(const struct line *line, int64_t offset_ps) {
  return time_clamp(line->time + nearest_ns(offset_ps));
}

static void add_aggregate(struct trace *part, const struct xevent *event) {
  int64_t count = MAX(event->occurrences, 1), total = nearest_ns(event->duration_ps);
  int64_t self = event_integer(event, ROLE_SELF, -1), shortest = event_integer(event, ROLE_SHORTEST, -1);
  ARRAY_PUSH(part->aggregates,
             (struct aggregate){event->name, event->track, xspace_classify_event(event), count, total,
                                .self = self < 0 ? total : MIN(nearest_ns(self), total),
                                .shortest = shortest >= 0 ? nearest_ns(shortest)
                                            : count == 1  ? total
                                                          : UNKNOWN});
}

static uint8_t flags_of(const struct xevent *event) {
  bool program = event->line->type == LINE_PROGRAMS || event->kind->traits & KIND_PROGRAM;
  return (program ? SLICE_PROGRAM : 0) | (event_integer(event, ROLE_ASYNC, 0) ? SLICE_ASYNC : 0);
}

static void add_slice(struct worker *worker, const struct xevent *event) {
  struct trace *part = &worker->batch.part;
  unsigned needs = worker->space->options->needs;
  int64_t start = time_at(event->line, event->offset_ps);
  int64_t end = time_at(event->line, saturating_add(event->offset_ps, event->duration_ps));
  enum slice_class class = xspace_classify_event(event);
  struct slice *next = trace_next_slice(part);
  next->start = start;
  next->duration = end - start;
  next->name = event->name;
  next->track = event->track;
  next->class = (uint8_t) class;
  next->flags = flags_of(event);
  if (class == CLASS_COMPUTE)
    next->purpose = (uint8_t)purpose_of_hlo_category(event_text(event, ROLE_HLO_CATEGORY));
  uint32_t slice = trace_keep_slice(part);
  worker->annotations += class == CLASS_ANNOTATION && event->line->type == LINE_THREAD;
  if (needs & NEED_ARGUMENTS) xspace_add_arguments(worker, event, slice);
  if (needs & NEED_WORK && event->roles) xspace_add_links(part, event, slice);
  if (needs & NEED_WORK && worker->space->has_devices) xspace_add_facts(worker, event, slice);
  if (needs & NEED_ALLOCATIONS && event->kind->traits & (KIND_ALLOCATES | KIND_RELEASES))
    xspace_add_allocation(worker, event, start);
}

static void add_counter_sample(struct worker *worker, const struct xevent *event) {
  int64_t time = time_at(event->line, event->offset_ps);
  extent_cover(&worker->batch.part.extent, time, time);
  if (worker->space->options->needs & NEED_SERIES) xspace_add_counter_points(worker, event, time);
}

static void add_event(struct worker *worker, struct xevent *event) {
  struct trace *part = &worker->batch.part;
  if (event->duration_ps < 0) {
    NOTE(&part->notes, duration_invalid, 1, "events that end before they start were made instants");
    event->duration_ps = 0;
  }
  if (event->line->type == LINE_COUNTERS && event->aggregated)
    NOTE(&part->notes, counter_untimed, 1, "counter samples with no time were left out");
  else if (event->line->type == LINE_COUNTERS)
    add_counter_sample(worker, event);
  else if (event->aggregated)
    add_aggregate(part, event);
  else
    add_slice(worker, event);
}

void xspace_add_events(struct worker *worker, const struct line *line, uint32_t track, struct span fields) {
  struct xevent event = {line, .track = track};
  struct proto_field field;
  for (struct cursor message = proto_message(fields); proto_next(&message, &field);) {
    if (field.number != XLINE_EVENT) continue;
    if (field.wire == PROTO_BYTES && decode(worker, field.bytes, &event))
      add_event(worker, &event);
    else
      NOTE(&worker->batch.part.notes, event_damaged, 1, "malformed events were left out");
  }
}
