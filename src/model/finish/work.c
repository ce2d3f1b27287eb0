// The table of device work: what launched each piece, and on whose behalf.
#include "base/numbers.h"
#include "base/threads.h"
#include "model/finish/finish.h"
#include "model/finish/owners.h"

struct queued_slice {
  uint32_t id;
  int64_t track_free; // when the earlier work of its track had ended
};

// Shared by the threads.
struct work_builder {
  struct trace *trace;
  struct owners owners;        // zeroed when nothing has a launch
  uint32_t *program_tracks;    // by group
  uint32_t *rows;              // by track: how much work it has, and then where that begins in the table
  struct queued_slice *slices; // by row
  uint32_t *runs;              // by row
};

// Where the searches for the last row ended.
struct work_cursor {
  const struct work_builder *builder;
  uint32_t flow_hint, run_hint, caller_hint;
};

static bool can_have_work(const struct trace *trace, const struct track *track) {
  return trace->groups.items[track->group].side == SIDE_DEVICE && !track->derived;
}

static void count_work(void *context, size_t index) {
  const struct work_builder *builder = context;
  const struct trace *trace = builder->trace;
  const struct track *track = &trace->tracks.items[index];
  uint32_t work = 0;
  for (uint32_t i = 0; can_have_work(trace, track) && i < track->count; i++)
    work += class_is_work(trace->slices.items[trace->order.items[track->first + i]].class);
  builder->rows[index] = work;
}

static void list_work(void *context, size_t index) {
  const struct work_builder *builder = context;
  const struct trace *trace = builder->trace;
  const struct track *track = &trace->tracks.items[index];
  struct queued_slice *next = &builder->slices[builder->rows[index]];
  int64_t track_free = INT64_MIN;
  for (uint32_t i = 0; can_have_work(trace, track) && i < track->count; i++) {
    uint32_t id = trace->order.items[track->first + i];
    if (!class_is_work(trace->slices.items[id].class)) continue;
    *next++ = (struct queued_slice){id, track_free};
    track_free = MAX(track_free, slice_end(&trace->slices.items[id]));
  }
}

// Work mostly comes in the order of its flows, so the last answer is tried first.
static uint32_t first_flow_to(struct work_cursor *cursor, uint32_t slice) {
  const struct trace *trace = cursor->builder->trace;
  const struct flow *flows = trace->flows.items;
  size_t next = (size_t)cursor->flow_hint + 1;
  bool is_next = next < trace->flows.count && flows[next].to == slice && flows[next - 1].to != slice;
  return cursor->flow_hint = (uint32_t)(is_next ? next : trace_first_flow_to(trace, slice));
}

// Both an operator and a runtime call can lead to one kernel. The later is its launch; either can give its
// op.
static void follow_launches(struct work_cursor *cursor, uint32_t target, struct work *work) {
  const struct work_builder *builder = cursor->builder;
  const struct trace *trace = builder->trace;
  if (!builder->owners.contexts) return;
  for (size_t i = first_flow_to(cursor, target); i < trace->flows.count && trace->flows.items[i].to == target;
       i++) {
    const struct flow *flow = &trace->flows.items[i];
    if (flow->kind != FLOW_LAUNCH) continue;
    const struct slice *launch = &trace->slices.items[flow->from];
    owners_inherit(&builder->owners, flow->from, work, &cursor->caller_hint);
    if (work->launch == NONE || launch->start < work->launch_start) work->thread = launch->track;
    if (work->launch != NONE && launch->start < work->launch_start) continue;
    work->launch = flow->from;
    work->launch_start = launch->start;
    work->launch_duration = launch->duration;
  }
}

static uint32_t enclosing_run(struct work_cursor *cursor, const struct slice *slice) {
  const struct trace *trace = cursor->builder->trace;
  uint32_t index = cursor->builder->program_tracks[trace->tracks.items[slice->track].group];
  if (index == NONE) return NONE;
  const struct track *track = &trace->tracks.items[index];
  cursor->run_hint = track_position_after(trace, track, slice->start, cursor->run_hint);
  uint32_t run = cursor->run_hint > track->first ? trace->order.items[cursor->run_hint - 1] : NONE;
  return run != NONE && slice_end(&trace->slices.items[run]) >= slice->start ? run : NONE;
}

// Worked out here, since a selection hides and clips the work that was in the way.
static void time_launch(struct work *work, int64_t start, int64_t track_free) {
  int64_t returned = MIN(work->launch_start + work->launch_duration, start);
  int64_t could_start = MIN(MAX(track_free, returned), start);
  work->queued = saturating_subtract(could_start, returned);
  work->latency = saturating_subtract(start, could_start);
}

static void fill_work(struct work_cursor *cursor, uint32_t row) {
  const struct trace *trace = cursor->builder->trace;
  uint32_t id = cursor->builder->slices[row].id;
  const struct slice *slice = &trace->slices.items[id];
  const struct facts *given = trace_facts(trace, id);
  struct work *work = &trace->work.items[row];
  work->facts = given ? *given : no_facts(id);
  work->launch = work->step = work->caller = work->thread = work->call = NONE;
  uint32_t run = cursor->builder->runs[row] = enclosing_run(cursor, slice);
  follow_launches(cursor, id, work);
  if (work->launch == NONE && run != NONE) follow_launches(cursor, run, work);
  if (work->launch != NONE) time_launch(work, slice->start, cursor->builder->slices[row].track_free);
  // A collective that no operator launched goes by what it does.
  if (!work->facts.op) work->facts.op = work->facts.collective;
}

static void fill_range(void *builder, struct row_range range) {
  struct work_cursor cursor = {builder};
  for (uint32_t row = range.first; row < range.end; row++) fill_work(&cursor, row);
}

static void make_room(struct work_builder *builder, u32_array *runs, unsigned threads) {
  struct trace *trace = builder->trace;
  uint32_t total = 0;
  for (size_t i = 0; i < trace->tracks.count; i++) {
    uint32_t count = builder->rows[i];
    builder->rows[i] = total;
    total += count;
  }
  ARRAY_ALLOCATE(trace->work, total, threads);
  ARRAY_ALLOCATE(*runs, total, threads);
  builder->runs = runs->items;
  builder->slices = threads_allocate(threads, total, sizeof *builder->slices);
}

// When each slice's last dependency ended. It is stored, because a selection drops the flows from hidden
// work.
static void find_ready_times(struct trace *trace) {
  ARRAY_EACH (flow, trace->flows) {
    const struct slice *from = &trace->slices.items[flow->from], *to = &trace->slices.items[flow->to];
    if (flow->kind != FLOW_DEPENDENCY || !trace_is_work(trace, from) || !trace_is_work(trace, to)) continue;
    while (trace->ready.count < trace->slices.count) ARRAY_PUSH(trace->ready, UNKNOWN);
    trace->ready.items[flow->to] = MAX(trace->ready.items[flow->to], slice_end(from));
  }
}

static bool has_launches(const struct trace *trace) {
  ARRAY_EACH (flow, trace->flows)
    if (flow->kind == FLOW_LAUNCH) return true;
  return false;
}

static void name_shaped_ops(struct trace *trace) {
  AUTO(keys_free) struct keys pairs = {0};
  AUTO_FREE u32_array names = {0};
  ARRAY_EACH (work, trace->work) {
    string_id op = work->facts.op, shape = work->facts.shape;
    work->shaped_op = shape;
    if (!op || !shape) continue;
    uint32_t pair = keys_add(&pairs, op, shape);
    if (pair == names.count)
      ARRAY_PUSH(names,
                 strings_format(&trace->strings, "%s %s", trace_text(trace, op), trace_text(trace, shape)));
    work->shaped_op = names.items[pair];
  }
}

void finish_work(struct trace *trace, unsigned needs, unsigned threads, u32_array *runs) {
  find_ready_times(trace);
  struct work_builder builder = {trace, .program_tracks = indexes_new(trace->groups.count),
                                 .rows = NEW(uint32_t, trace->tracks.count)};
  for (uint32_t i = 0; i < trace->tracks.count; i++)
    if (trace->tracks.items[i].programs) builder.program_tracks[trace->tracks.items[i].group] = i;
  if (has_launches(trace)) builder.owners = owners_find(trace, needs, threads);
  threads_for_each(threads, trace->tracks.count, count_work, &builder);
  make_room(&builder, runs, threads);
  threads_for_each(threads, trace->tracks.count, list_work, &builder);
  threads_for_ranges(threads, trace->work.count, fill_range, &builder);
  if (needs & NEED_ORIGINS) name_shaped_ops(trace);
  owners_free(&builder.owners);
  free(builder.program_tracks);
  free(builder.rows);
  free(builder.slices);
}
