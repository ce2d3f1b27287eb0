// gaps: why devices stood idle.
#include "base/units.h"
#include "model/finish.h"
#include "report/activity.h"
#include "report/report.h"

enum { BY_DEVICE, BY_TRACK, BY_HOST_SLICE, BY_UNIT };
enum { INPUT, DEVICE, NAME, CAUSE, COUNT, TOTAL_NS };

enum cause { HOST_WAIT, KERNEL_WAIT, OTHER, BEFORE_FIRST, AFTER_LAST, DEPENDENCY, SCHEDULER };
static const char *const cause_names[] = {"host_wait",  "kernel_wait", "other",    "before_first",
                                          "after_last", "dependency",  "scheduler"};

// Shorter gaps are the usual cost of starting one kernel after another.
#define KERNEL_WAIT_LIMIT (30 * MICROSECOND)

struct gap {
  const struct device_activity *device;
  int64_t start, end;
  enum cause cause;
  int64_t ready; // where the cause is SCHEDULER: until then it is DEPENDENCY
};

struct sum {
  int64_t count, total;
  int64_t last_start; // of the gap last counted, which can come in several pieces
};

// How far a host thread has been followed. A device's gaps come in order, so it only moves on.
struct cursor {
  const struct device_activity *device;
  uint32_t next; // in the trace's order: the first slice not yet begun
  uint32_t open; // the innermost slice still running, or NONE
};

struct searching {
  const struct trace *trace;
  struct activity activity;
  struct keys rows; // (device << 32 | name, cause)
  ARRAY(struct sum) sums;
  struct cursor *cursors; // by track
  string_id *shown_names; // by slice: that of the nearest shown slice around it. Made if any is hidden
  bool *has_graph;        // by device
};

static void add_piece(struct searching *searching, const struct gap *gap, string_id name, int64_t length) {
  if (length <= 0) return;
  uint32_t row = keys_add(&searching->rows, (uint64_t)gap->device->name << 32 | name, gap->cause);
  ARRAY_EXTEND(searching->sums, (size_t)row + 1, 0);
  struct sum *sum = &searching->sums.items[row];
  sum->count += !sum->count || sum->last_start != gap->start || !searching->cursors;
  sum->total = saturating_add(sum->total, length);
  sum->last_start = gap->start;
}

// Counts the part of the gap from `start` to `end`.
static void add_stretch(struct searching *searching, struct gap gap, string_id name, int64_t start,
                        int64_t end) {
  if (gap.cause == SCHEDULER && gap.ready > start) {
    int64_t ready = MIN(gap.ready, end);
    add_piece(searching, &(struct gap){gap.device, gap.start, gap.end, DEPENDENCY}, name, ready - start);
    start = ready;
  }
  add_piece(searching, &gap, name, end - start);
}

static void add_gap(struct searching *searching, struct gap gap, string_id name) {
  add_stretch(searching, gap, name, gap.start, gap.end);
}

static void find_graphs(struct searching *searching) {
  const struct trace *trace = searching->trace;
  searching->has_graph = NEW(bool, searching->activity.devices.count);
  for (size_t i = 0; i < trace->ready.count; i++) {
    if (trace->ready.items[i] == UNKNOWN) continue;
    uint32_t device =
        searching->activity.device_of_group[trace->tracks.items[trace->slices.items[i].track].group];
    if (device < searching->activity.devices.count) searching->has_graph[device] = true;
  }
}

static struct gap gap_before(const struct searching *searching, const struct device_activity *device,
                             int64_t start, size_t next) {
  const struct work *work = &searching->trace->work.items[next];
  int64_t end = work_slice(searching->trace, next)->start;
  if (work->launch != NONE && work->launch_start > start) return (struct gap){device, start, end, HOST_WAIT};
  if (searching->has_graph[device - searching->activity.devices.items])
    return (struct gap){device, start, end, SCHEDULER, searching->trace->ready.items[work->facts.slice]};
  return (struct gap){device, start, end, end - start < KERNEL_WAIT_LIMIT ? KERNEL_WAIT : OTHER};
}

static void advance(const struct trace *trace, const struct track *track, struct cursor *cursor,
                    int64_t time) {
  const struct slice *slices = trace->slices.items;
  uint32_t next = track_position_after(trace, track, time, cursor->next), last = next;
  while (last > cursor->next && slices[trace->order.items[last - 1]].flags & SLICE_ASYNC) last--;
  if (last > cursor->next) cursor->open = trace->order.items[last - 1];
  cursor->next = next;
  while (cursor->open != NONE && slice_end(&slices[cursor->open]) <= time)
    cursor->open = slices[cursor->open].parent;
}

static string_id *find_shown_names(const struct trace *trace) {
  string_id *names = NEW(string_id, trace->slices.count);
  ARRAY_EACH (id, trace->order) {
    const struct slice *slice = &trace->slices.items[*id];
    names[*id] = slice_is_shown(slice) ? slice->name : slice->parent == NONE ? 0 : names[slice->parent];
  }
  return names;
}

static string_id shown_name(struct searching *searching, uint32_t id) {
  const struct slice *slice = &searching->trace->slices.items[id];
  if (slice_is_shown(slice)) return slice->name;
  if (!searching->shown_names) searching->shown_names = find_shown_names(searching->trace);
  return searching->shown_names[id];
}

// Each moment of the gap goes to the thread's innermost slice at that moment.
static void divide_gap(struct searching *searching, struct gap gap, uint32_t thread) {
  const struct trace *trace = searching->trace;
  const struct track *track = &trace->tracks.items[thread];
  struct cursor *cursor = &searching->cursors[thread];
  if (cursor->device != gap.device) *cursor = (struct cursor){gap.device, track->first, NONE};
  for (int64_t time = gap.start, until; time < gap.end; time = until) {
    advance(trace, track, cursor, time);
    until = gap.end;
    if (cursor->open != NONE) until = MIN(until, slice_end(&trace->slices.items[cursor->open]));
    if (cursor->next < track->first + track->count)
      until = MIN(until, trace->slices.items[trace->order.items[cursor->next]].start);
    bool named = !track->hidden && cursor->open != NONE;
    add_stretch(searching, gap, named ? shown_name(searching, cursor->open) : 0, time, until);
  }
}

static void search_device(struct searching *searching, const struct device_activity *device) {
  const struct trace *trace = searching->trace;
  int64_t busy_until = device->span.start;
  for (size_t i = 0; i < device->count; i++) {
    uint32_t work = searching->activity.by_start[device->first + i].row,
             launch = trace->work.items[work].launch;
    struct gap gap = gap_before(searching, device, busy_until, work);
    if (searching->cursors && launch != NONE)
      divide_gap(searching, gap, trace->slices.items[launch].track);
    else
      add_gap(searching, gap, 0);
    busy_until = MAX(busy_until, slice_end(work_slice(trace, work)));
  }
}

// Takes the first row of a track's work, and returns the row after its last.
static size_t search_track(struct searching *searching, size_t work, size_t key) {
  const struct trace *trace = searching->trace;
  uint32_t track = work_slice(trace, work)->track;
  const struct device_activity *device = activity_device(&searching->activity, trace, track);
  string_id name = key == BY_UNIT ? trace->tracks.items[track].unit : trace->tracks.items[track].name;
  int64_t busy_until = work_slice(trace, work)->start;
  add_gap(searching, (struct gap){device, device->span.start, busy_until, BEFORE_FIRST}, name);
  for (; work < trace->work.count && work_slice(trace, work)->track == track; work++) {
    add_gap(searching, gap_before(searching, device, busy_until, work), name);
    busy_until = MAX(busy_until, slice_end(work_slice(trace, work)));
  }
  add_gap(searching, (struct gap){device, busy_until, device->span.end, AFTER_LAST}, name);
  return work;
}

static void fold(struct partial *partial, const struct trace *trace, size_t key) {
  struct searching searching = {trace, activity_open(trace)};
  find_graphs(&searching);
  if (key == BY_HOST_SLICE) searching.cursors = NEW(struct cursor, trace->tracks.count);
  if (key == BY_TRACK || key == BY_UNIT) {
    for (size_t work = 0; work < trace->work.count;) work = search_track(&searching, work, key);
  } else {
    activity_sort(&searching.activity, trace);
    ARRAY_EACH (device, searching.activity.devices) search_device(&searching, device);
  }
  int64_t input = fold_text(partial, trace, trace->name);
  for (size_t i = 0; i < searching.sums.count; i++) {
    struct key row = searching.rows.list.items[i];
    TALLY_ADD(partial->tallies, input, fold_text(partial, trace, (string_id)(row.a >> 32)),
              fold_text(partial, trace, (string_id)row.a), (int64_t)row.b, searching.sums.items[i].count,
              searching.sums.items[i].total);
  }
  activity_free(&searching.activity);
  keys_free(&searching.rows);
  ARRAY_FREE(searching.sums);
  free(searching.has_graph);
  free(searching.cursors);
  free(searching.shown_names);
}

static void finish(const struct partial *partial, size_t key, struct table *table) {
  const struct column columns[] = {{"input", COLUMN_PATH, "input"},
                                   {"device", COLUMN_TEXT, "device"},
                                   {"name", COLUMN_NAME, key == BY_DEVICE ? NULL : gaps_report.keys[key]},
                                   {"cause", COLUMN_TEXT, "cause"},
                                   {"count", COLUMN_COUNT, "count"},
                                   {"total_ns", COLUMN_TIME, "time"}};
  table_set_columns(table, columns, COUNT_OF(columns));
  for (size_t i = 0; i < partial->tallies->row_count; i++) {
    const int64_t *row = tally_row(partial->tallies, i);
    TABLE_ADD_ROW(table, partial_cell(partial, row[INPUT]), partial_cell(partial, row[DEVICE]),
                  partial_cell(partial, row[NAME]), cell_text(span_of(cause_names[row[CAUSE]])),
                  cell_int(row[COUNT]), cell_int(row[TOTAL_NS]));
  }
  table_sort(table, "-total_ns input device name cause");
}

static bool is_sound(const struct partial *partial) {
  return tally_within(partial->tallies, CAUSE, 0, COUNT_OF(cause_names) - 1);
}

const struct report gaps_report = {
    .name = "gaps",
    .description = "why devices stood idle",
    .title = "Idle time",
    .keys = {"device", "track", "host-slice", "unit"},
    .needs = NEED_WORK,
    .shape = {{{KEY_TEXT, KEY_TEXT, KEY_TEXT, KEY_NUMBER, VALUE_SUM, VALUE_SUM}}},
    .fold = fold,
    .is_sound = is_sound,
    .finish = finish,
};
