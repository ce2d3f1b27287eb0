// The time between steps, where no device worked. A step that is the call of a compiled program returns at
// once, so nearly all of the loop lies outside it.
#include "report/device/host_walk.h"
#include "report/device/stretches.h"
#include "report/summary/composer.h"
#include "report/summary/idle/steady.h"

typedef struct {
  struct cell periods, period_ns, between_ns, idle_ns, slice, caller, slice_ns;
} output_row;

enum { TOTALS, SLICES_IN };
enum { PERIODS = 1, PERIOD_NS, BETWEEN_NS, IDLE_NS };
enum { NAME, SLICE_NS, CALLER };
#define WORTH_AN_ALARM 0.25

struct idleness {
  stretch_list busy;
  int64_t *by_name, total;
};

static uint32_t stepping_thread(const struct trace *trace) {
  const struct step *step = trace->steps.items;
  ARRAY_EACH (slice, trace->slices)
    if (slice->start == step->start && slice->duration == step->duration) return slice->track;
  return NONE;
}

static stretch_list find_busy_time(const struct trace *trace) {
  AUTO_FREE sort_array operators = {0};
  for (uint32_t id = 0; id < trace->slices.count; id++) {
    const struct slice *slice = &trace->slices.items[id];
    if (slice->class == CLASS_OPERATOR || class_is_work(slice->class))
      ARRAY_PUSH(operators, (struct sort_item){slice->start, .row = id});
  }
  return stretches_of(trace, &operators);
}

static void add_idle_time(void *context, string_id name, int64_t start, int64_t end) {
  struct idleness *idleness = context;
  int64_t idle = end - start - stretches_cover(&idleness->busy, start, end);
  idleness->by_name[name] += idle;
  idleness->total += idle;
}

// A name's caller is that of its longest slice.
static void fold_names(struct partial *partial, const struct trace *trace, uint32_t thread,
                       const int64_t *by_name) {
  const struct slice *slices = trace->slices.items;
  AUTO_FREE const struct slice **longest = NEW(const struct slice *, strings_count(&trace->strings));
  for (const struct slice *slice = slices; slice < slices + trace->slices.count; slice++)
    if (slice->track == thread && (!longest[slice->name] || slice->duration > longest[slice->name]->duration))
      longest[slice->name] = slice;
  for (string_id name = 1; name < strings_count(&trace->strings); name++)
    if (by_name[name] && longest[name])
      TALLY_ADD(
          &partial->tallies[SLICES_IN], fold_text(partial, trace, name), by_name[name],
          longest[name]->parent == NONE ? 0 : fold_text(partial, trace, slices[longest[name]->parent].name));
}

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  if (trace->steps.count <= STEPS_WITH_WARM_UP || trace->is_narrowed) return;
  const struct step *first = trace->steps.items + 1, *last = &ARRAY_LAST(trace->steps);
  int64_t between = 0, period = last->start - first->start;
  for (const struct step *step = first; step < last; step++)
    between += MAX(step[1].start - step->start - step->duration, 0);
  uint32_t thread = between > period / 2 ? stepping_thread(trace) : NONE;
  if (thread == NONE) return;
  struct idleness idleness = {find_busy_time(trace), NEW(int64_t, strings_count(&trace->strings))};
  AUTO(host_walk_free) struct host_walk hosts = {trace};
  for (const struct step *step = first; step < last; step++)
    host_walk_through(&hosts, thread, step->start + step->duration, step[1].start, add_idle_time, &idleness);
  TALLY_ADD(&partial->tallies[TOTALS], 0, last - first, period, between, idleness.total);
  fold_names(partial, trace, thread, idleness.by_name);
  ARRAY_FREE(idleness.busy);
  free(idleness.by_name);
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(periods, COLUMN_COUNT), COLUMN(period_ns, COLUMN_TIME),
                    COLUMN(between_ns, COLUMN_TIME), COLUMN(idle_ns, COLUMN_TIME), COLUMN(slice, COLUMN_NAME),
                    COLUMN(caller, COLUMN_NAME), COLUMN(slice_ns, COLUMN_TIME));
  const int64_t *leader = (const int64_t[CALLER + 1]){0};
  TALLY_EACH (row, &partial->tallies[SLICES_IN])
    if (row[SLICE_NS] > leader[SLICE_NS]) leader = row;
  TALLY_EACH (row, &partial->tallies[TOTALS])
    TABLE_ADD_ROW(table, cell_int(row[PERIODS]), cell_int(row[PERIOD_NS]), cell_int(row[BETWEEN_NS]),
                  cell_int(row[IDLE_NS]), partial_cell(partial, leader[NAME]),
                  partial_cell(partial, leader[CALLER]), cell_int(leader[SLICE_NS]));
}

const struct report between_steps_report = {
    .name = "between-steps",
    .title = "Between steps",
    .needs = NEED_WORK,
    .shape = {{{KEY_NUMBER, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM}, {KEY_TEXT, VALUE_SUM, VALUE_TEXT}}},
    .may_be_absent = true,
    .fold = fold,
    .finish = finish,
};

static void add_leader(const struct composer *composer, const output_row *row, buffer *text) {
  buffer_format(text, " The thread that steps spends %s of that in ",
                format_share(ratio(row->slice_ns.integer, row->idle_ns.integer)).text);
  composer->shorten(text, row->slice.text);
  if (row->caller.type == CELL_TEXT) {
    buffer_add_text(text, ", inside ");
    composer->shorten(text, row->caller.text);
  }
  buffer_add_char(text, '.');
}

void compose_between_steps(const struct composer *composer) {
  const output_row *row = table_typed_row(table_of(composer, BETWEEN_STEPS), 0, sizeof(output_row));
  composer->answers[BETWEEN_STEPS].hidden = true;
  if (!row->periods.integer) return;
  double idle = ratio(row->idle_ns.integer, row->period_ns.integer);
  bool is_alarm = idle >= WORTH_AN_ALARM && row->idle_ns.integer >= MATERIAL;
  buffer *text = is_alarm ? finding_list_add_alarm(composer->findings, "idle_between_steps", idle)
                          : finding_list_add(composer->findings, "between_steps");
  buffer_format(text, "A step begins every %s, and %s of that lies between steps.",
                format_duration(mean(row->period_ns.integer, row->periods.integer)).text,
                format_share(ratio(row->between_ns.integer, row->period_ns.integer)).text);
  if (!is_alarm) return;
  buffer_format(text, " No operator runs there for %s of the time.", format_share(idle).text);
  if (ratio(row->slice_ns.integer, row->idle_ns.integer) >= NOTABLE) add_leader(composer, row, text);
  finding_list_point_to(composer->findings, "-r slices");
}
