// work: what the devices spent their time on.
#include "report/device/work.h"
#include "read/names/costs/hardware.h"
#include "report/rows.h"

typedef struct work_row output_row;

enum { ROWS, KERNELS };
// Flops and bytes each have the fields of an `effort`.
enum { AMOUNT, TIMED_NS, RATED_NS, IDEAL_PS, EFFORT_FIELDS };
enum {
  NAME,
  COUNT,
  TOTAL_NS,
  FLOPS,
  BYTES = FLOPS + EFFORT_FIELDS,
  IS_KERNEL = BYTES + EFFORT_FIELDS,
  CORES,
  WAVES
};

struct effort {
  int64_t amount; // or UNKNOWN
  int64_t timed;  // the time of the work that gives an amount
  int64_t rated;  // the part of that on devices whose peak is known
  double ideal;   // the seconds that this part would take at the peak
};

// How a kernel's runs were spread over the cores.
struct core_use {
  uint32_t cores, waves; // the second is the most runs on one core
  uint32_t track, runs;  // the core being counted
};

// The work with one key and one kernel name.
struct sum {
  int64_t count, total;
  struct effort flops, bytes;
  struct core_use use;
  enum slice_class class;
  string_id name, kernel;
};

// Most kernels have one key, so only their further sums need hashing.
struct sums {
  ARRAY(struct sum) list;
  uint32_t *first_by_kernel; // plus one
  struct keys further_keys;
  u32_array further;
};

static void effort_add(struct effort *effort, int64_t amount, int64_t duration, int64_t peak) {
  if (amount < 0) return;
  effort->amount = saturating_add(MAX(effort->amount, 0), amount);
  effort->timed = saturating_add(effort->timed, duration);
  if (peak <= 0) return;
  effort->rated = saturating_add(effort->rated, duration);
  effort->ideal += (double)amount / (double)peak;
}

// Work comes track by track.
static void deal(struct core_use *use, uint32_t track) {
  if (!use->cores || use->track != track) *use = (struct core_use){use->cores + 1, use->waves, track};
  use->runs++;
  use->waves = MAX(use->waves, use->runs);
}

static struct sum empty_sum(enum slice_class class, string_id name, string_id kernel) {
  return (struct sum){.flops = {UNKNOWN}, .bytes = {UNKNOWN}, .class = class, .name = name, .kernel = kernel};
}

static struct sum *sum_for(struct sums *sums, string_id name, const struct slice *slice) {
  uint32_t *first = &sums->first_by_kernel[slice->name];
  if (*first) {
    struct sum *sum = &sums->list.items[*first - 1];
    if (sum->name == name && sum->class == slice->class) return sum;
    uint32_t index = keys_add(&sums->further_keys, name, (uint64_t)slice->class << 32 | slice->name);
    if (index < sums->further.count) return &sums->list.items[sums->further.items[index]];
    ARRAY_PUSH(sums->further, (uint32_t)sums->list.count);
  } else {
    *first = (uint32_t)sums->list.count + 1;
  }
  ARRAY_PUSH(sums->list, empty_sum(slice->class, name, slice->name));
  return &ARRAY_LAST(sums->list);
}

static void move_to_partial(struct partial *partial, const struct trace *trace, size_t key,
                            const struct sum *sum) {
  bool is_kernel = sum->class != CLASS_MEMORY;
  int64_t text = !sum->name && key == BY_CATEGORY ? partial_text(partial, span_of(class_name(sum->class)))
                                                  : fold_text(partial, trace, sum->name);
  TALLY_ADD(&partial->tallies[ROWS], text, sum->count, sum->total, sum->flops.amount, sum->flops.timed,
            sum->flops.rated, saturating_round(sum->flops.ideal * 1e12), sum->bytes.amount, sum->bytes.timed,
            sum->bytes.rated, saturating_round(sum->bytes.ideal * 1e12), is_kernel, sum->use.cores,
            sum->use.waves);
  if (is_kernel && key != BY_KERNEL)
    TALLY_ADD(&partial->tallies[KERNELS], text, fold_text(partial, trace, sum->kernel));
}

static void fold_aggregates(struct partial *partial, const struct trace *trace, size_t key) {
  ARRAY_EACH (aggregate, trace->aggregates) {
    if (!aggregate_is_work(trace, aggregate)) continue;
    struct sum sum = empty_sum(aggregate->class, key == BY_KERNEL ? aggregate->name : 0, aggregate->name);
    sum.count = aggregate->count;
    sum.total = aggregate->total;
    move_to_partial(partial, trace, key, &sum);
  }
}

static void fold(struct partial *partial, const struct trace *trace, size_t key) {
  struct sums sums = {.first_by_kernel = NEW(uint32_t, strings_count(&trace->strings))};
  ARRAY_EACH (work, trace->work) {
    const struct slice *slice = &trace->slices.items[work->facts.slice];
    const struct group *group = trace_group_of(trace, slice->track);
    struct sum *sum = sum_for(&sums, work_key(trace, work, slice->name, key), slice);
    sum->count++;
    if (key == BY_KERNEL && trace->tracks.items[slice->track].unit) deal(&sum->use, slice->track);
    sum->total = saturating_add(sum->total, slice->duration);
    // One kernel of several cannot be credited with its operator's figures.
    if (key == BY_KERNEL && (work->facts.shares_call || work->facts.continues_call)) continue;
    effort_add(&sum->flops, work->facts.flops, slice->duration, hardware_peak_flops(group, &work->facts));
    effort_add(&sum->bytes, work->facts.bytes, slice->duration,
               work_has_cost(&work->facts, slice->class) ? group->peak_bandwidth : 0);
  }
  ARRAY_EACH (sum, sums.list) move_to_partial(partial, trace, key, sum);
  fold_aggregates(partial, trace, key);
  ARRAY_FREE(sums.list);
  free(sums.first_by_kernel);
  keys_free(&sums.further_keys);
  ARRAY_FREE(sums.further);
}

static double peak_multiple(const int64_t *effort) {
  return effort[RATED_NS] ? (double)effort[IDEAL_PS] / 1e3 / (double)effort[RATED_NS] : 0;
}

// An op that only starts a transfer is credited with all its bytes. Caches can beat the peak, but not so far.
// A rate also needs figures for most of the op's time: one small memset says nothing of the whole op.
static bool has_rate(const int64_t *effort, int64_t total) {
  return effort[AMOUNT] > 0 && effort[TIMED_NS] > total / 2 && peak_multiple(effort) <= 100;
}

static struct cell rate(const int64_t *effort, int64_t total) {
  return has_rate(effort, total) ? cell_real((double)effort[AMOUNT] * 1e9 / (double)effort[TIMED_NS])
                                 : cell_int(UNKNOWN);
}

static struct cell share_of_peak(const int64_t *effort, int64_t total) {
  return has_rate(effort, total) && effort[RATED_NS] ? cell_real(peak_multiple(effort)) : cell_int(UNKNOWN);
}

static void finish(const struct partial *partial, size_t key, struct table *table) {
  TABLE_SET_COLUMNS(
      table, COLUMN(name, COLUMN_NAME, work_report.keys[key]), COLUMN(count, COLUMN_COUNT, "count"),
      COLUMN(total_ns, COLUMN_TIME, "time"), COLUMN(share, COLUMN_SHARE, "share"),
      COLUMN(flops, COLUMN_COUNT), COLUMN(bytes, COLUMN_BYTES),
      COLUMN(flops_per_s, COLUMN_FLOP_RATE, "compute"), COLUMN(peak_flops_share, COLUMN_SHARE, "of peak"),
      COLUMN(bytes_per_s, COLUMN_BYTE_RATE, "bandwidth"), COLUMN(peak_bytes_share, COLUMN_SHARE, "of peak"),
      COLUMN(kernels, COLUMN_COUNT, key == BY_KERNEL ? NULL : "kernels"),
      COLUMN(cores, COLUMN_COUNT, "cores"), COLUMN(waves, COLUMN_COUNT, "waves"));
  const struct tally *rows = &partial->tallies[ROWS], *pairs = &partial->tallies[KERNELS];
  AUTO_FREE uint32_t *kernels = NEW(uint32_t, strings_count(&partial->strings));
  TALLY_EACH (row, pairs) kernels[row[NAME]]++;
  int64_t all = 0;
  TALLY_EACH (row, rows) all = saturating_add(all, row[TOTAL_NS]);
  TALLY_EACH (row, rows)
    TABLE_ADD_ROW(table, .name = partial_cell(partial, row[NAME]), .count = cell_int(row[COUNT]),
                  .total_ns = cell_int(row[TOTAL_NS]), .share = cell_ratio(row[TOTAL_NS], all),
                  .flops = cell_int(row[FLOPS]), .bytes = cell_int(row[BYTES]),
                  .flops_per_s = rate(row + FLOPS, row[TOTAL_NS]),
                  .peak_flops_share = share_of_peak(row + FLOPS, row[TOTAL_NS]),
                  .bytes_per_s = rate(row + BYTES, row[TOTAL_NS]),
                  .peak_bytes_share = share_of_peak(row + BYTES, row[TOTAL_NS]),
                  .kernels = cell_int(key == BY_KERNEL ? row[IS_KERNEL] : kernels[row[NAME]]),
                  .cores = cell_int(row[CORES] ? row[CORES] : UNKNOWN),
                  .waves = cell_int(row[CORES] ? row[WAVES] : UNKNOWN));
  TABLE_SORT(table, DOWN(total_ns), UP(name));
}

#define EFFORT_ROLES VALUE_KNOWN_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM

const struct report work_report = {
    .name = "work",
    .description = "what the devices spent their time on",
    .title = "Device work",
    WORK_KEYS,
    .needs = NEED_WORK | NEED_COSTS,
    .shape = {{{KEY_TEXT, VALUE_SUM, VALUE_SUM, EFFORT_ROLES, EFFORT_ROLES, VALUE_MAX, VALUE_MAX, VALUE_MAX},
               {KEY_TEXT, KEY_TEXT}}},
    .fold = fold,
    .finish = finish,
};
