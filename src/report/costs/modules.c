// modules: the model's tree, with the time of each part's forward and backward passes.
#include "model/finish/modules.h"
#include "base/buffer.h"
#include "base/sort.h"
#include "report/costs/pieces.h"
#include "report/reports.h"

typedef struct {
  struct cell depth, name, total_ns, share, self_ns, forward_ns, backward_ns, recomputed_ns, flops,
      flops_per_s, path;
} output_row;

enum { BY_CLASS, BY_INSTANCE };
enum { PATH, TOTAL, SELF, FORWARD, BACKWARD, RECOMPUTED, FLOPS, FIELDS };
enum { DEPTH_LIMIT = 200 };

// Each of its ancestors gets its figures too.
static void add_path(struct partial *partial, struct span path, size_t key, int64_t *fields) {
  AUTO_BUFFER prefix = {0};
  int64_t self = fields[TOTAL];
  do {
    struct span name = span_take_until(&path, '/');
    if (prefix.count) buffer_add_char(&prefix, '/');
    buffer_add(&prefix, key == BY_CLASS ? module_class(name) : name);
    fields[PATH] = partial_text(partial, buffer_span(&prefix));
    fields[SELF] = path.size ? 0 : self;
    tally_add(partial->tallies, fields);
  } while (path.size);
}

static void fold(struct partial *partial, const struct trace *trace, size_t key) {
  AUTO(partial_free) struct partial own; // by the trace's paths
  partial_open(&own, &modules_report.shape);
  bool has_modules = false;
  for (size_t i = 0; i < piece_count(trace); i++) {
    struct piece piece = piece_at(trace, i);
    const struct facts *facts = piece.facts;
    bool is_backward = facts->phase == PHASE_BACKWARD;
    has_modules |= facts->module != 0;
    TALLY_ADD(own.tallies, facts->module, piece.duration, 0,
              facts->module && !is_backward ? piece.duration : 0, is_backward ? piece.duration : 0,
              facts->recomputed ? piece.duration : 0, facts->flops);
  }
  for (size_t i = 0; has_modules && i < own.tallies->row_count; i++) {
    int64_t fields[FIELDS];
    memcpy(fields, tally_row(own.tallies, i), sizeof fields);
    add_path(partial, trace_span(trace, (string_id)fields[PATH]), key, fields);
  }
}

struct tree {
  const struct partial *partial;
  uint32_t *first_child, *next; // by row, heaviest first. The roots are the children of one past the last
  int64_t all;
};

static struct cell time_if_any(int64_t time) { return cell_int(time ? time : UNKNOWN); }

static void add_children(const struct tree *tree, size_t parent, int64_t depth, struct table *table) {
  for (uint32_t i = tree->first_child[parent]; i != NONE && depth < DEPTH_LIMIT; i = tree->next[i]) {
    const int64_t *row = tally_row(tree->partial->tallies, i);
    struct span path = partial_span(tree->partial, row[PATH]), name = path;
    while (span_contains(name, "/")) span_take_until(&name, '/');
    TABLE_ADD_ROW(table, .depth = cell_int(depth), .name = cell_text(name), .total_ns = cell_int(row[TOTAL]),
                  .share = cell_ratio(row[TOTAL], tree->all), .self_ns = cell_int(row[SELF]),
                  .forward_ns = time_if_any(row[FORWARD]), .backward_ns = time_if_any(row[BACKWARD]),
                  .recomputed_ns = time_if_any(row[RECOMPUTED]), .flops = cell_int(row[FLOPS]),
                  .flops_per_s = row[FLOPS] > 0 && row[TOTAL] > 0
                                     ? cell_real((double)row[FLOPS] * 1e9 / (double)row[TOTAL])
                                     : cell_int(UNKNOWN),
                  .path = cell_text(path));
    add_children(tree, i, depth + 1, table);
  }
}

static size_t parent_of(const struct partial *partial, const int64_t *row) {
  struct span path = partial_span(partial, row[PATH]);
  const char *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;
  int64_t name = slash ? strings_find(&partial->strings, span_between(path.data, slash)) : 0;
  return MIN(name ? tally_find(partial->tallies, &name) : NONE, partial->tallies->row_count);
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(depth, COLUMN_NUMBER, .is_depth = true),
                    COLUMN(name, COLUMN_NAME, "module"),
                    COLUMN(total_ns, COLUMN_TIME, "time", .is_rank = true),
                    COLUMN(share, COLUMN_SHARE, "share"), COLUMN(self_ns, COLUMN_TIME, "self"),
                    COLUMN(forward_ns, COLUMN_TIME, "forward"), COLUMN(backward_ns, COLUMN_TIME, "backward"),
                    COLUMN(recomputed_ns, COLUMN_TIME, "recomputed"), COLUMN(flops, COLUMN_COUNT),
                    COLUMN(flops_per_s, COLUMN_FLOP_RATE, "compute"), COLUMN(path, COLUMN_TEXT));
  table->when_empty = "no modules were recorded. " HOW_TO_RECORD_MODULES;
  size_t count = partial->tallies->row_count;
  AUTO_FREE uint32_t *first_child = indexes_new(count + 1), *next = indexes_new(count);
  struct tree tree = {partial, first_child, next};
  AUTO_FREE sort_array order = {0};
  for (uint32_t i = (uint32_t)count; i-- > 0;)
    ARRAY_PUSH(order, (struct sort_item){tally_row(partial->tallies, i)[TOTAL], .row = i});
  sort_items(order.items, order.count);
  ARRAY_EACH (item, order) {
    size_t parent = parent_of(partial, tally_row(partial->tallies, item->row));
    next[item->row] = first_child[parent];
    first_child[parent] = item->row;
    if (parent == count) tree.all = saturating_add(tree.all, item->key);
  }
  add_children(&tree, count, 0, table);
}

const struct report modules_report = {
    .name = "modules",
    .description = "the model's tree of modules, forward and backward",
    .title = "Modules",
    .keys = {"class", "instance"},
    .needs = NEED_WORK | NEED_COSTS | NEED_ORIGINS,
    .shape = {{{KEY_TEXT, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_KNOWN_SUM}}},
    .fold = fold,
    .finish = finish,
};
