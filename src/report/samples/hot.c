// hot: where the samples fell.
#include <inttypes.h>

#include "report/reports.h"
#include "report/rows.h"
#include "report/samples/command_lines.h"

typedef struct hot_row output_row;

enum { BY_FUNCTION, BY_LINE, BY_MODULE, BY_COMM, BY_THREAD, BY_PROCESS };
enum { ROWS, EVENT_TOTALS };
enum { EVENT, NAME, MODULE, ID, SELF_SAMPLES, SELF_WEIGHT, TOTAL_SAMPLES, TOTAL_WEIGHT, FUNCTION, COMMAND };
enum { EVENT_WEIGHT = 1 };
struct amount {
  int64_t samples, weight;
};

static void amount_add(struct amount *amount, struct amount more) {
  amount->samples = saturating_add(amount->samples, more.samples);
  amount->weight = saturating_add(amount->weight, more.weight);
}

// One row, while one event is being counted.
struct subject {
  struct amount self, total;
  string_id function, command; // of a line, and of a process
};

struct sample_counts {
  const struct trace *trace;
  size_t key;
  struct keys names; // (name << 32 | module, id) of each subject
  ARRAY(struct subject) subjects;
  u32_array hit; // the subjects that have samples
  uint32_t *subject_by_frame;
  // By stack
  bool *is_outermost;   // none of its callers has its subject
  struct amount *below; // its samples, and then also those of its callees
  bool *is_listed;
  u32_array sampled; // the stacks that have samples
  u32_array listed;  // those and all their callers, callers first
};

static uint32_t subject_for(struct sample_counts *counts, string_id name, string_id module, int64_t id) {
  uint32_t subject = keys_add(&counts->names, (uint64_t)name << 32 | module, (uint64_t)id);
  ARRAY_EXTEND(counts->subjects, (size_t)subject + 1, 0);
  return subject;
}

static uint32_t subject_of_stack(const struct sample_counts *counts, uint32_t stack) {
  return counts->subject_by_frame[counts->trace->stacks.list.items[stack].frame];
}

// The stacks in depth-first order, and the size of each one's subtree. Callers have lower ids than their
// callees, so plain passes do what a walk would, and wait less for memory.
static uint32_t *order_depth_first(const struct stacks *stacks, uint32_t *sizes) {
  const struct stack *list = stacks->list.items;
  size_t root = stacks->list.count;
  uint32_t *order = NEW_TABLE(uint32_t, root);
  AUTO_FREE uint32_t *next_free = NEW_TABLE(uint32_t, root + 1); // within each subtree
  for (size_t stack = root; stack-- > 0;) sizes[MIN(list[stack].caller, root)] += ++sizes[stack];
  for (uint32_t stack = 0; stack < root; stack++) {
    uint32_t *position = &next_free[MIN(list[stack].caller, root)];
    order[*position] = stack;
    next_free[stack] = *position + 1;
    *position += sizes[stack];
  }
  return order;
}

// A sample counts once for a function, however often that recurs: only at its outermost frame.
static void find_outermost(struct sample_counts *counts) {
  size_t count = counts->trace->stacks.list.count;
  AUTO_FREE uint32_t *sizes = NEW_TABLE(uint32_t, count + 1),
                     *order = order_depth_first(&counts->trace->stacks, sizes);
  AUTO_FREE uint32_t *covered_until = NEW(uint32_t, counts->subjects.count); // in that order
  counts->is_outermost = NEW_TABLE(bool, count);
  for (uint32_t position = 0; position < count; position++) {
    uint32_t stack = order[position], *until = &covered_until[subject_of_stack(counts, stack)];
    counts->is_outermost[stack] = position >= *until;
    if (position >= *until) *until = position + sizes[stack];
  }
}

// A line's subject has its file for a name, and its number for an id.
static uint32_t subject_of_frame(struct sample_counts *counts, const struct frame *frame) {
  string_id module = frame->module == NONE ? 0 : counts->trace->stacks.modules.items[frame->module].path;
  if (counts->key == BY_FUNCTION || span_is(trace_span(counts->trace, frame->function), INCOMPLETE_STACK))
    return subject_for(counts, frame->function, module, UNKNOWN);
  if (counts->key == BY_MODULE) return subject_for(counts, module, 0, UNKNOWN);
  if (!frame->file || !frame->line) return subject_for(counts, 0, module, UNKNOWN);
  uint32_t subject = subject_for(counts, frame->file, module, frame->line);
  string_id *function = &counts->subjects.items[subject].function;
  // The instances of a template share their lines.
  if (!*function ||
      strcmp(trace_text(counts->trace, frame->function), trace_text(counts->trace, *function)) < 0)
    *function = frame->function;
  return subject;
}

static void prepare_stacks(struct sample_counts *counts) {
  const struct stacks *stacks = &counts->trace->stacks;
  counts->subject_by_frame = NEW(uint32_t, stacks->frames.count);
  for (size_t i = 0; i < stacks->frames.count; i++)
    counts->subject_by_frame[i] = subject_of_frame(counts, &stacks->frames.items[i]);
  find_outermost(counts);
  counts->below = NEW_TABLE(struct amount, stacks->list.count);
  ARRAY_RESERVE(counts->sampled, stacks->list.count + 1);
  ARRAY_PREFAULT(counts->listed, stacks->list.count);
  counts->is_listed = NEW_TABLE(bool, stacks->list.count);
}

static void add_to_total(struct sample_counts *counts, uint32_t subject, struct amount amount) {
  if (!counts->subjects.items[subject].total.samples) ARRAY_PUSH(counts->hit, subject);
  amount_add(&counts->subjects.items[subject].total, amount);
}

// Only the stacks that an event's own samples reach are visited, so many events cost no more than one.
static void list_with_callers(struct sample_counts *counts, uint32_t stack) {
  u32_array *listed = &counts->listed;
  size_t first = listed->count;
  for (; stack != NONE && !counts->is_listed[stack]; stack = counts->trace->stacks.list.items[stack].caller) {
    counts->is_listed[stack] = true;
    ARRAY_PUSH(*listed, stack);
  }
  for (size_t end = listed->count; first + 1 < end; first++, end--) {
    uint32_t callee = listed->items[first];
    listed->items[first] = listed->items[end - 1];
    listed->items[end - 1] = callee;
  }
}

static void total_stacks(struct sample_counts *counts) {
  ARRAY_EACH (stack, counts->sampled) {
    amount_add(&counts->subjects.items[subject_of_stack(counts, *stack)].self, counts->below[*stack]);
    list_with_callers(counts, *stack);
  }
  counts->sampled.count = 0;
  while (counts->listed.count) {
    uint32_t stack = counts->listed.items[--counts->listed.count],
             caller = counts->trace->stacks.list.items[stack].caller;
    if (caller != NONE) amount_add(&counts->below[caller], counts->below[stack]);
    if (counts->is_outermost[stack])
      add_to_total(counts, subject_of_stack(counts, stack), counts->below[stack]);
    counts->below[stack] = (struct amount){0};
    counts->is_listed[stack] = false;
  }
}

static uint32_t subject_of_sample(struct sample_counts *counts, const struct sample *sample) {
  const struct track *track = &counts->trace->tracks.items[sample->track];
  const struct group *group = trace_group_of(counts->trace, sample->track);
  if (counts->key == BY_THREAD) return subject_for(counts, track->name, 0, track->tid);
  if (counts->key == BY_COMM) return subject_for(counts, sample->comm, 0, UNKNOWN);
  uint32_t subject = subject_for(counts, group->name, 0, group->pid);
  counts->subjects.items[subject].command = group->command;
  return subject;
}

static void count_sample(struct sample_counts *counts, const struct sample *sample) {
  const struct amount amount = {sample_count(sample), sample->weight};
  if (counts->key > BY_MODULE) {
    uint32_t subject = subject_of_sample(counts, sample);
    amount_add(&counts->subjects.items[subject].self, amount);
    add_to_total(counts, subject, amount);
  } else if (sample->stack != NONE) {
    // With no branch, so that the processor need not wait for each stack's amount to arrive.
    counts->sampled.items[counts->sampled.count] = sample->stack;
    counts->sampled.count += !counts->below[sample->stack].samples;
    amount_add(&counts->below[sample->stack], amount);
  }
}

static void move_to_partial(struct sample_counts *counts, uint32_t index, int64_t event_name,
                            struct partial *partial) {
  const struct trace *trace = counts->trace;
  struct subject subject = counts->subjects.items[index];
  struct key key = counts->names.list.items[index];
  counts->subjects.items[index] = (struct subject){.function = subject.function};
  string_id text = (string_id)(key.a >> 32);
  int64_t id = (int64_t)key.b;
  bool is_line = counts->key == BY_LINE && id != UNKNOWN;
  int64_t name = is_line ? strings_format(&partial->strings, "%s:%" PRId64, trace_text(trace, text), id)
                         : fold_text(partial, trace, text);
  TALLY_ADD(&partial->tallies[ROWS], event_name, name, fold_text(partial, trace, (string_id)key.a),
            is_line ? UNKNOWN : id, subject.self.samples, subject.self.weight, subject.total.samples,
            subject.total.weight, fold_text(partial, trace, subject.function),
            fold_text(partial, trace, subject.command));
  TALLY_ADD(&partial->tallies[EVENT_TOTALS], event_name, subject.self.weight);
}

static void fold(struct partial *partial, const struct trace *trace, size_t key) {
  struct sample_counts counts = {trace, key};
  if (key <= BY_MODULE) prepare_stacks(&counts);
  // The first event is counted on the way. Each other's samples wait in a chain.
  AUTO_FREE uint32_t *first = indexes_new(trace->events.count), *next = NEW(uint32_t, trace->samples.count);
  for (uint32_t id = 0; id < trace->samples.count; id++) {
    const struct sample *sample = &trace->samples.items[id];
    if (sample->event == 0) {
      count_sample(&counts, sample);
      continue;
    }
    next[id] = first[sample->event];
    first[sample->event] = id;
  }
  for (size_t event = 0; event < trace->events.count; event++) {
    for (uint32_t id = first[event]; id != NONE; id = next[id])
      count_sample(&counts, &trace->samples.items[id]);
    total_stacks(&counts);
    int64_t name = fold_text(partial, trace, trace->events.items[event].name);
    ARRAY_EACH (subject, counts.hit) move_to_partial(&counts, *subject, name, partial);
    counts.hit.count = 0;
  }
  keys_free(&counts.names);
  ARRAY_FREE(counts.subjects);
  ARRAY_FREE(counts.hit);
  ARRAY_FREE(counts.listed);
  ARRAY_FREE(counts.sampled);
  free(counts.subject_by_frame);
  free(counts.is_outermost);
  free(counts.below);
  free(counts.is_listed);
}

static void finish(const struct partial *partial, size_t key, struct table *table) {
  TABLE_SET_COLUMNS(
      table, COLUMN(event, COLUMN_SECTION, "event", .is_event = true),
      COLUMN(name,
             key == BY_LINE      ? COLUMN_PATH
             : key == BY_PROCESS ? COLUMN_TEXT
                                 : COLUMN_NAME,
             hot_report.keys[key]),
      COLUMN(self_share, COLUMN_SHARE, "self"),
      COLUMN(total_share, COLUMN_SHARE, key <= BY_MODULE ? "total" : NULL),
      COLUMN(self_samples, COLUMN_COUNT, "samples"), COLUMN(self_weight, COLUMN_COUNT),
      COLUMN(total_samples, COLUMN_COUNT), COLUMN(total_weight, COLUMN_COUNT),
      COLUMN(module, COLUMN_PATH, "module"), COLUMN(id, COLUMN_NUMBER, key == BY_THREAD ? "tid" : "pid"),
      COLUMN(function, COLUMN_NAME, key == BY_LINE ? "function" : NULL), COLUMN(command, COLUMN_TEXT),
      COLUMN(arguments, COLUMN_TEXT, "what differs in its command"));
  const struct tally *totals = &partial->tallies[EVENT_TOTALS];
  TALLY_EACH (row, &partial->tallies[ROWS]) {
    int64_t all = tally_row(totals, tally_find(totals, &row[EVENT]))[EVENT_WEIGHT];
    TABLE_ADD_ROW(
        table, .event = partial_cell(partial, row[EVENT]), .name = partial_cell(partial, row[NAME]),
        .self_share = cell_ratio(row[SELF_WEIGHT], all), .total_share = cell_ratio(row[TOTAL_WEIGHT], all),
        .self_samples = cell_int(row[SELF_SAMPLES]), .self_weight = cell_int(row[SELF_WEIGHT]),
        .total_samples = cell_int(row[TOTAL_SAMPLES]), .total_weight = cell_int(row[TOTAL_WEIGHT]),
        .module = partial_cell(partial, row[MODULE]), .id = cell_int(row[ID]),
        .function = partial_cell(partial, row[FUNCTION]), .command = partial_cell(partial, row[COMMAND]));
  }
  TABLE_SORT(table, UP(event), DOWN(self_weight), DOWN(total_weight), UP(name), UP(module), UP(id));
  if (key == BY_PROCESS)
    tell_commands_apart(table, COLUMN_OF(output_row, name), COLUMN_OF(output_row, command),
                        COLUMN_OF(output_row, arguments));
}

static void apply_options(const struct partial *partial UNUSED, const struct report_options *options,
                          struct table *table) {
  if (options->by_total) TABLE_SORT(table, UP(event), DOWN(total_weight));
}

static bool is_sound(const struct partial *partial) {
  return tally_refers_to(&partial->tallies[ROWS], &partial->tallies[EVENT_TOTALS]);
}

const struct report hot_report = {
    .name = "hot",
    .description = "where the samples fell",
    .title = "Samples",
    .keys = {"function", "line", "module", "comm", "thread", "process"},
    .needs = NEED_STACKS,
    .key_needs = {[BY_PROCESS] = NEED_COMMAND_LINES},
    .shape = {{{KEY_TEXT, KEY_TEXT, KEY_TEXT, KEY_NUMBER, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM,
                VALUE_TEXT, VALUE_TEXT},
               {KEY_TEXT, VALUE_SUM}}},
    .fold = fold,
    .is_sound = is_sound,
    .finish = finish,
    .apply_options = apply_options,
    .takes_sort = true,
};
