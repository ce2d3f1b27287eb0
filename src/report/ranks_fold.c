// Finding one input's collectives, and naming them so that other inputs give theirs the same names.
#include "base/hash.h"
#include "base/sort.h"
#include "report/ranks.h"

// Tallies that last for one input. Steps are indexes, and texts are the trace's.
enum { RUNS, OWN, SERIES };
enum { RUN_COUNT = 4 };
enum { OWN_STEP, OWN_PEERS, OWN_ID, OWN_NS };
enum { SERIES_STEP, SERIES_PEERS, SERIES_HASH, SERIES_COUNT, SERIES_NS };
static const struct partial_shape scratch_shape = {{
    {KEY_NUMBER, KEY_NUMBER, KEY_NUMBER, KEY_NUMBER, VALUE_SUM},
    {KEY_NUMBER, KEY_NUMBER, KEY_NUMBER, VALUE_MIN},
    {KEY_NUMBER, KEY_NUMBER, VALUE_SUM, VALUE_SUM, VALUE_SUM},
}};

static bool mentions(const struct trace *trace, string_id text, const char *const *words) {
  for (; *words; words++)
    if (strcasestr(trace_text(trace, text), *words)) return true;
  return false;
}

// A transfer between two ranks does not end together with anything on the others. Libraries make some
// collectives of sends and receives, so that only what a kernel was launched for tells the two apart.
static bool is_collective(const struct trace *trace, const struct work *work) {
  static const char *const transfers[] = {"send", "recv", "receive", "permute", NULL};
  static const char *const exchanges[] = {"all_to_all", "all-to-all", "alltoall", "reduce",
                                          "gather",     "scatter",    NULL};
  const struct facts *facts = &work->facts;
  const struct slice *slice = &trace->slices.items[facts->slice];
  if (slice->class != CLASS_COMMUNICATION) return false;
  if (mentions(trace, facts->collective, transfers) || mentions(trace, facts->category, transfers))
    return false;
  return !mentions(trace, slice->name, transfers) || mentions(trace, facts->collective, exchanges) ||
         mentions(trace, facts->op, exchanges) || mentions(trace, facts->scope, exchanges);
}

// In the order of launch, which is the same on all ranks where that of streams is not. A graph's share a
// launch, and go by their starts.
static sort_array find_collectives(const struct trace *trace, int64_t *outside_steps) {
  sort_array items = {0};
  for (uint32_t i = 0; i < trace->work.count; i++) {
    const struct work *work = &trace->work.items[i];
    if (!is_collective(trace, work)) continue;
    if (trace->steps.count && work->step == NONE)
      ++*outside_steps;
    else
      ARRAY_PUSH(items, (struct sort_item){trace->slices.items[work->facts.slice].start, .row = i});
  }
  sort_items(items.items, items.count);
  ARRAY_EACH (item, items)
    if (trace->work.items[item->row].launch != NONE) item->key = trace->work.items[item->row].launch_start;
  sort_items(items.items, items.count);
  return items;
}

// An input with several devices has each collective on all of them, and is as late as the last.
static void add_collective(struct partial *scratch, const struct trace *trace, const struct work *work) {
  const struct slice *slice = &trace->slices.items[work->facts.slice];
  struct tally *runs = &scratch->tallies[RUNS];
  uint32_t run = TALLY_ADD(runs, trace_group_of(trace, slice->track)->device, work->step, work->facts.peers,
                           slice->name, 1);
  uint64_t id =
      hash_pair(hash_span(trace_span(trace, slice->name)), (uint64_t)tally_row(runs, run)[RUN_COUNT]);
  TALLY_ADD(&scratch->tallies[OWN], work->step, work->facts.peers, (int64_t)id, slice->duration);
}

static int64_t step_number(const struct trace *trace, int64_t step) {
  return step == NONE ? UNKNOWN : trace->steps.items[step].number;
}

static int64_t series_id(const struct trace *trace, const int64_t *series) {
  uint64_t peers = hash_span(trace_span(trace, (string_id)series[SERIES_PEERS]));
  return (int64_t)hash_pair(hash_pair(peers, (uint64_t)step_number(trace, series[SERIES_STEP])),
                            (uint64_t)series[SERIES_HASH]);
}

// By step, and then for all work. The caller frees it.
static struct extent *find_work_extents(const struct trace *trace) {
  struct extent *extents = NEW(struct extent, trace->steps.count + 1);
  ARRAY_EACH (work, trace->work) {
    const struct slice *slice = &trace->slices.items[work->facts.slice];
    extent_cover(&extents[MIN(work->step, trace->steps.count)], slice->start, slice_end(slice));
  }
  return extents;
}

// A host that runs ahead has short steps, so a step lasts at least as long as its work.
static void add_shares(struct partial *partial, const struct trace *trace, const struct tally *all_series) {
  AUTO_FREE struct extent *extents = find_work_extents(trace);
  for (size_t i = 0; i < all_series->row_count; i++) {
    const int64_t *series = tally_row(all_series, i), step = series[SERIES_STEP];
    int64_t length = step == NONE ? extent_length(extents[trace->steps.count])
                                  : MAX(extent_length(extents[step]), trace->steps.items[step].duration);
    TALLY_ADD(&partial->tallies[SHARES], fold_text(partial, trace, trace->name), series_id(trace, series),
              step_number(trace, step), length, series[SERIES_COUNT], series[SERIES_NS]);
  }
}

static void add_series(struct partial *partial, const struct trace *trace, struct partial *scratch) {
  enum { HASH_SHIFT = 24 }; // leaves room to add the hashes up, so that their order does not matter
  struct tally *own = &scratch->tallies[OWN], *all_series = &scratch->tallies[SERIES];
  for (size_t i = 0; i < own->row_count; i++) {
    const int64_t *row = tally_row(own, i);
    TALLY_ADD(all_series, row[OWN_STEP], row[OWN_PEERS], (int64_t)((uint64_t)row[OWN_ID] >> HASH_SHIFT), 1,
              row[OWN_NS]);
  }
  for (size_t i = 0; i < own->row_count; i++) {
    const int64_t *row = tally_row(own, i), *series = tally_row(all_series, tally_find(all_series, row));
    TALLY_ADD(&partial->tallies[COLLECTIVES], series_id(trace, series), row[OWN_ID], row[OWN_NS]);
  }
  add_shares(partial, trace, all_series);
}

void ranks_fold(struct partial *partial, const struct trace *trace, size_t key) {
  (void)key;
  int64_t outside_steps = 0;
  sort_array items = find_collectives(trace, &outside_steps);
  if (items.count || outside_steps || trace->rank.known)
    TALLY_ADD(&partial->tallies[INPUTS], fold_text(partial, trace, trace->name),
              trace->rank.known ? trace->rank.number : UNKNOWN, trace->rank.world_size, outside_steps);
  struct partial scratch;
  partial_open(&scratch, &scratch_shape);
  ARRAY_EACH (item, items) add_collective(&scratch, trace, &trace->work.items[item->row]);
  if (items.count) add_series(partial, trace, &scratch);
  partial_free(&scratch);
  ARRAY_FREE(items);
}
