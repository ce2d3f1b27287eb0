// What the summary says about devices that stood idle.
#include "base/units.h"
#include "report/device/gap_walk.h"
#include "report/summary/composer.h"

// Fewer than these are not a habit of the program.
enum { MANY_RUNS = 100, MANY_SYNCS = 10, USUAL_SYNCS_IN_A_STEP = 2 };
// Work this short takes about as long to launch as to run.
#define TINY (20 * MICROSECOND)

static double share_of_span(const struct composer *composer, struct cell time) {
  return ratio(time.integer, pace_of(composer)->span_ns.integer);
}

// So that the report covers the same time as the sentence. Rounded outward, to read well.
static void point_to_window(const struct composer *composer, const char *report) {
  int64_t from = pace_of(composer)->from_ns.integer, until = pace_of(composer)->until_ns.integer;
  finding_list_point_to(composer->findings, "%s", report);
  if (from) finding_list_point_to(composer->findings, "--from %lldus", (long long)(from / MICROSECOND));
  if (until < INT64_MAX)
    finding_list_point_to(composer->findings, "--until %lldus", (long long)(until / MICROSECOND) + 1);
}

static void add_idle_share(const struct composer *composer, buffer *text) {
  const char *period = pace_of(composer)->warms_up.integer ? "the time after warm-up"
                       : pace_of(composer)->steps.integer  ? "the time in steps"
                                                           : "the time";
  bool one = table_rows(table_of(composer, DEVICES)) == 1;
  buffer_format(text, "The device%s idle for %s of %s", one ? " was" : "s were",
                format_share(share_of_span(composer, pace_of(composer)->idle_ns)).text, period);
}

static void add_host_slices(const struct composer *composer, buffer *text) {
  int64_t waiting = pace_of(composer)->host_ns.integer;
  double unnamed = 1 - ratio(pace_of(composer)->named_ns.integer, waiting),
         first = ratio(pace_of(composer)->first_ns.integer, waiting),
         second = ratio(pace_of(composer)->second_ns.integer, waiting);
  if (unnamed > 0.5) {
    buffer_format(
        text,
        " For %s of the wait, the launching thread was in no recorded slice; record its stacks to see why.",
        format_share(unnamed).text);
    point_to_window(composer, "-r gaps --by host-slice");
    return;
  }
  buffer_add_text(text, first + second < 0.5 ? " Meanwhile the host ran many things, led by "
                                             : " Meanwhile the host was in ");
  composer->shorten(text, pace_of(composer)->first.text);
  buffer_format(text, " (%s of the wait, by self time)", format_share(first).text);
  if (second >= NOTABLE) {
    buffer_add_text(text, " and ");
    composer->shorten(text, pace_of(composer)->second.text);
    buffer_format(text, " (%s)", format_share(second).text);
  }
  buffer_add_char(text, '.');
  point_to_window(composer, "-r gaps --by host-slice");
}

static double share_of_idle(const struct composer *composer, struct cell time) {
  return ratio(time.integer, pace_of(composer)->idle_ns.integer);
}

// Begins a sentence on one cause of the idle time, which the caller goes on to name.
static buffer *add_cause(const struct composer *composer, const char *code, bool alarm, struct cell time) {
  buffer *text = alarm ? finding_list_add_alarm(composer->findings, code, share_of_span(composer, time))
                       : finding_list_add(composer->findings, code);
  add_idle_share(composer, text);
  buffer_format(text, ", %s of that ", format_share(share_of_idle(composer, time)).text);
  return text;
}

static void add_host_bound(const struct composer *composer) {
  if (share_of_span(composer, pace_of(composer)->host_ns) < NOTABLE) return;
  buffer *text = add_cause(composer, "host_bound", true, pace_of(composer)->host_ns);
  buffer_add_text(text, "waiting for the host");
  if (ratio(pace_of(composer)->longest_ns.integer, pace_of(composer)->host_ns.integer) > 0.5)
    buffer_format(text, ", mostly in one pause of %s",
                  format_duration(pace_of(composer)->longest_ns.integer).text);
  buffer_add_char(text, '.');
  add_host_slices(composer, text);
}

// Any launch takes some microseconds to reach an idle device, and a host that is late pays them each time.
static void add_latency(const struct composer *composer) {
  int64_t count = pace_of(composer)->latencies.integer,
          each = mean(pace_of(composer)->latency_ns.integer, count);
  if (share_of_span(composer, pace_of(composer)->latency_ns) < NOTABLE) return;
  if (each < KERNEL_WAIT_LIMIT && share_of_idle(composer, pace_of(composer)->latency_ns) <= 0.5) return;
  buffer *text = add_cause(composer, "launch_latency", true, pace_of(composer)->latency_ns);
  buffer_format(text, "after the launch had returned: %s time%s, for %s on average.",
                format_count(count).text, plural(count), format_duration(each).text);
  if (each >= KERNEL_WAIT_LIMIT)
    buffer_add_text(
        text, " The trace does not show whether the driver, another device or another program held it.");
  point_to_window(composer, "-r launches");
}

static void add_stalls(const struct composer *composer) {
  if (share_of_span(composer, pace_of(composer)->stalled_ns) < NOTABLE) return;
  buffer *text = add_cause(composer, "device_waits", true, pace_of(composer)->stalled_ns);
  buffer_add_text(text, "in ops that only wait, led by ");
  composer->shorten(text, pace_of(composer)->stall.text);
  buffer_add_char(text, '.');
  point_to_window(composer, "-r slices --side device");
}

static void add_migrations(const struct composer *composer) {
  if (share_of_span(composer, pace_of(composer)->migration_ns) < NOTABLE) return;
  buffer_add_text(add_cause(composer, "page_migrations", false, pace_of(composer)->migration_ns),
                  "before page migrations, which run when managed memory is touched and have no launch.");
  point_to_window(composer, "-r pauses");
}

static void add_dispatch(const struct composer *composer) {
  if (share_of_span(composer, pace_of(composer)->dispatch_ns) < NOTABLE) return;
  buffer_add_text(add_cause(composer, "kernel_gaps", false, pace_of(composer)->dispatch_ns),
                  "in brief gaps between kernels that had been launched in time.");
  point_to_window(composer, "-r gaps");
}

static void add_launch_bound(const struct composer *composer) {
  int64_t runs = pace_of(composer)->runs.integer,
          busy = pace_of(composer)->span_ns.integer - pace_of(composer)->idle_ns.integer;
  double cost = share_of_span(composer, pace_of(composer)->brief_ns);
  if (runs < MANY_RUNS || busy / runs > TINY || cost < NOTABLE) return;
  buffer_format(finding_list_add_alarm(composer->findings, "launch_bound", cost),
                "Work is too small to hide its launches: %s runs average %s, and brief waits between them "
                "take %s of the time. Fuse them, or launch them as a graph.",
                format_count(runs).text, format_duration(busy / runs).text, format_share(cost).text);
  point_to_window(composer, "-r launches");
}

static void add_syncs(const struct composer *composer) {
  int64_t count = pace_of(composer)->drains.integer;
  double cost = share_of_span(composer, pace_of(composer)->drained_ns);
  if (count < MANY_SYNCS || count <= USUAL_SYNCS_IN_A_STEP * pace_of(composer)->steps.integer ||
      cost < NOTABLE)
    return;
  buffer_format(finding_list_add_alarm(composer->findings, "blocking_syncs", cost),
                "The host blocked %s times until the device ran dry, and the waits for new work that "
                "followed take %s of the time.",
                format_count(count).text, format_share(cost).text);
  point_to_window(composer, "-r slices --side host");
}

static const struct {
  size_t column;
  const char *words;
} causes[] = {{COLUMN_OF(struct pace_row, host_ns), "waiting for the host"},
              {COLUMN_OF(struct pace_row, latency_ns), "after the launch had returned"},
              {COLUMN_OF(struct pace_row, dispatch_ns), "in brief gaps between queued kernels"},
              {COLUMN_OF(struct pace_row, stalled_ns), "in ops that only wait"},
              {COLUMN_OF(struct pace_row, migration_ns), "before page migrations"}};

static double unexplained_share(const struct composer *composer) {
  double share = 1;
  for (size_t i = 0; i < COUNT_OF(causes); i++)
    share -= share_of_idle(composer, table_row(table_of(composer, PACE), 0)[causes[i].column]);
  return MAX(share, 0);
}

static void add_unexplained(const struct composer *composer) {
  buffer *text = finding_list_add(composer->findings, "idle_unexplained");
  add_idle_share(composer, text);
  double lost = share_of_idle(composer, pace_of(composer)->lost_ns),
         in_graph = share_of_idle(composer, pace_of(composer)->in_graph_ns),
         unknown = unexplained_share(composer) - lost - in_graph;
  buffer_add_char(text, '.');
  if (pace_of(composer)->host_ns.integer)
    buffer_format(text, " Late launches explain %s of that.",
                  format_share(share_of_idle(composer, pace_of(composer)->host_ns)).text);
  if (lost >= NOTABLE)
    buffer_format(text, " Launches whose kernels were not recorded come before %s of it.",
                  format_share(lost).text);
  if (in_graph >= NOTABLE)
    buffer_format(text,
                  " For %s of it the next work was part of a launched graph, which may hold waits or "
                  "unrecorded kernels.",
                  format_share(in_graph).text);
  if (unknown >= NOTABLE)
    buffer_format(text, " For %s of it the trace shows no cause, and may lack work, launches or waits.",
                  format_share(unknown).text);
  point_to_window(composer, "-r gaps");
}

static void add_small_causes(const struct composer *composer) {
  buffer *text = finding_list_add(composer->findings, "idle");
  add_idle_share(composer, text);
  const char *joint = ":";
  for (size_t i = 0; i < COUNT_OF(causes); i++) {
    double share = share_of_idle(composer, table_row(table_of(composer, PACE), 0)[causes[i].column]);
    if (share < NOTABLE) continue;
    buffer_format(text, "%s %s%s %s", joint, format_share(share).text, *joint == ':' ? " of that" : "",
                  causes[i].words);
    joint = ",";
  }
  buffer_add_char(text, '.');
  point_to_window(composer, "-r gaps");
}

void compose_idle(const struct composer *composer) {
  if (!table_rows(table_of(composer, PACE))) return;
  int64_t idle = pace_of(composer)->idle_ns.integer;
  // Holes that a selection made are not idle time.
  if (idle < MATERIAL || share_of_span(composer, pace_of(composer)->idle_ns) < NOTABLE ||
      pace_of(composer)->hidden_ns.integer > idle / 4)
    return;
  size_t before = composer->findings->count;
  // Where launched work often fails to start, something unrecorded holds the device, in the other gaps too.
  if (unexplained_share(composer) > 1.0 / 3) {
    add_unexplained(composer);
  } else {
    add_host_bound(composer);
    add_launch_bound(composer);
    add_syncs(composer);
    add_latency(composer);
  }
  add_stalls(composer);
  add_migrations(composer);
  add_dispatch(composer);
  if (composer->findings->count == before) add_small_causes(composer);
}
