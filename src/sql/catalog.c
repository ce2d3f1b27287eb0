// The tables that users query.
#include <assert.h>
#include <pthread.h>
#include <stddef.h>

#include "model/self_time.h"
#include "sql/table.h"

static struct cell word(const char *text) { return cell_text(span_of(text)); }
static struct cell text_of(const struct sql_row *row, string_id id) {
  return cell_text(trace_span(row->trace, id));
}

static struct cell input_id(const struct sql_row *row) { return cell_int(row->firsts[TABLE_INPUT]); }
static struct cell input_format(const struct sql_row *row) { return word(row->trace->format); }
static struct cell input_span(const struct sql_row *row) {
  return cell_int(extent_length(row->trace->extent));
}
static struct cell wall_start(const struct sql_row *row) { return cell_int(row->timeline->wall_start); }

static struct cell track_device(const struct sql_row *row) {
  const struct group *group = trace_group_of(row->trace, row->index);
  return text_of(row, group->side == SIDE_DEVICE ? group->device : 0);
}

static int64_t *slice_self_times(const struct trace *trace) { return self_times(trace, EVERY_CHILD_TAKES); }

static int64_t *slice_depths(const struct trace *trace) {
  int64_t *depths = NEW(int64_t, trace->slices.count);
  ARRAY_EACH (id, trace->order)
    if (trace->slices.items[*id].parent != NONE) depths[*id] = depths[trace->slices.items[*id].parent] + 1;
  return depths;
}

static struct cell slice_category(const struct sql_row *row) {
  return text_of(row, trace_details(row->trace, row->index).category);
}

static struct cell slice_unfinished(const struct sql_row *row) {
  return cell_int((row->trace->slices.items[row->index].flags & SLICE_UNFINISHED) != 0);
}

static struct cell work_category(const struct sql_row *row) {
  const struct facts *facts = &row->trace->work.items[row->index].facts;
  return facts->category ? text_of(row, facts->category)
                         : word(class_name(row->trace->slices.items[facts->slice].class));
}

static struct cell aggregate_is_work(const struct sql_row *row) {
  const struct aggregate *sum = row->model;
  return cell_int(
      trace_is_work(row->trace, &(struct slice){.track = sum->track, .class = (uint8_t)sum->class}));
}

static struct cell sample_time(const struct sql_row *row) {
  const struct sample *sample = row->model;
  return cell_int(sample_has_time(sample) ? sample->time : UNKNOWN);
}

static int64_t *stack_depths(const struct trace *trace) {
  const struct stack *stacks = trace->stacks.list.items;
  int64_t *depths = NEW(int64_t, trace->stacks.list.count);
  for (size_t i = 0; i < trace->stacks.list.count; i++)
    if (stacks[i].caller != NONE) depths[i] = depths[stacks[i].caller] + 1;
  return depths;
}

static struct cell allocation_time(const struct sql_row *row) {
  const struct allocation *allocation = row->model;
  return cell_int(allocation->untimed ? UNKNOWN : allocation->time);
}

static struct cell allocation_kind(const struct sql_row *row) {
  const struct allocation *allocation = row->model;
  return word(allocation->refused   ? "refuse"
              : allocation->carried ? "carried"
              : allocation->release ? "free"
                                    : "allocate");
}

static struct cell allocation_leaked(const struct sql_row *row) {
  return cell_int(allocation_is_leak(row->model));
}

static struct cell stripe_counting(const struct sql_row *row) {
  const struct measure *measure = row->model;
  return word(row->trace->dispatches.items[measure->dispatch].accumulated ? "accumulated" : "elapsed");
}

#define ADD_ROW(row, ...) (row)->take((row)->context, (const struct cell[]){__VA_ARGS__})

static void add_argument(const struct sql_row *row, uint32_t slice, const struct argument *argument) {
  struct cell integer = {CELL_NULL}, real = {CELL_NULL}, text = {CELL_NULL};
  if (argument->type == ARGUMENT_TEXT || argument->type == ARGUMENT_JSON)
    text = text_of(row, argument->text);
  else if (argument->type == ARGUMENT_REAL)
    real = cell_real(argument->real);
  else
    integer = (struct cell){CELL_INTEGER, .integer = argument->integer};
  if (argument->type == ARGUMENT_UNSIGNED) real = cell_real((double)argument->bits);
  ADD_ROW(row, cell_int(row->firsts[TABLE_SLICES] + slice), text_of(row, argument->key),
          word(argument_type_names[argument->type]), integer, real, text);
}

static void add_arguments(struct sql_row *row) {
  const struct trace *trace = row->trace;
  for (uint32_t slice = 0; slice < trace->details.count; slice++) {
    struct slice_details details = trace->details.items[slice];
    for (uint32_t i = 0; slice_is_shown(&trace->slices.items[slice]) && i < details.argument_count; i++)
      add_argument(row, slice, &trace->arguments.items[details.first_argument + i]);
  }
}

static void add_stripe_counters(struct sql_row *row) {
  for (uint32_t stripe = 0; stripe < row->trace->measures.count; stripe++) {
    const struct measure *measure = &row->trace->measures.items[stripe];
    for (uint32_t i = 0; i < measure->figure_count; i++) {
      const struct figure *figure = &row->trace->figures.items[measure->first_figure + i];
      ADD_ROW(row, cell_int(row->firsts[TABLE_MEASURES] + stripe), text_of(row, figure->name),
              word(figure_kind_name(figure->kind)), cell_int(figure->cycles));
    }
  }
}

static void add_note_list(const struct sql_row *row, int64_t input, const note_list *notes) {
  ARRAY_EACH (note, *notes)
    ADD_ROW(row, cell_int(input), word(severity_name(note->severity)), word(note->code),
            cell_int(note->count), word(note->message));
}

static void add_notes(struct sql_row *row) {
  if (!row->firsts[TABLE_INPUT]) add_note_list(row, UNKNOWN, &row->timeline->notes);
  add_note_list(row, row->firsts[TABLE_INPUT], &row->trace->notes);
}

// clang-format off
#define AT(row, member) (offsetof(struct row, member) + 1)
#define OWN(row, member) {.offsets = {AT(row, member)}}
#define JOINED(...) {.offsets = {__VA_ARGS__}}
#define JOINED_AS(name, description, ...) {name, SQL_TEXT, description, .offsets = {__VA_ARGS__}}
#define ID {"id", SQL_KEY, "unique over all inputs"}
#define INPUT_ID {"input_id", SQL_INTEGER, "its input", .compute = input_id}
#define SLICE_OF_WORK AT(work, facts.slice)
#define GROUP_OF_SLICE AT(slice, track), AT(track, group)
#define FRAME_OF_SAMPLE AT(sample, stack), AT(stack, frame)
#define MODULE_OF_FRAME AT(frame, module), AT(module, path)

// The ids of stacks and frames must mean the same whichever table a query reads, so each needs all of them.
static struct sql_table tables[] = {
  {"input", "a profile: one rank, or one source on one target", TABLE_INPUT, {
    {"id", SQL_KEY, "from 0, in the order given"}, OWN(trace, name),
    {"format", SQL_TEXT, "the format that it was read as", .compute = input_format},
    OWN(trace, rank.number), OWN(trace, rank.world_size), OWN(trace, extent.start),
    {"span_ns", SQL_INTEGER, "from its first time to its last", .compute = input_span},
    {"zero_unix_nanos", SQL_INTEGER, "the wall time at time zero, the same for all inputs", .compute = wall_start}}},
  {"track", "a thread, stream or core", TABLE_TRACKS, {
    ID, INPUT_ID, OWN(track, name), JOINED(AT(track, group), AT(group, name)),
    JOINED(AT(track, group), AT(group, side)), JOINED(AT(track, group), AT(group, pid)), OWN(track, tid),
    {.compute = track_device, .offsets = {AT(track, group), AT(group, device)}},
    JOINED(AT(track, group), AT(group, model))}, .joined = AT(track, group)},
  {"slice", "a timed span or an instant", TABLE_SLICES, {
    ID, INPUT_ID, OWN(slice, track), OWN(slice, parent), OWN(slice, name), OWN(slice, start), OWN(slice, duration),
    {"self_ns", SQL_INTEGER, "its length less the union of its children", .compute_all = slice_self_times},
    {"depth", SQL_INTEGER, "how many slices contain it", .compute_all = slice_depths},
    OWN(slice, class), JOINED(GROUP_OF_SLICE, AT(group, side)),
    JOINED_AS("track", "its track's name", AT(slice, track), AT(track, name)), JOINED(GROUP_OF_SLICE, AT(group, name)),
    {"category", SQL_TEXT, "the producer's own category", NEED_ARGUMENTS, slice_category},
    {"unfinished", SQL_INTEGER, "1 if it never ended, and runs to the input's end", .compute = slice_unfinished}}},
  {"argument", "a value that the producer attached to a slice", TABLE_ARGUMENTS, {
    {"slice_id", SQL_REFERENCE, "its slice"}, {"name", SQL_TEXT, "its name"},
    {"type", SQL_TEXT, "int, bool, real, text, json, or unsigned for an integer of 2^63 or more"},
    {"int_value", SQL_INTEGER, "an int, a bool as 0 or 1, or the bits of an unsigned"},
    {"real_value", SQL_REAL, "a real, or the nearest to an unsigned"},
    {"text_value", SQL_TEXT, "a text, or the JSON of an array or object"}}, .add_rows = add_arguments},
  {"flow", "an arrow between two slices", TABLE_FLOWS, {INPUT_ID}},
  {"work", "a kernel, copy, memset or task on a device", TABLE_WORK, {
    {.type = SQL_KEY, .offsets = {SLICE_OF_WORK}}, INPUT_ID, JOINED(SLICE_OF_WORK, AT(slice, track)),
    OWN(work, launch), OWN(work, step), JOINED(SLICE_OF_WORK, AT(slice, name)), JOINED(SLICE_OF_WORK, AT(slice, start)),
    JOINED_AS(NULL, "its length", SLICE_OF_WORK, AT(slice, duration)),
    JOINED_AS(NULL, "compute, memory or communication", SLICE_OF_WORK, AT(slice, class)),
    JOINED_AS(NULL, "its device", SLICE_OF_WORK, GROUP_OF_SLICE, AT(group, device)),
    JOINED_AS("track", "its track's name", SLICE_OF_WORK, AT(slice, track), AT(track, name)),
    JOINED_AS(NULL, "its step's number", AT(work, step), AT(step, number)), OWN(work, facts.op),
    {.compute = work_category, .offsets = {AT(work, facts.category)}}}},
  {"step", "a step of one input", TABLE_STEPS, {ID, INPUT_ID}},
  {"aggregate", "runs that the input gives only as sums, with no times", TABLE_AGGREGATES, {
    INPUT_ID, OWN(aggregate, track), OWN(aggregate, name), OWN(aggregate, class),
    JOINED(AT(aggregate, track), AT(track, group), AT(group, side)),
    {"is_work", SQL_INTEGER, "1 if the runs are work on a device", .compute = aggregate_is_work}}},
  {"round", "a launch of a device's program, as the device times it", TABLE_ROUNDS, {INPUT_ID}},
  {"counter", "a counter's value at one time", TABLE_COUNTER_POINTS, {
    INPUT_ID, JOINED(AT(counter_point, counter), AT(counter, group), AT(group, name)),
    JOINED(AT(counter_point, counter), AT(counter, name))}, .joined = AT(counter_point, counter)},
  {"event", "an event that an input was set to sample", TABLE_EVENTS, {INPUT_ID}},
  {"sample", "a sample of a thread", TABLE_SAMPLES, {
    INPUT_ID, OWN(sample, track), OWN(sample, stack), {.compute = sample_time, .offsets = {AT(sample, time)}},
    JOINED_AS("event", "what made the profiler take it", AT(sample, event), AT(event, name)),
    OWN(sample, weight), OWN(sample, comm), OWN(sample, cpu),
    JOINED_AS(NULL, "the function that it hit", FRAME_OF_SAMPLE, AT(frame, function)),
    JOINED_AS(NULL, "that function's binary", FRAME_OF_SAMPLE, MODULE_OF_FRAME),
    JOINED_AS(NULL, "the source file that it hit", FRAME_OF_SAMPLE, AT(frame, file)),
    {NULL, SQL_INTEGER, "the line that it hit", .offsets = {FRAME_OF_SAMPLE, AT(frame, line)}}}},
  {"thread_state", "a stretch of a thread's life between context switches", TABLE_STATES, {
    INPUT_ID, OWN(state_interval, track), OWN(state_interval, start), OWN(state_interval, duration),
    OWN(state_interval, state)}, .needs = NEED_STACKS},
  {"stack", "a call stack, as a node of the tree of calls", TABLE_STACKS, {
    ID, OWN(stack, caller), OWN(stack, frame),
    {"depth", SQL_INTEGER, "how many callers it has", .compute_all = stack_depths},
    JOINED_AS(NULL, "that frame's function", AT(stack, frame), AT(frame, function)),
    JOINED_AS(NULL, "that function's binary", AT(stack, frame), MODULE_OF_FRAME),
    JOINED_AS(NULL, "that frame's source file", AT(stack, frame), AT(frame, file)),
    {NULL, SQL_INTEGER, "that frame's line", .offsets = {AT(stack, frame), AT(frame, line)}}}, .needs = NEED_STACKS},
  {"frame", "a place in the code", TABLE_FRAMES, {
    ID, OWN(frame, function), JOINED(MODULE_OF_FRAME), JOINED(AT(frame, module), AT(module, build_id))},
   .joined = AT(frame, module), .needs = NEED_STACKS},
  {"allocation", "an allocation or a release of memory", TABLE_ALLOCATIONS, {
    INPUT_ID, OWN(allocation, block), {.compute = allocation_time, .offsets = {AT(allocation, time)}},
    {"kind", SQL_TEXT, "allocate, free, refuse, or carried for what was live when the recording or window began",
     .compute = allocation_kind},
    OWN(allocation, pool), OWN(allocation, site), OWN(allocation, bytes), OWN(allocation, total),
    OWN(allocation, address), {.compute = allocation_leaked, .offsets = {AT(allocation, leaked)}}}},
  {"stripe", "a neural accelerator's cycles in one stripe of one dispatch", TABLE_MEASURES, {
    {"id", SQL_KEY, "unique over all inputs, in the order of running"}, INPUT_ID,
    JOINED(AT(measure, dispatch), AT(dispatch, device)), JOINED(AT(measure, dispatch), AT(dispatch, pipeline)),
    JOINED(AT(measure, dispatch), AT(dispatch, name)), JOINED(AT(measure, dispatch), AT(dispatch, id)),
    JOINED(AT(measure, dispatch), AT(dispatch, run)), OWN(measure, cascade), OWN(measure, chain), OWN(measure, stripe),
    OWN(measure, operators), OWN(measure, labels), OWN(measure, cycles),
    {"counting", SQL_TEXT, "elapsed, or accumulated where cycles add up units that work at once",
     .compute = stripe_counting}}, .joined = AT(measure, dispatch)},
  {"stripe_counter", "one hardware counter of one stripe", TABLE_FIGURES, {
    {"stripe_id", SQL_REFERENCE, "its stripe"}, OWN(figure, name), OWN(figure, kind), OWN(figure, cycles)},
   .add_rows = add_stripe_counters},
  {"note", "a kind of thing that was dropped, repaired or assumed in reading", TABLE_INPUT, {
    {"input_id", SQL_INTEGER, "its input; null for a note on placing the inputs together"},
    {"severity", SQL_TEXT, "warning or info"}, {"code", SQL_TEXT, "its name for scripts"},
    {"count", SQL_INTEGER, "how often it happened"}, {"message", SQL_TEXT, "about the first time"}},
   .add_rows = add_notes, .needs = NEED_EVERYTHING},
  {0},
};
// clang-format on
static_assert(COUNT_OF(tables) <= SQL_TABLE_LIMIT, "a query has room for each table");

static void complete_tables(void) {
  for (struct sql_table *table = tables; table->name; table++) sql_table_complete(table);
}

const struct sql_table *sql_tables(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, complete_tables);
  return tables;
}

const struct sql_table *sql_table_named(struct span name) {
  EACH_SQL_TABLE (table)
    if (span_is(name, table->name)) return table;
  return NULL;
}
