// ranks: which ranks of a job kept the others waiting.
#include "report/device/ranks.h"

#include <inttypes.h>

#include "base/sort.h"
#include "report/rows.h"

typedef struct ranks_row output_row;

// A straggler is this far behind over all its steps, and half as far in most single steps.
#define MATERIAL_SHARE 0.05

struct standing {
  int64_t matched, unmatched; // collectives
  int64_t first_unmatched_step;
  int64_t late, behind; // after the earliest rank, and after the median one
  int64_t steps, late_steps, steps_ns;
  bool repeats_rank; // another input with its rank has the same collectives
};

// Tallies that last for one comparison.
enum { LONGEST, STEPS, SEEN };
enum { LONGEST_NS = 1 };
enum { STEP_INPUT, STEP_NUMBER, STEP_NS, STEP_BEHIND_NS };
static const struct partial_shape scratch_shape = {
    {{KEY_NUMBER, VALUE_SUM}, {KEY_NUMBER, KEY_NUMBER, VALUE_MAX, VALUE_SUM}, {KEY_NUMBER, KEY_NUMBER}}};

struct rank_comparison {
  const struct tally *inputs, *shares;
  struct partial scratch;
  struct standing *standings; // by input
};

// By series, and then the shortest time, which is the latest rank, first.
static sort_array sort_shares(const struct tally *shares) {
  sort_array items = {0};
  for (uint32_t i = 0; i < shares->row_count; i++)
    ARRAY_PUSH(items, (struct sort_item){tally_row(shares, i)[SHARE_NS], .row = i});
  sort_items(items.items, items.count);
  ARRAY_EACH (item, items) item->key = tally_row(shares, item->row)[SHARE_SERIES];
  sort_items(items.items, items.count);
  return items;
}

static void leave_unmatched(struct rank_comparison *comparison, const int64_t *share) {
  struct standing *standing = &comparison->standings[tally_find(comparison->inputs, share)];
  if (!standing->unmatched || share[SHARE_STEP] < standing->first_unmatched_step)
    standing->first_unmatched_step = share[SHARE_STEP];
  standing->unmatched += share[SHARE_COUNT];
}

static void compare_series(struct rank_comparison *comparison, const struct sort_item *members,
                           size_t count) {
  struct tally *tallies = comparison->scratch.tallies;
  int64_t longest = tally_row(&tallies[LONGEST], tally_find(&tallies[LONGEST], &members->key))[LONGEST_NS];
  for (size_t i = 0; i < count; i++) {
    // In a pair the other rank is the median, so that ranks which take turns at being late cancel out.
    int64_t median = tally_row(comparison->shares, members[count == 2 ? 1 - i : count / 2].row)[SHARE_NS];
    const int64_t *share = tally_row(comparison->shares, members[i].row);
    uint32_t input = tally_find(comparison->inputs, share);
    struct standing *standing = &comparison->standings[input];
    standing->matched += share[SHARE_COUNT];
    standing->late = saturating_add(standing->late, longest - share[SHARE_NS]);
    TALLY_ADD(&tallies[STEPS], input, share[SHARE_STEP], share[SHARE_STEP_NS], median - share[SHARE_NS]);
    int64_t rank = tally_row(comparison->inputs, input)[INPUT_RANK];
    size_t seen = tallies[SEEN].row_count;
    standing->repeats_rank |= rank != UNKNOWN && TALLY_ADD(&tallies[SEEN], members->key, rank) < seen;
  }
}

static bool reaches(int64_t part, int64_t whole, double share) {
  return part > 0 && (double)part >= share * (double)whole;
}

static void add_up_steps(struct rank_comparison *comparison) {
  const struct tally *steps = &comparison->scratch.tallies[STEPS];
  TALLY_EACH (step, steps) {
    struct standing *standing = &comparison->standings[step[STEP_INPUT]];
    standing->steps++;
    standing->late_steps += reaches(step[STEP_BEHIND_NS], step[STEP_NS], MATERIAL_SHARE / 2);
    standing->steps_ns = saturating_add(standing->steps_ns, step[STEP_NS]);
    standing->behind = saturating_add(standing->behind, step[STEP_BEHIND_NS]);
  }
}

// By input. The caller frees it.
static struct standing *compare_inputs(const struct partial *partial) {
  struct rank_comparison comparison = {&partial->tallies[INPUTS], &partial->tallies[SHARES]};
  comparison.standings = NEW(struct standing, comparison.inputs->row_count);
  partial_open(&comparison.scratch, &scratch_shape);
  TALLY_EACH (row, &partial->tallies[COLLECTIVES])
    TALLY_ADD(&comparison.scratch.tallies[LONGEST], row[COLLECTIVE_SERIES], row[COLLECTIVE_LONGEST_NS]);
  AUTO_FREE sort_array shares = sort_shares(comparison.shares);
  for (size_t first = 0, end = 0; first < shares.count; first = end) {
    while (end < shares.count && shares.items[end].key == shares.items[first].key) end++;
    if (end - first > 1)
      compare_series(&comparison, shares.items + first, end - first);
    else
      leave_unmatched(&comparison, tally_row(comparison.shares, shares.items[first].row));
  }
  add_up_steps(&comparison);
  partial_free(&comparison.scratch);
  return comparison.standings;
}

static bool is_straggler(const struct standing *standing) {
  return reaches(standing->behind, standing->steps_ns, MATERIAL_SHARE) &&
         2 * standing->late_steps > standing->steps;
}

static struct cell if_matched(const struct standing *standing, int64_t value) {
  return cell_int(standing->matched ? value : UNKNOWN);
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(input, COLUMN_NAME, "input"), COLUMN(rank, COLUMN_NUMBER, "rank"),
                    COLUMN(world_size, COLUMN_NUMBER), COLUMN(collectives, COLUMN_COUNT, "collectives"),
                    COLUMN(late_ns, COLUMN_TIME, "late"), COLUMN(behind_ns, COLUMN_TIME, "behind median"),
                    COLUMN(behind_share, COLUMN_SHARE, "of step time"), COLUMN(steps, COLUMN_COUNT, "steps"),
                    COLUMN(late_steps, COLUMN_COUNT, "late in"),
                    COLUMN(straggler, COLUMN_NUMBER, "straggler"));
  table->when_empty = "no input has a rank or a collective";
  AUTO_FREE struct standing *standings = compare_inputs(partial);
  for (size_t i = 0; i < partial->tallies[INPUTS].row_count; i++) {
    const int64_t *input = tally_row(&partial->tallies[INPUTS], i);
    const struct standing *standing = &standings[i];
    int64_t behind = MAX(standing->behind, 0);
    TABLE_ADD_ROW(
        table, .input = partial_cell(partial, input[INPUT_NAME]), .rank = cell_int(input[INPUT_RANK]),
        .world_size = cell_int(input[INPUT_WORLD_SIZE] ? input[INPUT_WORLD_SIZE] : UNKNOWN),
        .collectives = cell_int(standing->matched), .late_ns = if_matched(standing, standing->late),
        .behind_ns = if_matched(standing, behind), .behind_share = cell_ratio(behind, standing->steps_ns),
        .steps = if_matched(standing, standing->steps),
        .late_steps = if_matched(standing, standing->late_steps),
        .straggler = if_matched(standing, is_straggler(standing)));
  }
  TABLE_SORT(table, DOWN(straggler), DOWN(late_ns), UP(rank));
}

// Without a stated size, the job reaches at least to the highest rank that any input is or names.
static void note_missing_ranks(const struct tally *inputs, note_list *notes) {
  static const struct partial_shape set_of_ranks = {{{KEY_NUMBER}}};
  AUTO(partial_free) struct partial seen;
  partial_open(&seen, &set_of_ranks);
  int64_t size = 0, least_size = 0, unnumbered = 0;
  TALLY_EACH (input, inputs) {
    size = MAX(size, input[INPUT_WORLD_SIZE]);
    least_size = MAX(least_size, MAX(saturating_add(input[INPUT_RANK], 1), input[INPUT_LEAST_SIZE]));
    if (input[INPUT_RANK] == UNKNOWN)
      unnumbered++;
    else
      TALLY_ADD(seen.tallies, input[INPUT_RANK]);
  }
  int64_t present = (int64_t)seen.tallies->row_count + unnumbered;
  NOTE(notes, ranks_missing, present < MAX(size, least_size),
       "the inputs hold %" PRId64 " of %s%" PRId64 " ranks, so the latest may be among the others", present,
       size < least_size ? "at least " : "", MAX(size, least_size));
}

static void note_input(const struct partial *partial, const int64_t *input, const struct standing *standing,
                       note_list *notes) {
  struct span name = partial_span(partial, input[INPUT_NAME]);
  AUTO_FREE char *where = standing->first_unmatched_step == UNKNOWN
                              ? memory_format("it has no steps, and")
                              : memory_format("in step %" PRId64 ",", standing->first_unmatched_step);
  NOTE(notes, collectives_unmatched, standing->unmatched,
       "collectives of %.*s were left out of the comparison of ranks: %s no other input has the same "
       "number of each in the same group",
       SPAN_FORMAT(name), where);
  NOTE(notes, collectives_outside_steps, input[INPUT_OUTSIDE_STEPS],
       "collectives of %.*s that belong to no step were left out of the comparison of ranks",
       SPAN_FORMAT(name));
  NOTE(notes, no_collectives, !standing->matched && !standing->unmatched && !input[INPUT_OUTSIDE_STEPS],
       "%.*s has no collective, so its lateness is unknown; a send or receive is not one", SPAN_FORMAT(name));
  NOTE(notes, rank_repeated, standing->repeats_rank,
       "%.*s has the same rank and steps as another input; give one job at a time", SPAN_FORMAT(name));
}

// One rank's file is often read alone, and then nothing is in doubt.
static void finish_notes(const struct partial *partial, note_list *notes) {
  const struct tally *inputs = &partial->tallies[INPUTS];
  if (inputs->row_count < 2) {
    NOTE(notes, rank_alone, partial->tallies[SHARES].row_count > 0,
         "only one input is a rank of a job, and lateness takes two or more to measure");
    return;
  }
  note_missing_ranks(inputs, notes);
  AUTO_FREE struct standing *standings = compare_inputs(partial);
  for (size_t i = 0; i < inputs->row_count; i++)
    note_input(partial, tally_row(inputs, i), &standings[i], notes);
}

static bool is_sound(const struct partial *partial) {
  const struct tally *tallies = partial->tallies;
  AUTO(keys_free) struct keys series = {0};
  TALLY_EACH (row, &tallies[COLLECTIVES]) keys_add(&series, (uint64_t)row[COLLECTIVE_SERIES], 0);
  bool known = true;
  TALLY_EACH (row, &tallies[SHARES]) known &= keys_find(&series, (uint64_t)row[SHARE_SERIES], 0) != NONE;
  return known && tally_refers_to(&tallies[SHARES], &tallies[INPUTS]) &&
         tally_within(&tallies[SHARES], SHARE_COUNT, 0, UINT32_MAX) &&
         tally_within(&tallies[SHARES], SHARE_NS, 0, INT64_MAX) &&
         tally_within(&tallies[COLLECTIVES], COLLECTIVE_LONGEST_NS, 0, INT64_MAX);
}

const struct report ranks_report = {
    .name = "ranks",
    .description = "which ranks of a job kept the others waiting",
    .title = "Ranks",
    .needs = NEED_WORK,
    .shape = {{{KEY_INPUT, VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX},
               {KEY_INPUT, KEY_NUMBER, VALUE_MAX, VALUE_MAX, VALUE_MAX, VALUE_MAX},
               {KEY_NUMBER, KEY_NUMBER, VALUE_MAX}}},
    .fold = ranks_fold,
    .is_sound = is_sound,
    .finish = finish,
    .finish_notes = finish_notes,
};
