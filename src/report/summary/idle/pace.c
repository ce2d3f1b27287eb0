// Why the devices stood idle once the run was under way: one row for all inputs, never shown.
#include "base/search.h"
#include "report/costs/pieces.h"
#include "report/device/host_walk.h"
#include "report/rows.h"
#include "report/summary/composer.h"
#include "report/summary/idle/idle_causes.h"
#include "report/summary/idle/steady.h"

typedef struct pace_row output_row;

enum { TOTALS, HOST_SLICES };
enum {
  SPAN_NS = 1,
  IDLE_NS,
  HOST_NS,
  BRIEF_NS,
  LONGEST_NS,
  DRAINS,
  DRAINED_NS,
  RUNS,
  HIDDEN_NS,
  STEP_COUNT,
  FROM_NS,
  UNTIL_NS,
  WARMS_UP,
  LATENCY_NS,
  LATENCIES,
  DISPATCH_NS,
  MIGRATION_NS,
  LOST_NS,
  STALLED_NS,
  IN_GRAPH_NS,
  UNLAUNCHED_NS, // of work with no operator
  TIMES_OPERATORS,
  CUTS_GAP, // the selection does
  STALL,    // a text
  FLOPS,    // of the work that has a peak
  AT_PEAK_NS,
  FIELD_COUNT
};

// A wait up to this long is the cost of one operator's launch, and not other business of the host.
#define BRIEF (100 * MICROSECOND)

struct pace_fold {
  const struct trace *trace;
  struct partial *partial;
  struct extent window; // of the device being followed
  struct evidence evidence;
  struct host_walk hosts;
  sort_array syncs;     // the host's, by end
  int64_t *host_slices; // by name: how long devices waited for them
  int64_t row[TALLY_FIELD_LIMIT];
};

static void add(struct pace_fold *pace, size_t field, int64_t amount) {
  pace->row[field] = saturating_add(pace->row[field], amount);
}

static void scan_slices(struct pace_fold *pace, struct extent window) {
  const struct trace *trace = pace->trace;
  for (uint32_t id = 0; id < trace->slices.count; id++) {
    const struct slice *slice = &trace->slices.items[id];
    if (slice->class == CLASS_SYNC && trace_group_of(trace, slice->track)->side == SIDE_HOST)
      ARRAY_PUSH(pace->syncs, (struct sort_item){slice_end(slice), .row = id});
    if (!slice_is_shown(slice) && trace_is_work(trace, slice))
      add(pace, HIDDEN_NS, MAX(MIN(slice_end(slice), window.end) - MAX(slice->start, window.start), 0));
  }
  sort_items(pace->syncs.items, pace->syncs.count);
}

// Whether the host was blocked in a sync when the device ran dry.
static bool follows_sync(const struct pace_fold *pace, const struct gap *gap) {
  size_t low = COUNT_LEADING(i, pace->syncs.count, pace->syncs.items[i].key < gap->start);
  return low < pace->syncs.count && pace->syncs.items[low].key <= gap->end &&
         pace->trace->slices.items[pace->syncs.items[low].row].start < gap->start;
}

static void add_host_slice(void *context, string_id name, int64_t start, int64_t end) {
  int64_t *time = &((struct pace_fold *)context)->host_slices[name];
  *time = saturating_add(*time, end - start);
}

static void add_host_wait(struct pace_fold *pace, const struct gap *gap, struct explanation explanation) {
  int64_t length = explanation.host_until - gap->start;
  add(pace, HOST_NS, length);
  pace->row[LONGEST_NS] = MAX(pace->row[LONGEST_NS], length);
  host_walk_through(&pace->hosts, gap_thread(gap), gap->start, explanation.host_until, add_host_slice, pace);
  if (gap->cause != GAP_HOST_WAIT || explanation.rest_cause == REST_LOST) return;
  if (follows_sync(pace, gap)) {
    add(pace, DRAINS, 1);
    add(pace, DRAINED_NS, length);
  } else if (gap->end - gap->start <= BRIEF) {
    add(pace, BRIEF_NS, gap->end - gap->start);
  }
}

static void add_causes(void *context, const struct gap *gap) {
  static const size_t fields[] = {
      [REST_LATENCY] = LATENCY_NS, [REST_DISPATCH] = DISPATCH_NS, [REST_MIGRATION] = MIGRATION_NS,
      [REST_LOST] = LOST_NS,       [REST_IN_GRAPH] = IN_GRAPH_NS, [REST_BACKLOG] = 0};
  struct pace_fold *pace = context;
  if (gap->start < pace->window.start || gap->end > pace->window.end) return;
  add(pace, IDLE_NS, gap->end - gap->start);
  struct explanation explanation = explain_gap(&pace->evidence, gap);
  if (explanation.host_until > gap->start) add_host_wait(pace, gap, explanation);
  add(pace, STALLED_NS, explanation.stalled);
  if (fields[explanation.rest_cause]) add(pace, fields[explanation.rest_cause], explanation.rest);
  add(pace, LATENCIES, explanation.rest_cause == REST_LATENCY && explanation.rest);
}

static void find_causes(struct pace_fold *pace, const struct activity *activity,
                        const struct steady_window *windows, struct extent judged) {
  const struct trace *trace = pace->trace;
  scan_slices(pace, judged);
  pace->evidence = evidence_gather(trace, activity);
  pace->host_slices = NEW(int64_t, strings_count(&trace->strings));
  for (size_t i = 0; i < activity->devices.count; i++) {
    pace->window = windows[i].time;
    if (pace->window.known) walk_device_gaps(trace, activity, &activity->devices.items[i], add_causes, pace);
  }
  pace->row[STALL] = fold_text(pace->partial, trace, pace->evidence.longest_stall);
  for (string_id name = 1; name < strings_count(&trace->strings); name++)
    if (pace->host_slices[name])
      TALLY_ADD(&pace->partial->tallies[HOST_SLICES], fold_text(pace->partial, trace, name),
                pace->host_slices[name]);
  evidence_free(&pace->evidence);
  host_walk_free(&pace->hosts);
  free(pace->host_slices);
  ARRAY_FREE(pace->syncs);
}

// Finds what the summary's other findings must allow for.
static void find_limits(struct pace_fold *pace) {
  const struct trace *trace = pace->trace;
  ARRAY_EACH (work, trace->work)
    if (!work->facts.op && work->launch == NONE)
      add(pace, UNLAUNCHED_NS, trace->slices.items[work->facts.slice].duration);
  ARRAY_EACH (track, trace->tracks) pace->row[TIMES_OPERATORS] |= track->times_operators;
}

static void add_flops(struct pace_fold *pace, const struct activity *activity,
                      const struct steady_window *windows) {
  double at_peak = 0;
  for (size_t row = 0; row < pace->trace->work.count; row++) {
    struct piece piece = piece_at(pace->trace, row);
    struct extent window = windows[activity->device_of_group[piece.group - pace->trace->groups.items]].time;
    if (!piece.has_cost || !window.known || piece.slice->start < window.start ||
        piece.slice->start > window.end)
      continue;
    double least = hardware_ideal_time(piece.group, piece.facts).compute;
    if (least <= 0) continue;
    at_peak += least;
    add(pace, FLOPS, piece.facts->flops);
  }
  pace->row[AT_PEAK_NS] = saturating_round(at_peak);
}

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  struct steady_steps steps = find_steady_steps(trace);
  struct pace_fold pace = {trace, partial, .hosts = {trace},
                           .row = {[STEP_COUNT] = steps.count, [WARMS_UP] = steps.warm_up_left_out}};
  AUTO(activity_free) struct activity activity = activity_open(trace);
  activity_sort(&activity, trace);
  AUTO_FREE struct steady_window *windows = NEW(struct steady_window, activity.devices.count);
  struct extent all = {0}, judged = {0};
  for (size_t i = 0; i < activity.devices.count; i++) {
    const struct device_activity *device = &activity.devices.items[i];
    windows[i] = find_steady_window(trace, &activity, device, steps);
    add(&pace, SPAN_NS, extent_length(windows[i].time));
    add(&pace, RUNS, windows[i].runs);
    pace.row[WARMS_UP] |= windows[i].start_up_left_out;
    pace.row[CUTS_GAP] |= device->before || device->after;
    extent_cover(&all, device->span.start, device->span.end);
    if (windows[i].time.known) extent_cover(&judged, windows[i].time.start, windows[i].time.end);
  }
  if (judged.known) find_causes(&pace, &activity, windows, judged);
  find_limits(&pace);
  add_flops(&pace, &activity, windows);
  pace.row[FROM_NS] = judged.start > all.start ? judged.start - trace->origin : 0;
  pace.row[UNTIL_NS] = judged.end < all.end ? judged.end - trace->origin : INT64_MAX;
  if (judged.known) tally_add(&partial->tallies[TOTALS], pace.row);
}

// The host slice with the most time, other than `except`.
static const int64_t *longest_slice(const struct tally *slices, const int64_t *except) {
  static const int64_t none[2];
  const int64_t *longest = none;
  TALLY_EACH (row, slices)
    if (row != except && row[1] > longest[1]) longest = row;
  return longest;
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(
      table, COLUMN(span_ns, COLUMN_TIME), COLUMN(idle_ns, COLUMN_TIME), COLUMN(host_ns, COLUMN_TIME),
      COLUMN(brief_ns, COLUMN_TIME), COLUMN(longest_ns, COLUMN_TIME), COLUMN(drains, COLUMN_COUNT),
      COLUMN(drained_ns, COLUMN_TIME), COLUMN(runs, COLUMN_COUNT), COLUMN(hidden_ns, COLUMN_TIME),
      COLUMN(steps, COLUMN_COUNT), COLUMN(from_ns, COLUMN_TIME), COLUMN(until_ns, COLUMN_TIME),
      COLUMN(warms_up, COLUMN_COUNT), COLUMN(latency_ns, COLUMN_TIME), COLUMN(latencies, COLUMN_COUNT),
      COLUMN(dispatch_ns, COLUMN_TIME), COLUMN(migration_ns, COLUMN_TIME), COLUMN(lost_ns, COLUMN_TIME),
      COLUMN(stalled_ns, COLUMN_TIME), COLUMN(in_graph_ns, COLUMN_TIME), COLUMN(unlaunched_ns, COLUMN_TIME),
      COLUMN(times_operators, COLUMN_COUNT), COLUMN(cuts_gap, COLUMN_COUNT), COLUMN(stall, COLUMN_COUNT),
      COLUMN(first, COLUMN_COUNT), COLUMN(first_ns, COLUMN_TIME), COLUMN(second, COLUMN_COUNT),
      COLUMN(second_ns, COLUMN_TIME), COLUMN(named_ns, COLUMN_TIME), COLUMN(flops, COLUMN_COUNT),
      COLUMN(at_peak_ns, COLUMN_TIME));
  if (!partial->tallies[TOTALS].row_count) return;
  const int64_t *totals = tally_row(&partial->tallies[TOTALS], 0);
  const struct tally *slices = &partial->tallies[HOST_SLICES];
  const int64_t *first = longest_slice(slices, NULL), *second = longest_slice(slices, first);
  int64_t named = 0;
  TALLY_EACH (row, slices) named = saturating_add(named, row[1]);
  TABLE_ADD_ROW(table, .span_ns = cell_int(totals[SPAN_NS]), .idle_ns = cell_int(totals[IDLE_NS]),
                .host_ns = cell_int(totals[HOST_NS]), .brief_ns = cell_int(totals[BRIEF_NS]),
                .longest_ns = cell_int(totals[LONGEST_NS]), .drains = cell_int(totals[DRAINS]),
                .drained_ns = cell_int(totals[DRAINED_NS]), .runs = cell_int(totals[RUNS]),
                .hidden_ns = cell_int(totals[HIDDEN_NS]), .steps = cell_int(totals[STEP_COUNT]),
                .from_ns = cell_int(totals[FROM_NS]), .until_ns = cell_int(totals[UNTIL_NS]),
                .warms_up = cell_int(totals[WARMS_UP]), .latency_ns = cell_int(totals[LATENCY_NS]),
                .latencies = cell_int(totals[LATENCIES]), .dispatch_ns = cell_int(totals[DISPATCH_NS]),
                .migration_ns = cell_int(totals[MIGRATION_NS]), .lost_ns = cell_int(totals[LOST_NS]),
                .stalled_ns = cell_int(totals[STALLED_NS]), .in_graph_ns = cell_int(totals[IN_GRAPH_NS]),
                .unlaunched_ns = cell_int(totals[UNLAUNCHED_NS]),
                .times_operators = cell_int(totals[TIMES_OPERATORS]), .cuts_gap = cell_int(totals[CUTS_GAP]),
                .stall = partial_cell(partial, totals[STALL]), .first = partial_cell(partial, first[0]),
                .first_ns = cell_int(first[1]), .second = partial_cell(partial, second[0]),
                .second_ns = cell_int(second[1]), .named_ns = cell_int(named),
                .flops = cell_int(totals[FLOPS]), .at_peak_ns = cell_int(totals[AT_PEAK_NS]));
}

const struct report pace_report = {
    .name = "pace",
    .title = "Pace",
    .needs = NEED_WORK | NEED_COSTS,
    .shape = {{{KEY_NUMBER,      VALUE_SUM,       VALUE_SUM,       VALUE_SUM,       VALUE_SUM,
                VALUE_MAX,       VALUE_SUM,       VALUE_SUM,       VALUE_SUM,       VALUE_SUM,
                VALUE_SUM,       VALUE_MIN,       VALUE_MAX,       VALUE_MAX,       VALUE_KNOWN_SUM,
                VALUE_KNOWN_SUM, VALUE_KNOWN_SUM, VALUE_KNOWN_SUM, VALUE_KNOWN_SUM, VALUE_KNOWN_SUM,
                VALUE_KNOWN_SUM, VALUE_KNOWN_SUM, VALUE_MAX,       VALUE_MAX,       VALUE_TEXT,
                VALUE_KNOWN_SUM, VALUE_KNOWN_SUM},
               {KEY_TEXT, VALUE_SUM}}},
    .fold = fold,
    .folds_slowly = true,
    .finish = finish,
};
