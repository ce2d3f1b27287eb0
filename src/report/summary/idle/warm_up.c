// Idle time that the summary does not judge, as it lies in warm-up or outside the steps, and its longest
// pause.
#include "report/device/host_walk.h"
#include "report/summary/composer.h"
#include "report/summary/idle/idle_causes.h"
#include "report/summary/idle/steady.h"

typedef struct {
  struct cell input, device, span_ns, idle_ns, start_ns, longest_ns, host_ns, after_launch_ns, backlog_ns,
      slice_ns, slice;
} output_row;

static const output_row *first_row(const struct table *table) {
  return table_typed_row(table, 0, sizeof(output_row));
}

enum {
  INPUT,
  DEVICE,
  SPAN_NS,
  IDLE_NS,
  START_NS,
  LONGEST_NS,
  HOST_NS,
  AFTER_LAUNCH_NS,
  BACKLOG_NS,
  SLICE_NS,
  SLICE
};

struct outside {
  struct extent window;
  int64_t idle;
  struct gap longest;
};

static void add_gap(void *context, const struct gap *gap) {
  struct outside *outside = context;
  if (gap->start >= outside->window.start && gap->end <= outside->window.end) return;
  outside->idle += gap->end - gap->start;
  if (gap->end - gap->start > outside->longest.end - outside->longest.start) outside->longest = *gap;
}

static void add_device(struct partial *partial, const struct evidence *evidence,
                       const struct outside *outside) {
  const struct trace *trace = evidence->trace;
  const struct gap *gap = &outside->longest;
  struct explanation explanation = explain_gap(evidence, gap);
  AUTO(host_walk_free) struct host_walk hosts = {trace};
  int64_t slice_time;
  string_id slice =
      host_walk_leader(&hosts, gap_thread(gap), gap->start, explanation.host_until, &slice_time);
  TALLY_ADD(partial->tallies, fold_text(partial, trace, trace->name),
            fold_text(partial, trace, gap->device->name), extent_length(gap->device->span), outside->idle,
            gap->start - trace->origin, gap->end - gap->start, explanation.host_until - gap->start,
            explanation.rest_cause == REST_LATENCY ? explanation.rest : 0,
            explanation.rest_cause == REST_BACKLOG ? explanation.rest : 0, slice_time,
            fold_text(partial, trace, slice));
}

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  struct steady_steps steps = find_steady_steps(trace);
  AUTO(activity_free) struct activity activity = activity_open(trace);
  activity_sort(&activity, trace);
  AUTO(evidence_free) struct evidence evidence = {0};
  ARRAY_EACH (device, activity.devices) {
    struct outside outside = {find_steady_window(trace, &activity, device, steps).time};
    int64_t span = extent_length(device->span);
    if (!outside.window.known || ratio(span - extent_length(outside.window), span) < NOTABLE) continue;
    walk_device_gaps(trace, &activity, device, add_gap, &outside);
    if (outside.idle < MATERIAL || ratio(outside.idle, span) < NOTABLE) continue;
    if (!evidence.trace) evidence = evidence_gather(trace, &activity);
    add_device(partial, &evidence, &outside);
  }
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(
      table, COLUMN(input, .is_input = true), COLUMN(device, COLUMN_COUNT), COLUMN(span_ns, COLUMN_TIME),
      COLUMN(idle_ns, COLUMN_TIME), COLUMN(start_ns, .is_moment = true), COLUMN(longest_ns, COLUMN_TIME),
      COLUMN(host_ns, COLUMN_TIME), COLUMN(after_launch_ns, COLUMN_TIME), COLUMN(backlog_ns, COLUMN_TIME),
      COLUMN(slice_ns, COLUMN_TIME), COLUMN(slice, COLUMN_COUNT));
  TALLY_EACH (row, partial->tallies)
    TABLE_ADD_ROW(table, .input = partial_cell(partial, row[INPUT]),
                  .device = partial_cell(partial, row[DEVICE]), .span_ns = cell_int(row[SPAN_NS]),
                  .idle_ns = cell_int(row[IDLE_NS]), .start_ns = cell_int(row[START_NS]),
                  .longest_ns = cell_int(row[LONGEST_NS]), .host_ns = cell_int(row[HOST_NS]),
                  .after_launch_ns = cell_int(row[AFTER_LAUNCH_NS]), .backlog_ns = cell_int(row[BACKLOG_NS]),
                  .slice_ns = cell_int(row[SLICE_NS]), .slice = partial_cell(partial, row[SLICE]));
  TABLE_SORT(table, DOWN(idle_ns), UP(input), UP(device));
}

const struct report warm_up_report = {
    .name = "warm-up",
    .title = "Warm-up",
    .needs = NEED_WORK,
    .shape = {{{KEY_INPUT, KEY_TEXT, VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX,
                VALUE_MAX, VALUE_MAX, VALUE_TEXT}}},
    .may_be_absent = true,
    .fold = fold,
    .finish = finish,
};

static bool follows_backlog(const struct table *table) {
  return ratio(first_row(table)->backlog_ns.integer, first_row(table)->longest_ns.integer) > 0.5;
}

static void add_cause(const struct composer *composer, buffer *text) {
  const struct table *table = table_of(composer, WARM_UP);
  int64_t longest = first_row(table)->longest_ns.integer, host = first_row(table)->host_ns.integer;
  double in_slice = ratio(first_row(table)->slice_ns.integer, longest);
  if (follows_backlog(table)) {
    buffer_add_text(text, " The next work was launched as the recording began, so it may have been queued "
                          "behind earlier work that is not recorded.");
  } else if (ratio(first_row(table)->after_launch_ns.integer, longest) > 0.5) {
    buffer_add_text(text, " Most of that came after the next launch had returned.");
  } else if (ratio(host, longest) <= 0.5) {
    buffer_add_text(text, " The trace does not show why.");
  } else if (first_row(table)->slice.type == CELL_NULL) {
    buffer_format(text, " It waited for the host, which for %s of the pause was in no recorded slice.",
                  format_share(in_slice).text);
  } else {
    buffer_format(text, " It waited for the host, which spent %s of the pause in ",
                  format_share(in_slice).text);
    composer->shorten(text, first_row(table)->slice.text);
    buffer_add_char(text, '.');
  }
}

void compose_warm_up(const struct composer *composer) {
  const struct table *table = table_of(composer, WARM_UP);
  // Holes that a selection made are not idle time.
  if (!table_rows(table) || pace_of(composer)->hidden_ns.integer) return;
  int64_t idle = first_row(table)->idle_ns.integer, longest = first_row(table)->longest_ns.integer;
  buffer *text = finding_list_add(composer->findings, "idle_in_warm_up");
  composer->shorten(text, first_row(table)->device.text);
  if (table_rows(table_of(composer, INFO)) > 1)
    buffer_format(text, " of %.*s", SPAN_FORMAT(first_row(table)->input.text));
  buffer_format(text, " %s for %s, %s of its span, in warm-up or outside the steps.",
                follows_backlog(table) ? "shows no work" : "stood idle", format_duration(idle).text,
                format_share(ratio(idle, first_row(table)->span_ns.integer)).text);
  buffer_format(text, " Its longest pause there lasted %s, from %s.", format_duration(longest).text,
                format_duration(first_row(table)->start_ns.integer).text);
  add_cause(composer, text);
  finding_list_point_to(composer->findings, "-r pauses");
}
