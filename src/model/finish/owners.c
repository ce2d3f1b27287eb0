#include "model/finish/owners.h"

#include "base/threads.h"
#include "model/finish/finish.h"

// Of the threads that have annotations or frames, which is likeliest to be the one that trains.
enum { HAS_CONTEXT = 1, IS_FIRST_THREAD = 2, MARKS_STEPS = 4, RUNS_FORWARD = 8 };

struct owner_search {
  struct owners *owners;
  unsigned *signs; // by track
  uint8_t *stated; // by slice, if origins are needed: the contexts that its facts give
};

// One pass over the facts costs less than a search for each slice's.
static uint8_t *find_stated(const struct trace *trace) {
  uint8_t *stated = NEW_TABLE(uint8_t, trace->slices.count);
  ARRAY_EACH (facts, trace->facts)
    stated[facts->slice] = (uint8_t)((facts->source ? 1 << AROUND_SOURCE | 1 << AROUND_ANY_SOURCE : 0) |
                                     (facts->shape ? 1 << AROUND_SHAPE : 0));
  return stated;
}

// A bit for each context.
static unsigned contexts_given(const struct owner_search *search, uint32_t id) {
  const struct slice *slice = &search->owners->trace->slices.items[id];
  unsigned stated = search->stated ? search->stated[id] : 0;
  if (slice->purpose == PURPOSE_PLUMBING) return stated & 1 << AROUND_ANY_SOURCE;
  return stated | (unsigned)((slice->class == CLASS_OPERATOR) << AROUND_OPERATOR |
                             (slice->class == CLASS_ANNOTATION) << AROUND_ANNOTATION |
                             (slice->purpose == PURPOSE_BACKWARD) << AROUND_BACKWARD);
}

static unsigned signs_of(const struct owners *owners, uint32_t id) {
  const struct slice *slice = &owners->trace->slices.items[id];
  if (owners->around[AROUND_BACKWARD][id] != NONE) return 0;
  if (slice->class == CLASS_STEP) return MARKS_STEPS | HAS_CONTEXT;
  if (slice->class == CLASS_OPERATOR || slice->class == CLASS_LAUNCH) return RUNS_FORWARD;
  return slice->class == CLASS_ANNOTATION || slice->class == CLASS_OTHER ? HAS_CONTEXT : 0;
}

// One pass from the outside in, so that deep nesting costs no more than shallow.
static void survey_track(void *context, size_t index) {
  const struct owner_search *search = context;
  const struct owners *owners = search->owners;
  const struct trace *trace = owners->trace;
  const struct track *track = &trace->tracks.items[index];
  unsigned signs = track->tid == trace->groups.items[track->group].pid ? IS_FIRST_THREAD : 0;
  for (uint32_t at = track->first; at < track->first + track->count; at++) {
    uint32_t id = trace->order.items[at], parent = trace->slices.items[id].parent;
    unsigned given = contexts_given(search, id);
    for (enum context kind = 0; kind < owners->contexts; kind++)
      owners->around[kind][id] = given >> kind & 1 ? id
                                 : parent == NONE  ? NONE
                                                   : owners->around[kind][parent];
    signs |= signs_of(owners, id);
  }
  search->signs[index] = signs & HAS_CONTEXT && !track->runs_backward ? signs : 0;
}

struct owners owners_find(const struct trace *trace, unsigned needs, unsigned threads) {
  struct owners owners = {trace, needs & NEED_ORIGINS ? CONTEXT_COUNT : AROUND_SOURCE,
                          .main_threads = indexes_new(trace->groups.count)};
  for (size_t i = 0; i < owners.contexts; i++)
    owners.around[i] = threads_allocate(threads, trace->slices.count, sizeof(uint32_t));
  AUTO_FREE unsigned *signs = NEW(unsigned, trace->tracks.count);
  AUTO_FREE uint8_t *stated = needs & NEED_ORIGINS ? find_stated(trace) : NULL;
  threads_for_each(threads, trace->tracks.count, survey_track,
                   &(struct owner_search){&owners, signs, stated});
  for (uint32_t i = 0; i < trace->tracks.count; i++) {
    uint32_t *best = &owners.main_threads[trace->tracks.items[i].group];
    if (signs[i] > (*best == NONE ? 0 : signs[*best])) *best = i;
  }
  return owners;
}

// The innermost slice in which the main thread waited while another ran a backward pass for it, or NONE.
static uint32_t caller_of(const struct owners *owners, uint32_t launch, uint32_t *hint) {
  const struct trace *trace = owners->trace;
  const struct slice *slices = trace->slices.items, *call = &slices[launch];
  const struct track *own = &trace->tracks.items[call->track];
  uint32_t main = owners->main_threads[own->group];
  if (main == NONE || main == call->track) return NONE;
  if (!own->runs_backward && owners->around[AROUND_BACKWARD][launch] == NONE) return NONE;
  const struct track *track = &trace->tracks.items[main];
  uint32_t after = *hint = track_position_after(trace, track, call->start, *hint);
  uint32_t id = after > track->first ? trace->order.items[after - 1] : NONE;
  while (id != NONE && slice_end(&slices[id]) <= call->start) id = slices[id].parent;
  return id;
}

static void take_name(const struct owners *owners, enum context context, uint32_t slice, string_id *name) {
  uint32_t giver = *name || slice == NONE ? NONE : owners->around[context][slice];
  if (giver != NONE) *name = owners->trace->slices.items[giver].name;
}

static void take_fact(const struct owners *owners, enum context context, uint32_t slice, string_id *fact) {
  uint32_t giver =
      *fact || slice == NONE || context >= owners->contexts ? NONE : owners->around[context][slice];
  const struct facts *facts = giver == NONE ? NULL : trace_facts(owners->trace, giver);
  if (facts) *fact = context == AROUND_SHAPE ? facts->shape : facts->source;
}

void owners_inherit(const struct owners *owners, uint32_t launch, struct work *work, uint32_t *hint) {
  struct facts *facts = &work->facts;
  if (work->caller == NONE) work->caller = caller_of(owners, launch, hint);
  if (work->call == NONE) work->call = owners->around[AROUND_OPERATOR][launch];
  take_name(owners, AROUND_OPERATOR, launch, &facts->op);
  take_name(owners, AROUND_ANNOTATION, launch, &facts->scope);
  take_name(owners, AROUND_ANNOTATION, work->caller, &facts->scope);
  take_fact(owners, AROUND_SOURCE, launch, &facts->source);
  take_fact(owners, AROUND_SOURCE, work->caller, &facts->source);
  take_fact(owners, AROUND_ANY_SOURCE, launch, &facts->source);
  take_fact(owners, AROUND_SHAPE, launch, &facts->shape);
  struct slice *slices = owners->trace->slices.items;
  uint32_t range = owners->around[AROUND_ANNOTATION][launch];
  if (range != NONE && slices[range].purpose == PURPOSE_COLLECTIVE)
    slices[facts->slice].class = CLASS_COMMUNICATION;
}

void owners_free(struct owners *owners) {
  for (size_t i = 0; i < owners->contexts; i++) free(owners->around[i]);
  free(owners->main_threads);
}
