// For the summary's chart: the most that each pool held in each equal part of an input's span.
#include "report/reports.h"
#include "report/rows.h"

typedef struct memory_chart_row output_row;

enum { INPUT, POOL, PART, BYTES };

struct line {
  string_id pool;
  int64_t level, most[MEMORY_CHART_WIDTH];
  struct extent order; // of its operations, which stands in where they have no times
  int64_t operations;
  size_t filled; // parts that have been reached
};

// A level lasts until the next operation.
static void advance(struct line *line, size_t part) {
  for (; line->filled <= part; line->filled++) line->most[line->filled] = line->level;
}

static size_t part_at(struct extent extent, int64_t time) {
  double share = ((double)time - (double)extent.start) / (double)MAX(extent_length(extent), 1);
  return (size_t)MIN(MAX(share * MEMORY_CHART_WIDTH, 0), MEMORY_CHART_WIDTH - 1);
}

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  AUTO(keys_free) struct keys pools = {0};
  AUTO_FREE ARRAY(struct line) lines = {0};
  ARRAY_EACH (row, trace->allocations) {
    size_t id = keys_add(&pools, row->pool, 0);
    if (id == lines.count) ARRAY_PUSH(lines, (struct line){row->pool});
    lines.items[id].order.end += !row->carried;
  }
  ARRAY_EACH (row, trace->allocations) {
    struct line *line = &lines.items[keys_find(&pools, row->pool, 0)];
    line->operations += !row->carried;
    size_t part = row->untimed ? part_at(line->order, line->operations) : part_at(trace->extent, row->time);
    advance(line, part);
    line->level = row->total;
    line->most[part] = MAX(line->most[part], row->total);
  }
  ARRAY_EACH (line, lines) {
    advance(line, MEMORY_CHART_WIDTH - 1);
    for (int64_t part = 0; part < MEMORY_CHART_WIDTH; part++)
      TALLY_ADD(partial->tallies, fold_text(partial, trace, trace->name),
                fold_text(partial, trace, line->pool), part, line->most[part]);
  }
}

// A pool's rows are consecutive, and in order of time.
static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(input, COLUMN_PATH), COLUMN(pool, COLUMN_TEXT),
                    COLUMN(bytes, COLUMN_BYTES));
  TALLY_EACH (row, partial->tallies)
    TABLE_ADD_ROW(table, .input = partial_cell(partial, row[INPUT]), .pool = partial_cell(partial, row[POOL]),
                  .bytes = cell_int(row[BYTES]));
}

static bool is_sound(const struct partial *partial) {
  for (size_t i = 0; i < partial->tallies->row_count; i++) {
    size_t part = i % MEMORY_CHART_WIDTH;
    const int64_t *row = tally_row(partial->tallies, i), *first = tally_row(partial->tallies, i - part);
    if (row[PART] != (int64_t)part || row[INPUT] != first[INPUT] || row[POOL] != first[POOL]) return false;
  }
  return partial->tallies->row_count % MEMORY_CHART_WIDTH == 0;
}

const struct report memory_chart_report = {
    .name = "memory-chart",
    .title = "Memory over time",
    .needs = NEED_ALLOCATIONS,
    .shape = {{{KEY_INPUT, KEY_TEXT, KEY_NUMBER, VALUE_MAX}}},
    .fold = fold,
    .is_sound = is_sound,
    .finish = finish,
};
