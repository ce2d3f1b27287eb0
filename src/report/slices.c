// slices: the time under each name.
#include "base/threads.h"
#include "model/self_time.h"
#include "report/engine/histogram.h"
#include "report/engine/percentiles.h"
#include "report/reports.h"
#include "report/rows.h"

typedef struct slices_row output_row;

enum { ROWS, BUCKETS };
enum { NAME, SIDE, CLASS, COUNT, TOTAL_NS, SELF_NS, MIN_NS, MAX_NS };
// A name earns a histogram of its own with this many slices, so that a million rare names stay small.
enum { FREQUENT = 16 };

struct sum {
  int64_t total, self, min, max;
  union {
    uint16_t buckets[FREQUENT - 1]; // in order
    struct histogram histogram;
  };
  uint32_t count;
  uint32_t next;  // with the same name, plus one
  string_id text; // in the partial
  uint8_t side, class;
};

struct slice_totals {
  struct partial *partial;
  const struct trace *trace;
  uint32_t *first_by_name; // plus one
  ARRAY(struct sum) sums;
};

static uint32_t sum_for(struct slice_totals *totals, const struct slice *slice, enum side side) {
  uint32_t *first = &totals->first_by_name[slice->name];
  for (uint32_t link = *first; link; link = totals->sums.items[link - 1].next)
    if (totals->sums.items[link - 1].class == slice->class && totals->sums.items[link - 1].side == side)
      return link - 1;
  string_id text = (string_id)fold_text(totals->partial, totals->trace, slice->name);
  ARRAY_PUSH(
      totals->sums,
      (struct sum){
          .min = INT64_MAX, .next = *first, .text = text, .side = (uint8_t)side, .class = slice->class});
  return (*first = (uint32_t)totals->sums.count) - 1;
}

static void add_rare(struct sum *sum, uint32_t bucket) {
  size_t at = sum->count - 1;
  for (; at && sum->buckets[at - 1] > bucket; at--) sum->buckets[at] = sum->buckets[at - 1];
  sum->buckets[at] = (uint16_t)bucket;
}

static void begin_histogram(struct sum *sum) {
  struct histogram histogram = {0};
  for (size_t i = 0; i < COUNT_OF(sum->buckets); i++) histogram_add(&histogram, sum->buckets[i]);
  sum->histogram = histogram;
}

static void count_slice(struct slice_totals *totals, const struct slice *slice, enum side side,
                        int64_t self) {
  uint32_t index = sum_for(totals, slice, side);
  struct sum *sum = &totals->sums.items[index];
  sum->total = saturating_add(sum->total, slice->duration);
  sum->self = saturating_add(sum->self, self);
  sum->min = MIN(sum->min, slice->duration);
  sum->max = MAX(sum->max, slice->duration);
  if (++sum->count == FREQUENT) begin_histogram(sum);
  if (sum->count < FREQUENT)
    add_rare(sum, bucket_of(slice->duration));
  else
    histogram_add(&sum->histogram, bucket_of(slice->duration));
}

static void sum_track(struct slice_totals *totals, const struct track *track) {
  const struct trace *trace = totals->trace;
  enum side side = trace->groups.items[track->group].side;
  uint32_t id;
  int64_t self;
  for (struct self_time_walk walk = {trace, track, EVERY_CHILD_TAKES}; self_time_next(&walk, &id, &self);)
    if (slice_is_shown(&trace->slices.items[id])) count_slice(totals, &trace->slices.items[id], side, self);
}

static void add_to_bucket(struct partial *partial, const struct sum *sum, uint32_t bucket, int64_t count) {
  tally_add(&partial->tallies[BUCKETS], (const int64_t[]){sum->text, sum->side, sum->class, bucket, count});
}

static size_t count_buckets(const struct sum *sum) {
  if (sum->count < FREQUENT) return sum->count;
  size_t count = 0;
  for (uint32_t i = 0; i < sum->histogram.size; i++) count += sum->histogram.counts[i] > 0;
  return count;
}

static void move_to_partial(struct partial *partial, struct sum *sum) {
  TALLY_ADD(&partial->tallies[ROWS], sum->text, sum->side, sum->class, sum->count, sum->total, sum->self,
            sum->min, sum->max);
  if (sum->count < FREQUENT) {
    for (uint32_t i = 0; i < sum->count; i++) add_to_bucket(partial, sum, sum->buckets[i], 1);
    return;
  }
  for (uint32_t i = 0; i < sum->histogram.size; i++)
    if (sum->histogram.counts[i])
      add_to_bucket(partial, sum, sum->histogram.first + i, sum->histogram.counts[i]);
  free(sum->histogram.counts);
}

// Some consecutive tracks.
struct track_run {
  const struct trace *trace;
  size_t first, end;
  struct partial partial;
};

static void fold_run(void *runs, size_t index) {
  struct track_run *run = (struct track_run *)runs + index;
  const struct trace *trace = run->trace;
  struct partial *partial = &run->partial;
  partial_open(partial, &slices_report.shape);
  struct slice_totals totals = {partial, trace, NEW(uint32_t, strings_count(&trace->strings))};
  for (size_t i = run->first; i < run->end; i++)
    if (!trace->tracks.items[i].hidden) sum_track(&totals, &trace->tracks.items[i]);
  size_t buckets = 0;
  ARRAY_EACH (sum, totals.sums) buckets += count_buckets(sum);
  tally_expect(&partial->tallies[ROWS], totals.sums.count);
  tally_expect(&partial->tallies[BUCKETS], buckets);
  ARRAY_EACH (sum, totals.sums) move_to_partial(partial, sum);
  free(totals.first_by_name);
  ARRAY_FREE(totals.sums);
}

// The runs do not depend on the threads, and each has enough slices to outweigh merging its names.
static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  enum { RUN_SLICES = 50000, SLICES_PER_NAME = 30 };
  AUTO_FREE ARRAY(struct track_run) runs = {0};
  size_t slices = SIZE_MAX, enough = MAX(RUN_SLICES, SLICES_PER_NAME * strings_count(&trace->strings));
  for (size_t i = 0; i < trace->tracks.count; i++) {
    if (slices >= enough) ARRAY_PUSH(runs, (struct track_run){trace, i});
    slices = (slices >= enough ? 0 : slices) + trace->tracks.items[i].count;
    ARRAY_LAST(runs).end = i + 1;
  }
  threads_for_each(partial->threads, runs.count, fold_run, runs.items);
  ARRAY_EACH (run, runs) partial_absorb(partial, &run->partial);
  ARRAY_EACH (aggregate, trace->aggregates)
    TALLY_ADD(&partial->tallies[ROWS], fold_text(partial, trace, aggregate->name),
              trace_group_of(trace, aggregate->track)->side, aggregate->class, aggregate->count,
              aggregate->total, aggregate->self, aggregate->shortest, UNKNOWN);
}

// Unknown when some of the row's slices came only as sums.
static int64_t percentile(const struct distribution *distribution, const int64_t *row, int percent) {
  if (distribution->count != row[COUNT]) return UNKNOWN;
  return distribution_percentile(distribution, percent, row[MIN_NS], row[MAX_NS]);
}

static void add_row(struct table *table, const struct partial *partial, const int64_t *row,
                    const struct distribution *distribution) {
  TABLE_ADD_ROW(table, .name = partial_cell(partial, row[NAME]),
                .side = cell_text(span_of(side_name((enum side)row[SIDE]))),
                .class = cell_text(span_of(class_name((enum slice_class)row[CLASS]))),
                .count = cell_int(row[COUNT]), .total_ns = cell_int(row[TOTAL_NS]),
                .self_ns = cell_int(row[SELF_NS]), .min_ns = cell_int(row[MIN_NS]),
                .p50_ns = cell_int(percentile(distribution, row, 50)),
                .p99_ns = cell_int(percentile(distribution, row, 99)),
                .max_ns = cell_int(distribution->count == row[COUNT] ? row[MAX_NS] : UNKNOWN));
  ARRAY_LAST(table->quiet) = row[CLASS] == CLASS_BOOKKEEPING;
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(name, COLUMN_NAME, "name"), COLUMN(side, COLUMN_TEXT, "side"),
                    COLUMN(class, COLUMN_TEXT, "class"), COLUMN(count, COLUMN_COUNT, "count"),
                    COLUMN(total_ns, COLUMN_TIME, "total"), COLUMN(self_ns, COLUMN_TIME, "self"),
                    COLUMN(min_ns, COLUMN_TIME), COLUMN(p50_ns, COLUMN_TIME, "median"),
                    COLUMN(p99_ns, COLUMN_TIME, "p99"), COLUMN(max_ns, COLUMN_TIME, "max"));
  struct distributions distributions =
      distributions_open(&partial->tallies[BUCKETS], &partial->tallies[ROWS]);
  table_expect(table, partial->tallies[ROWS].row_count);
  for (size_t i = 0; i < partial->tallies[ROWS].row_count; i++)
    add_row(table, partial, tally_row(&partial->tallies[ROWS], i), &distributions.by_row[i]);
  distributions_free(&distributions);
  TABLE_SORT(table, DOWN(self_ns), DOWN(total_ns), UP(name), UP(side), UP(class));
}

static bool is_sound(const struct partial *partial) {
  const struct tally *tallies = partial->tallies;
  return tally_within(&tallies[ROWS], SIDE, SIDE_HOST, SIDE_DEVICE) &&
         tally_within(&tallies[ROWS], CLASS, 0, CLASS_COUNT - 1) &&
         buckets_are_sound(&tallies[BUCKETS], &tallies[ROWS]);
}

const struct report slices_report = {
    .name = "slices",
    .description = "the time under each name",
    .title = "Slices",
    .shape = SLICES_SHAPE,
    .fold = fold,
    .is_sound = is_sound,
    .finish = finish,
};
