// top-down and bottom-up: the tree of calls, from threads' starts or from where the samples fell.
#include "report/samples/call_tree.h"

typedef struct {
  struct cell event, depth, name, total_share, self_share, total_samples, total_weight, self_samples,
      self_weight, module;
} output_row;

// A whole inverted tree has a row for every frame of every stack. Lighter rows than this are not divided.
enum { FINEST_PART = 1000 };

static void set_columns(struct table *table, bool is_inverted) {
  TABLE_SET_COLUMNS(
      table, COLUMN(event, COLUMN_SECTION, "event", .is_event = true),
      COLUMN(depth, COLUMN_COUNT, .is_depth = true),
      COLUMN(name, COLUMN_NAME, is_inverted ? "function, then its callers" : "function, then its callees"),
      COLUMN(total_share, COLUMN_SHARE, is_inverted ? "share" : "total"),
      COLUMN(self_share, COLUMN_SHARE, is_inverted ? NULL : "self"),
      COLUMN(total_samples, COLUMN_COUNT, "samples"), COLUMN(total_weight, COLUMN_COUNT, .is_rank = true),
      COLUMN(self_samples, COLUMN_COUNT), COLUMN(self_weight, COLUMN_COUNT),
      COLUMN(module, COLUMN_PATH, "module"));
}

struct tree_table {
  const struct partial *partial;
  call_tree tree;
  struct table *table;
};

static void add_row(struct tree_table *made, const struct call_node *node, uint32_t depth,
                    struct sampled total, struct sampled self) {
  int64_t all = made->tree.items[node->root].total.weight;
  TABLE_ADD_ROW(made->table, .event = partial_cell(made->partial, node->event), .depth = cell_int(depth),
                .name = partial_cell(made->partial, node->name), .total_share = cell_ratio(total.weight, all),
                .self_share = cell_ratio(self.weight, all), .total_samples = cell_int(total.samples),
                .total_weight = cell_int(total.weight), .self_samples = cell_int(self.samples),
                .self_weight = cell_int(self.weight), .module = partial_cell(made->partial, node->module));
}

static void finish_top_down(const struct partial *partial, size_t key UNUSED, struct table *table) {
  set_columns(table, false);
  struct tree_table made = {partial, call_tree_open(partial), table};
  for (uint32_t root = 0; root < made.tree.count; root++)
    for (uint32_t at = root; !made.tree.items[root].depth && (at = call_tree_next(&made.tree, at)) != NONE;) {
      const struct call_node *node = &made.tree.items[at];
      add_row(&made, node, node->depth - 1, node->total, node->self);
    }
  TABLE_SORT(table, UP(event));
  ARRAY_FREE(made.tree);
}

// The samples of one node, on their way up its callers.
struct climber {
  uint32_t node;
  struct sampled samples;
};

// A row that is still to be added, with the climbers that have reached it.
struct branch {
  size_t first, end;
  uint32_t depth;
  struct sampled total;
  const struct call_node *node;
};

struct inversion {
  struct tree_table made;
  ARRAY(struct climber) climbers;
  ARRAY(struct branch) branches; // the next is last
};

static int compare_functions(const struct call_node *first, const struct call_node *second) {
  if (first->root != second->root) return COMPARE(first->root, second->root);
  if (!first->depth || !second->depth) return COMPARE(first->depth, second->depth);
  return first->name != second->name ? COMPARE(first->name, second->name)
                                     : COMPARE(first->module, second->module);
}

static int compare_climbers(const void *a, const void *b, void *nodes) {
  return compare_functions((const struct call_node *)nodes + ((const struct climber *)a)->node,
                           (const struct call_node *)nodes + ((const struct climber *)b)->node);
}

static int compare_branches(const void *a, const void *b, void *partial) {
  const struct branch *first = a, *second = b;
  if (first->total.weight != second->total.weight) return COMPARE(first->total.weight, second->total.weight);
  return cell_compare(partial_cell(partial, second->node->name), partial_cell(partial, first->node->name));
}

// Makes a branch for each function that these climbers are at.
static void divide(struct inversion *inversion, size_t first, size_t end, uint32_t depth) {
  struct call_node *nodes = inversion->made.tree.items;
  struct climber *climbers = inversion->climbers.items;
  size_t before = inversion->branches.count;
  qsort_r(climbers + first, end - first, sizeof *climbers, compare_climbers, nodes);
  for (size_t at = first; at < end; at++) {
    const struct call_node *node = &nodes[climbers[at].node];
    if (!node->depth) continue;
    if (inversion->branches.count == before || compare_functions(ARRAY_LAST(inversion->branches).node, node))
      ARRAY_PUSH(inversion->branches, (struct branch){at, at, depth, .node = node});
    ARRAY_LAST(inversion->branches).end++;
    sampled_add(&ARRAY_LAST(inversion->branches).total, climbers[at].samples);
  }
  if (inversion->branches.count > before)
    qsort_r(inversion->branches.items + before, inversion->branches.count - before, sizeof(struct branch),
            compare_branches, (void *)inversion->made.partial);
}

static void finish_bottom_up(const struct partial *partial, size_t key UNUSED, struct table *table) {
  set_columns(table, true);
  struct inversion inversion = {{partial, call_tree_open(partial), table}};
  const struct call_node *nodes = inversion.made.tree.items;
  for (uint32_t i = 0; i < inversion.made.tree.count; i++)
    if (nodes[i].self.samples) ARRAY_PUSH(inversion.climbers, (struct climber){i, nodes[i].self});
  if (inversion.climbers.count) divide(&inversion, 0, inversion.climbers.count, 0);
  while (inversion.branches.count) {
    struct branch branch = inversion.branches.items[--inversion.branches.count];
    add_row(&inversion.made, branch.node, branch.depth, branch.total,
            branch.depth ? (struct sampled){0} : branch.total);
    if (branch.total.weight <= (nodes[branch.node->root].total.weight - 1) / FINEST_PART) continue;
    for (size_t at = branch.first; at < branch.end; at++)
      inversion.climbers.items[at].node = nodes[inversion.climbers.items[at].node].caller;
    divide(&inversion, branch.first, branch.end, branch.depth + 1);
  }
  TABLE_SORT(table, UP(event));
  ARRAY_FREE(inversion.made.tree);
  ARRAY_FREE(inversion.climbers);
  ARRAY_FREE(inversion.branches);
}

const struct report top_down_report = {
    .name = "top-down",
    .description = "the tree of calls, from where threads start",
    .title = "Calls, top down",
    CALL_TREE_PARTIAL,
    .finish = finish_top_down,
};

const struct report bottom_up_report = {
    .name = "bottom-up",
    .description = "the tree of calls, from where the samples fell",
    .title = "Calls, bottom up",
    CALL_TREE_PARTIAL,
    .finish = finish_bottom_up,
};
