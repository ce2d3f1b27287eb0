// The table of device work: what launched each piece, and on whose behalf.
#include "base/numbers.h"
#include "model/finish.h"

enum context { AROUND_OPERATOR, AROUND_ANNOTATION, AROUND_SOURCE, AROUND_SHAPE, CONTEXT_COUNT };

struct tracing {
  struct trace *trace;
  uint32_t *
      around[CONTEXT_COUNT]; // by slice: itself or its innermost ancestor that gives each. NULL if not needed
  uint32_t *program_tracks;  // by group
  uint32_t flow_hint, run_hint;
  int64_t track_free; // when the work so far on the current track has ended
};

static bool gives(const struct trace *trace, uint32_t id, enum context context) {
  const struct slice *slice = &trace->slices.items[id];
  if (context == AROUND_OPERATOR) return slice->class == CLASS_OPERATOR;
  if (context == AROUND_ANNOTATION) return slice->class == CLASS_ANNOTATION;
  const struct facts *facts = trace_facts(trace, id);
  return facts && (context == AROUND_SOURCE ? facts->source : facts->shape);
}

// One pass from the outside in, so that deep nesting costs no more than shallow.
static void find_contexts(struct tracing *tracing, size_t count) {
  const struct trace *trace = tracing->trace;
  for (size_t i = 0; i < count; i++) {
    tracing->around[i] = memory_resize(NULL, trace->slices.count, sizeof(uint32_t));
    memory_prefault(tracing->around[i], trace->slices.count * sizeof(uint32_t));
  }
  ARRAY_EACH (id, trace->order) {
    uint32_t parent = trace->slices.items[*id].parent;
    for (enum context context = 0; context < count; context++)
      tracing->around[context][*id] = gives(trace, *id, context) ? *id
                                      : parent == NONE           ? NONE
                                                                 : tracing->around[context][parent];
  }
}

// Work mostly comes in the order of its flows, so the last answer is tried first.
static uint32_t first_flow_to(struct tracing *tracing, uint32_t slice) {
  const struct flow *flows = tracing->trace->flows.items;
  size_t next = (size_t)tracing->flow_hint + 1;
  bool is_next = next < tracing->trace->flows.count && flows[next].to == slice && flows[next - 1].to != slice;
  return tracing->flow_hint = (uint32_t)(is_next ? next : trace_first_flow_to(tracing->trace, slice));
}

static void inherit(const struct tracing *tracing, uint32_t host_slice, struct facts *facts) {
  const struct trace *trace = tracing->trace;
  string_id *fields[CONTEXT_COUNT] = {&facts->op, &facts->scope, &facts->source, &facts->shape};
  for (enum context context = 0; context < CONTEXT_COUNT && tracing->around[context]; context++) {
    uint32_t giver = tracing->around[context][host_slice];
    if (*fields[context] || giver == NONE) continue;
    if (context <= AROUND_ANNOTATION)
      *fields[context] = trace->slices.items[giver].name;
    else
      *fields[context] =
          context == AROUND_SOURCE ? trace_facts(trace, giver)->source : trace_facts(trace, giver)->shape;
  }
}

// Both an operator and a runtime call can lead to one kernel. The later is its launch; either can give its
// op.
static void follow_launches(struct tracing *tracing, uint32_t target, struct work *work) {
  const struct trace *trace = tracing->trace;
  for (size_t i = first_flow_to(tracing, target);
       i < trace->flows.count && trace->flows.items[i].to == target; i++) {
    const struct flow *flow = &trace->flows.items[i];
    if (flow->kind != FLOW_LAUNCH) continue;
    const struct slice *launch = &trace->slices.items[flow->from];
    inherit(tracing, flow->from, &work->facts);
    if (work->launch != NONE && launch->start < work->launch_start) continue;
    work->launch = flow->from;
    work->launch_start = launch->start;
    work->launch_duration = launch->duration;
  }
}

static uint32_t enclosing_run(struct tracing *tracing, const struct slice *slice) {
  const struct trace *trace = tracing->trace;
  uint32_t index = tracing->program_tracks[trace->tracks.items[slice->track].group];
  if (index == NONE) return NONE;
  const struct track *track = &trace->tracks.items[index];
  tracing->run_hint = track_position_after(trace, track, slice->start, tracing->run_hint);
  uint32_t run = tracing->run_hint > track->first ? trace->order.items[tracing->run_hint - 1] : NONE;
  return run != NONE && slice_end(&trace->slices.items[run]) >= slice->start ? run : NONE;
}

// Worked out here, since a selection hides and clips the work that was in the way.
static void time_launch(struct work *work, int64_t start, int64_t track_free) {
  int64_t returned = MIN(work->launch_start + work->launch_duration, start);
  int64_t could_start = MIN(MAX(track_free, returned), start);
  work->queued = saturating_subtract(could_start, returned);
  work->latency = saturating_subtract(start, could_start);
}

static void add_work(struct tracing *tracing, uint32_t id, u32_array *runs) {
  struct trace *trace = tracing->trace;
  const struct facts *given = trace_facts(trace, id);
  struct work work = {given ? *given : NO_FACTS(id), NONE, NONE};
  uint32_t run = enclosing_run(tracing, &trace->slices.items[id]);
  follow_launches(tracing, id, &work);
  if (work.launch == NONE && run != NONE) follow_launches(tracing, run, &work);
  if (work.launch != NONE) time_launch(&work, trace->slices.items[id].start, tracing->track_free);
  tracing->track_free = MAX(tracing->track_free, slice_end(&trace->slices.items[id]));
  ARRAY_PUSH(trace->work, work);
  ARRAY_PUSH(*runs, run);
}

// Kept apart from the flows, since a selection drops those of hidden work.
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

void finish_work(struct trace *trace, unsigned needs, u32_array *runs) {
  find_ready_times(trace);
  struct tracing tracing = {trace, .program_tracks = NEW(uint32_t, trace->groups.count)};
  memset(tracing.program_tracks, 0xFF, trace->groups.count * sizeof(uint32_t));
  for (uint32_t i = 0; i < trace->tracks.count; i++)
    if (trace->tracks.items[i].programs) tracing.program_tracks[trace->tracks.items[i].group] = i;
  if (has_launches(trace)) find_contexts(&tracing, needs & NEED_ORIGINS ? CONTEXT_COUNT : AROUND_SOURCE);
  ARRAY_EACH (track, trace->tracks) {
    if (trace->groups.items[track->group].side != SIDE_DEVICE || track->derived) continue;
    tracing.track_free = INT64_MIN;
    for (uint32_t position = track->first; position < track->first + track->count; position++)
      if (class_is_work(trace->slices.items[trace->order.items[position]].class))
        add_work(&tracing, trace->order.items[position], runs);
  }
  for (size_t i = 0; i < CONTEXT_COUNT; i++) free(tracing.around[i]);
  free(tracing.program_tracks);
}
