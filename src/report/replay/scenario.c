#include "report/replay/scenario.h"

#include "base/numbers.h"
#include "base/search.h"
#include "model/select/glob.h"
#include "report/costs/pieces.h"

#define VANISHING 1e9 // a factor that leaves nothing

// A host's slice that runs faster.
struct boost {
  uint32_t slice;
  double factor;
  uint32_t change; // slices that one change matches are sped up once, however they overlap
};

// One scenario, applied to one input.
struct changer {
  const struct scenario *scenario;
  const struct replayed *input;
  struct outcome *outcome;
  double *factors; // by piece
  ARRAY(struct boost) boosts;
  uint32_t changes;
};

static struct globs globs_for(const struct changer *changer, const char *const *glob) {
  return (struct globs){glob, 1, &changer->input->trace->strings};
}

static bool boost_slices(struct changer *changer, struct globs *names, double factor) {
  const struct trace *trace = changer->input->trace;
  size_t before = changer->boosts.count;
  for (uint32_t index = 0; index < trace->tracks.count; index++) {
    const struct track *track = &trace->tracks.items[index];
    int64_t covered = INT64_MIN;
    for (uint32_t at = track->first;
         changer->input->lane_of[index] != NONE && at < track->first + track->count; at++) {
      const struct slice *slice = &trace->slices.items[trace->order.items[at]];
      if (slice->start < covered ||
          !(names ? globs_match(names, slice->name) : slice->purpose == PURPOSE_LOAD_DATA))
        continue;
      covered = slice_end(slice);
      ARRAY_PUSH(changer->boosts, (struct boost){trace->order.items[at], factor, changer->changes});
    }
  }
  changer->changes++;
  return changer->boosts.count > before;
}

static bool apply_speedup(struct changer *changer, const struct speedup *speedup, bool by_op) {
  const struct trace *trace = changer->input->trace;
  AUTO(globs_free) struct globs names = globs_for(changer, &speedup->glob);
  bool matched = (!by_op || !trace->work.count) && boost_slices(changer, &names, speedup->factor);
  for (uint32_t row = 0; row < trace->work.count; row++) {
    string_id op = trace->work.items[row].facts.op;
    if (!(op && globs_match(&names, op)) &&
        (by_op || !globs_match(&names, work_slice(changer->input->trace, row)->name)))
      continue;
    changer->factors[row] *= speedup->factor;
    matched = true;
  }
  return matched;
}

static void apply_roofline(struct changer *changer) {
  const struct trace *trace = changer->input->trace;
  AUTO(globs_free) struct globs ops = globs_for(changer, &changer->scenario->roofline_op);
  AUTO_FREE uint32_t *rows = NEW(uint32_t, piece_count(trace));
  AUTO_FREE call_sum_list sums = sum_calls(trace, rows);
  for (size_t i = 0; i < piece_count(trace); i++) {
    const struct call_sum *sum = rows[i] == NONE ? NULL : &sums.items[rows[i]];
    double least = sum ? call_sum_least(sum, trace) : 0;
    if (!sum || least >= (double)sum->total ||
        (changer->scenario->roofline_op && !globs_match(&ops, sum->op)))
      continue;
    if (trace->work.count)
      changer->factors[i] *= (double)sum->total / least;
    else
      ARRAY_PUSH(changer->boosts, (struct boost){trace->host_calls.items[i].facts.slice,
                                                 (double)sum->total / least, changer->changes++});
  }
}

static int64_t change_of(int64_t length, double factor) {
  return saturating_round((double)length / factor) - length;
}

// Only the transfer of a collective can be sped up. The rest of its time is a wait.
static void change_work(struct changer *changer) {
  const struct replayed *input = changer->input;
  int64_t *shifts = changer->outcome->shifts;
  for (uint32_t row = 0; row < input->trace->work.count; row++)
    if (changer->factors[row] != 1)
      shifts[end_node(input, row)] =
          change_of(work_slice(input->trace, row)->duration, changer->factors[row]);
  AUTO(keys_free) struct keys boosted = {0};
  AUTO_FREE ARRAY(double) factors = {0};
  ARRAY_EACH (boost, changer->boosts) {
    if (input->trace->slices.items[boost->slice].class != CLASS_COMMUNICATION) continue;
    uint32_t index = keys_add(&boosted, boost->slice, 0);
    if (index == factors.count) ARRAY_PUSH(factors, 1);
    factors.items[index] *= boost->factor;
  }
  for (size_t i = 0; i < input->exchanges.count; i++) {
    const struct exchange *exchange = &input->exchanges.items[i];
    const struct transfer *transfer = &input->transfers.items[i];
    uint32_t boost = keys_find(&boosted, exchange->facts.slice, 0);
    double factor = exchange->work != NONE ? changer->factors[exchange->work]
                    : boost == NONE        ? 1
                                           : factors.items[boost];
    if (transfer->start == transfer->end) continue;
    shifts[transfer->end] =
        change_of(transfer->length, changer->scenario->hides_communication ? VANISHING : factor);
    if (transfer->arrival != NONE && input->is_straggler && changer->scenario->no_stragglers)
      shifts[transfer->arrival] = NOT_AWAITED;
  }
}

// `edges` has each boost twice: as it begins, and with a `tie` of 0 as it ends.
static pace_list find_paces(const struct changer *changer, sort_array *edges, int64_t start) {
  double base = changer->scenario->host_factor > 0 ? changer->scenario->host_factor : 1, factor = base;
  pace_list paces = {0};
  ARRAY_PUSH(paces, (struct pace){start, 0, 1 / base});
  sort_items(edges->items, edges->count);
  size_t active = 0;
  AUTO_FREE uint32_t *depths = NEW(uint32_t, edges->count ? changer->changes : 0);
  ARRAY_EACH (edge, *edges) {
    const struct boost *boost = &changer->boosts.items[edge->row];
    if (edge->tie ? depths[boost->change]++ : --depths[boost->change]) continue;
    double own = boost->factor;
    active = edge->tie ? active + 1 : active - 1;
    factor = !active ? base : edge->tie ? factor * own : factor / own;
    struct pace last = ARRAY_LAST(paces);
    int64_t time = MAX(edge->key, last.time);
    ARRAY_PUSH(paces, (struct pace){time, last.elapsed + (double)(time - last.time) * last.rate, 1 / factor});
  }
  return paces;
}

static double paced_time(const pace_list *paces, int64_t time) {
  size_t count = COUNT_LEADING(i, paces->count, paces->items[i].time <= time);
  const struct pace *pace = &paces->items[MAX(count, 1) - 1];
  return pace->elapsed + (double)(time - pace->time) * pace->rate;
}

double paced_length(const pace_list *paces, int64_t from, int64_t until) {
  return paced_time(paces, until) - paced_time(paces, from);
}

static void change_lane(struct changer *changer, const struct host_lane *lane, const pace_list *paces) {
  const struct point *points = changer->input->points.items;
  if (paces->count == 1 && paces->items->rate == 1) return;
  int64_t before = 0;
  for (uint32_t i = lane->first; i < lane->first + lane->count; i++) {
    int64_t paced = saturating_round(paced_time(paces, points[i].time));
    if (points[i].previous != NONE)
      changer->outcome->shifts[point_node(changer->input, i)] =
          saturating_subtract(saturating_subtract(paced, before), points[i].time - points[i - 1].time);
    before = paced;
  }
}

static void change_host(struct changer *changer) {
  const struct replayed *input = changer->input;
  AUTO_FREE sort_array *edges = NEW(sort_array, input->lanes.count);
  for (uint32_t i = 0; i < changer->boosts.count; i++) {
    const struct slice *slice = &input->trace->slices.items[changer->boosts.items[i].slice];
    uint32_t lane = input->lane_of[slice->track];
    if (lane == NONE || !slice->duration) continue;
    ARRAY_PUSH(edges[lane], (struct sort_item){slice->start, 1, i});
    ARRAY_PUSH(edges[lane], (struct sort_item){slice_end(slice), 0, i});
  }
  for (size_t lane = 0; lane < input->lanes.count; lane++) {
    ARRAY_PUSH(changer->outcome->paces, find_paces(changer, &edges[lane], input->trace->extent.start));
    change_lane(changer, &input->lanes.items[lane], &ARRAY_LAST(changer->outcome->paces));
    ARRAY_FREE(edges[lane]);
  }
}

static void change_input(const struct scenario *scenario, const struct replayed *input,
                         struct outcome *outcome) {
  AUTO_FREE double *factors = memory_resize(NULL, input->trace->work.count + 1, sizeof(double));
  struct changer changer = {scenario, input, outcome, factors};
  for (size_t i = 0; i < input->trace->work.count; i++) factors[i] = 1;
  bool *has_matched = outcome->has_matched;
  ARRAY_EACH (speedup, scenario->named) *has_matched++ |= apply_speedup(&changer, speedup, false);
  ARRAY_EACH (speedup, scenario->by_op) *has_matched++ |= apply_speedup(&changer, speedup, true);
  if (scenario->at_roofline) apply_roofline(&changer);
  if (scenario->no_loading) boost_slices(&changer, NULL, VANISHING);
  change_work(&changer);
  change_host(&changer);
  ARRAY_FREE(changer.boosts);
}

// `shifts` is NULL for the run as it was.
static void find_ends(const struct replayed *input, const int64_t *shifts, int64_t ends[2]) {
  ends[0] = ends[1] = INT64_MIN;
  ARRAY_EACH (milestone, input->milestones)
    ends[milestone->step] =
        MAX(ends[milestone->step],
            saturating_add(milestone->time, shifts && milestone->node != NONE ? shifts[milestone->node] : 0));
}

// Hidden communication still takes its time, on its busiest queue.
static int64_t communication_within(const struct replayed *input, const int64_t ends[2]) {
  AUTO_FREE int64_t *totals = NEW(int64_t, input->trace->tracks.count);
  int64_t most = 0;
  for (size_t i = 0; i < input->exchanges.count; i++) {
    const struct slice *slice = &input->trace->slices.items[input->exchanges.items[i].facts.slice];
    if (slice_end(slice) <= ends[0] || slice_end(slice) > ends[1]) continue;
    totals[slice->track] = saturating_add(totals[slice->track], input->transfers.items[i].length);
    most = MAX(most, totals[slice->track]);
  }
  return MIN(most, ends[1] - ends[0]);
}

// A job is as slow as its slowest rank.
static void measure(const struct scenario *scenario, const struct replayed *input, struct outcome *outcome) {
  int64_t before[2], after[2];
  find_ends(input, NULL, before);
  find_ends(input, outcome->shifts, after);
  int64_t least = scenario->hides_communication ? communication_within(input, before) : 0;
  outcome->measured = MAX(outcome->measured, (before[1] - before[0]) / input->periods);
  if (input->is_straggler && scenario->no_stragglers) return;
  outcome->replayed = MAX(outcome->replayed, saturating_subtract(after[1], after[0]) / input->periods);
  outcome->predicted = MAX(outcome->predicted, MAX(outcome->replayed, least / input->periods));
}

struct outcome scenario_replay(const struct replay *replay, const struct scenario *scenario) {
  struct outcome outcome = {NEW(int64_t, replay->graph.node_count),
                            .has_matched = NEW(bool, scenario->named.count + scenario->by_op.count)};
  ARRAY_EACH (input, replay->inputs) change_input(scenario, input, &outcome);
  for (uint32_t i = 0; i < replay->graph.node_count && !outcome.changes_anything; i++)
    outcome.changes_anything = outcome.shifts[i] != 0;
  graph_replay(&replay->graph, outcome.shifts);
  ARRAY_EACH (input, replay->inputs) measure(scenario, input, &outcome);
  return outcome;
}

void outcome_free(struct outcome *outcome) {
  free(outcome->shifts);
  free(outcome->has_matched);
  ARRAY_EACH (paces, outcome->paces) ARRAY_FREE(*paces);
  ARRAY_FREE(outcome->paces);
}

static void add_speedups(const speedup_list *speedups, const char *flag, text_list *words) {
  ARRAY_EACH (speedup, *speedups) {
    text_list_add(words, flag);
    ARRAY_PUSH(*words, memory_format("%s=%g", speedup->glob, speedup->factor));
  }
}

void scenario_add_words(const struct scenario *scenario, text_list *words) {
  add_speedups(&scenario->named, "--faster", words);
  add_speedups(&scenario->by_op, "--faster-op", words);
  if (scenario->host_factor > 0) {
    text_list_add(words, "--host-faster");
    ARRAY_PUSH(*words, memory_format("%g", scenario->host_factor));
  }
  if (scenario->at_roofline) text_list_add(words, "--at-roofline");
  if (scenario->roofline_op) {
    text_list_add(words, "--op");
    text_list_add(words, scenario->roofline_op);
  }
  if (scenario->hides_communication) text_list_add(words, "--hide-communication");
  if (scenario->no_loading) text_list_add(words, "--no-data-loading");
  if (scenario->no_stragglers) text_list_add(words, "--no-stragglers");
}
