#include "report/diff/contrast.h"

#include "base/keys.h"
#include "read/names/vendors.h"
#include "report/diff/commands.h"
#include "report/diff/turns.h"

// Neighbouring steps share the machine's state, so they are no independent trials. Long stretches nearly are.
enum { STRETCHES = 5 };

// One group, in one run.
struct run {
  uint32_t group;
  size_t inputs, repeats, repeats_placed;
  int64_t start;
  uint32_t pair; // where the group is paired
};

struct group_plan {
  string_id name;
  size_t runs[2], repeats[2], runs_with_repeats[2];
  bool fills_repeats, paired;
  ARRAY(struct turn) turns;
  enum diff_unit unit;
  uint32_t section; // one for OUTSIDE_REPEATS follows it, if it is PER_REPEAT
};

struct side_plan {
  const struct partial *partial;
  u32_array texts; // for strings_translate
  struct keys run_keys;
  ARRAY(struct run) runs;
  u32_array trials; // by row of REPEATS: the stretch that it lies in
};

// The values of rows and totals in each trial.
struct trial_values {
  struct keys keys; // (row, or a section above 32 bits; trial)
  ARRAY(double) values;
};

struct contrast_builder {
  struct contrast *contrast;
  struct side_plan sides[2];
  const struct renames *renames;
  enum name_kind kind_of_names;
  const char *ignored_group;
  struct keys group_keys, row_keys;
  ARRAY(struct group_plan) groups;
  struct trial_values differences;
};

static string_id text_of(struct contrast_builder *builder, int side, int64_t text) {
  struct side_plan *plan = &builder->sides[side];
  return strings_translate(&builder->contrast->strings, &plan->partial->strings, &plan->texts,
                           (string_id)text);
}

static string_id name_of(struct contrast_builder *builder, int side, int64_t text, enum name_kind kind) {
  if (side == AFTER || !builder->contrast->subject->sampled || !builder->renames->after.count)
    return text_of(builder, side, text);
  AUTO_BUFFER name = {0};
  renames_apply(builder->renames, kind, partial_span(builder->sides[side].partial, text), &name);
  return strings_add(&builder->contrast->strings, buffer_span(&name));
}

// Events that differ only in precision count the same thing, and go by the first of their names.
static uint32_t group_of(struct contrast_builder *builder, string_id name) {
  struct strings *strings = &builder->contrast->strings;
  AUTO_BUFFER event = {0};
  if (builder->contrast->subject->sampled) event_add_comparable_name(&event, strings_span(strings, name));
  uint32_t group =
      keys_add(&builder->group_keys, event.count ? strings_add(strings, buffer_span(&event)) : name, 0);
  if (group == builder->groups.count) ARRAY_PUSH(builder->groups, (struct group_plan){.name = name});
  return group;
}

static struct run *run_of(struct contrast_builder *builder, int side, const int64_t *row) {
  struct side_plan *plan = &builder->sides[side];
  uint32_t index = keys_add(&plan->run_keys, (uint64_t)row[FIGURE_RUN], (uint64_t)row[FIGURE_GROUP]);
  if (index == plan->runs.count) {
    uint32_t group = group_of(builder, text_of(builder, side, row[FIGURE_GROUP]));
    builder->groups.items[group].runs[side]++;
    ARRAY_PUSH(plan->runs, (struct run){group, .start = UNKNOWN});
  }
  return &plan->runs.items[index];
}

static size_t stretches_of(size_t repeats) { return MIN(repeats, STRETCHES); }

static void survey(struct contrast_builder *builder, int side) {
  struct side_plan *plan = &builder->sides[side];
  const struct tally *repeats = &plan->partial->tallies[REPEATS], *figures = &plan->partial->tallies[FIGURES];
  TALLY_EACH (row, repeats) {
    struct run *run = run_of(builder, side, row);
    struct group_plan *group = &builder->groups.items[run->group];
    group->unit = (enum diff_unit)row[REPEAT_UNIT];
    if (row[FIGURE_REPEAT] == OUTSIDE) {
      run->inputs = (size_t)row[REPEAT_INPUTS];
      run->start = row[REPEAT_RUN_START];
    } else {
      group->repeats[side]++;
      group->runs_with_repeats[side] += !run->repeats++;
    }
  }
  TALLY_EACH (row, repeats) {
    struct run *run = run_of(builder, side, row);
    bool outside = row[FIGURE_REPEAT] == OUTSIDE;
    ARRAY_PUSH(plan->trials,
               outside ? 0 : (uint32_t)(run->repeats_placed++ * stretches_of(run->repeats) / run->repeats));
  }
  TALLY_EACH (row, figures) {
    uint32_t group = run_of(builder, side, row)->group;
    builder->groups.items[group].fills_repeats |= row[FIGURE_REPEAT] != OUTSIDE;
  }
}

static void pair_runs(struct contrast_builder *builder) {
  for (int side = BEFORE; side <= AFTER; side++)
    for (uint32_t i = 0; i < builder->sides[side].runs.count; i++) {
      const struct run *run = &builder->sides[side].runs.items[i];
      ARRAY_PUSH(builder->groups.items[run->group].turns, (struct turn){run->start, side, i});
    }
  ARRAY_EACH (group, builder->groups) {
    group->paired = turns_pair_up(group->turns.items, group->turns.count);
    for (uint32_t i = 0; i < group->turns.count; i++)
      builder->sides[group->turns.items[i].side].runs.items[group->turns.items[i].run].pair = i / 2;
    ARRAY_FREE(group->turns);
  }
}

static void plan_sections(struct contrast_builder *builder, uint32_t index, bool whole_runs) {
  struct contrast *contrast = builder->contrast;
  struct group_plan *group = &builder->groups.items[index];
  struct contrast_section section = {group->name, PER_RUN, group->unit};
  section.paired = group->paired;
  group->section = NONE;
  if (builder->ignored_group &&
      span_is(strings_span(&contrast->strings, section.group), builder->ignored_group))
    return;
  bool even = true;
  for (int side = BEFORE; side <= AFTER; side++) {
    bool is_zero = contrast->subject->lacking_is_zero && builder->sides[side].runs.count;
    section.runs[side] = MAX(group->runs[side], (size_t)is_zero);
    section.repeats[side] = group->repeats[side];
    section.total.present[side] = contrast->subject->zero_is_usual && section.runs[side];
    even &= group->runs_with_repeats[side] == group->runs[side];
  }
  contrast->uneven_steps |= !even && group->fills_repeats && !whole_runs;
  if (even && group->fills_repeats && !whole_runs) section.basis = PER_REPEAT;
  group->section = (uint32_t)contrast->sections.count;
  ARRAY_PUSH(contrast->sections, section);
  if (section.basis != PER_REPEAT) return;
  section.basis = OUTSIDE_REPEATS;
  ARRAY_PUSH(contrast->sections, section);
}

// Runs are the better trials, since they also vary in what stays fixed through one.
static bool tries_stretches(const struct contrast_section *section) {
  return section->basis == PER_REPEAT && section->runs[BEFORE] < 2 && section->runs[AFTER] < 2;
}

static void add_to_trial(struct trial_values *trials, uint64_t figure, uint64_t trial, double value) {
  uint32_t index = keys_add(&trials->keys, figure, trial);
  ARRAY_EXTEND(trials->values, (size_t)index + 1, 0);
  trials->values.items[index] += value;
}

// Only sampled figures are renamed.
static enum name_kind kind_of_names(const struct contrast *contrast) {
  const struct report *report = contrast->subject->report;
  return contrast->key == report_key(report, "function") ? NAME_OF_FUNCTION
         : contrast->key == report_key(report, "module") ? NAME_OF_MODULE
                                                         : NAME_OF_THREAD;
}

static uint32_t row_for(struct contrast_builder *builder, int side, uint32_t section, const int64_t *figure) {
  string_id name = name_of(builder, side, figure[FIGURE_NAME], builder->kind_of_names),
            detail = name_of(builder, side, figure[FIGURE_DETAIL], NAME_OF_MODULE);
  uint32_t row = keys_add(&builder->row_keys, section, (uint64_t)name << 32 | detail);
  if (row == builder->contrast->rows.count)
    ARRAY_PUSH(builder->contrast->rows, (struct contrast_row){section, name, detail});
  return row;
}

static size_t stretch_length(size_t repeats, size_t stretch) {
  size_t count = stretches_of(repeats);
  return ((stretch + 1) * repeats + count - 1) / count - (stretch * repeats + count - 1) / count;
}

static void add_figure(struct contrast_builder *builder, int side, const int64_t *figure,
                       struct trial_values *trials) {
  const struct side_plan *plan = &builder->sides[side];
  const struct run *run = run_of(builder, side, figure);
  uint32_t index = builder->groups.items[run->group].section,
           repeat = tally_find(&plan->partial->tallies[REPEATS], figure);
  if (repeat == NONE || index == NONE) return;
  index += builder->contrast->sections.items[index].basis == PER_REPEAT && figure[FIGURE_REPEAT] == OUTSIDE;
  struct contrast_section *section = &builder->contrast->sections.items[index];
  double inputs = (double)MAX(tally_row(&plan->partial->tallies[REPEATS], repeat)[REPEAT_INPUTS], 1);
  double in_run = section->basis == PER_REPEAT ? inputs * (double)run->repeats : (double)MAX(run->inputs, 1);
  double in_side = in_run * (double)section->runs[side], amount = (double)figure[FIGURE_AMOUNT];
  uint64_t trial = tries_stretches(section) ? plan->trials.items[repeat] : (uint64_t)figure[FIGURE_RUN];
  double in_trial = tries_stretches(section) ? inputs * (double)stretch_length(run->repeats, trial) : in_run;
  uint32_t row = row_for(builder, side, index, figure);
  struct contrast_row *both[] = {&builder->contrast->rows.items[row], &section->total};
  for (size_t i = 0; i < COUNT_OF(both); i++) {
    both[i]->present[side] = true;
    both[i]->sides[side].mean += amount / in_side;
    both[i]->sides[side].count += (double)figure[FIGURE_COUNT] / in_side;
    uint64_t which = i ? (uint64_t)(index + 1) << 32 : row;
    add_to_trial(trials, which, trial, amount / in_trial);
    if (section->paired)
      add_to_trial(&builder->differences, which, run->pair, (side == AFTER ? amount : -amount) / in_trial);
  }
}

enum { DIFFERENCES = AFTER + 1 };

// Gives the rows the trials of a side, or of DIFFERENCES, and frees those.
static void sum_trials(struct contrast *contrast, struct trial_values *trials, int side) {
  for (size_t i = 0; i < trials->values.count; i++) {
    uint64_t figure = trials->keys.list.items[i].a;
    struct contrast_row *row =
        figure >> 32 ? &contrast->sections.items[(figure >> 32) - 1].total : &contrast->rows.items[figure];
    struct estimate *estimate = side == DIFFERENCES ? &row->differences : &row->sides[side];
    estimate->sum += trials->values.items[i];
    estimate->squares += trials->values.items[i] * trials->values.items[i];
  }
  keys_free(&trials->keys);
  ARRAY_FREE(trials->values);
}

static void add_side(struct contrast_builder *builder, int side) {
  const struct tally *figures = &builder->sides[side].partial->tallies[FIGURES];
  struct trial_values trials = {0};
  TALLY_EACH (row, figures) add_figure(builder, side, row, &trials);
  sum_trials(builder->contrast, &trials, side);
}

static enum timing timing_of(const struct contrast *contrast, const struct contrast_section *section) {
  if (contrast->subject->report == &diff_elapsed_report) return TIMING_ELAPSED;
  bool is_time =
      section->unit == UNIT_NS || event_counts_cycles(strings_span(&contrast->strings, section->group));
  return contrast->subject->sampled && contrast->of_whole_commands && is_time ? TIMING_ON_CPU : TIMING_NONE;
}

struct evidence contrast_evidence(const struct contrast *contrast, const struct contrast_section *section,
                                  const struct contrast_row *row) {
  return (struct evidence){&row->sides[BEFORE],        &row->sides[AFTER],
                           &row->differences,          tries_stretches(section),
                           contrast->subject->sampled, timing_of(contrast, section)};
}

static void find_noise(const struct contrast *contrast, const struct contrast_section *section,
                       struct contrast_row *row) {
  for (int side = BEFORE; side <= AFTER; side++)
    row->sides[side].trials =
        tries_stretches(section) ? stretches_of(section->repeats[side]) : section->runs[side];
  row->differences.trials = section->paired ? section->runs[BEFORE] : 0;
  const struct evidence evidence = contrast_evidence(contrast, section, row);
  row->noise = section_is_comparable(section) ? noise_of(&evidence) : NAN;
}

static int compare_rows(const void *left, const void *right, void *strings) {
  const struct contrast_row *a = left, *b = right;
  if (a->section != b->section) return a->section < b->section ? -1 : 1;
  double x = fabs(row_change(a)), y = fabs(row_change(b));
  if (x != y) return x > y ? -1 : 1;
  int order = strcmp(strings_text(strings, a->name), strings_text(strings, b->name));
  return order ? order : strcmp(strings_text(strings, a->detail), strings_text(strings, b->detail));
}

void contrast_make(struct contrast *contrast, const struct renames *renames, bool whole_runs,
                   const char *ignored) {
  struct contrast_builder builder = {contrast,
                                     {{contrast->partials[BEFORE]}, {contrast->partials[AFTER]}},
                                     renames,
                                     kind_of_names(contrast),
                                     ignored};
  for (int side = BEFORE; side <= AFTER; side++) survey(&builder, side);
  pair_runs(&builder);
  for (uint32_t i = 0; i < builder.groups.count; i++) plan_sections(&builder, i, whole_runs);
  for (int side = BEFORE; side <= AFTER; side++) add_side(&builder, side);
  sum_trials(contrast, &builder.differences, DIFFERENCES);
  ARRAY_EACH (section, contrast->sections) find_noise(contrast, section, &section->total);
  ARRAY_EACH (row, contrast->rows) find_noise(contrast, &contrast->sections.items[row->section], row);
  if (contrast->rows.count)
    qsort_r(contrast->rows.items, contrast->rows.count, sizeof *contrast->rows.items, compare_rows,
            &contrast->strings);
  for (int side = BEFORE; side <= AFTER; side++) {
    ARRAY_FREE(builder.sides[side].texts);
    keys_free(&builder.sides[side].run_keys);
    ARRAY_FREE(builder.sides[side].runs);
    ARRAY_FREE(builder.sides[side].trials);
  }
  keys_free(&builder.group_keys);
  keys_free(&builder.row_keys);
  ARRAY_FREE(builder.groups);
}

void contrast_free(struct contrast *contrast) {
  strings_free(&contrast->strings);
  ARRAY_FREE(contrast->sections);
  ARRAY_FREE(contrast->rows);
}
