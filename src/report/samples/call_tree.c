#include "report/samples/call_tree.h"

enum { PATH, CALLER, EVENT, NAME, MODULE, SAMPLES, WEIGHT };

struct tree_builder {
  struct partial *partial;
  const struct trace *trace;
  struct keys stacks; // by event and stack
  u32_array rows;
  u32_array path;
};

static uint32_t add_node(struct tree_builder *builder, int64_t caller, int64_t event, struct span name,
                         struct span module) {
  uint64_t path = hash_pair(hash_pair((uint64_t)caller, hash_span(name)), hash_span(module)) >> 1 | 1;
  struct partial *partial = builder->partial;
  return TALLY_ADD(partial->tallies, (int64_t)path, caller, event, caller ? partial_text(partial, name) : 0,
                   partial_text(partial, module));
}

static uint32_t remember(struct tree_builder *builder, uint16_t event, uint32_t stack, uint32_t row) {
  keys_add(&builder->stacks, event, stack);
  ARRAY_PUSH(builder->rows, row);
  return row;
}

static uint32_t row_of(struct tree_builder *builder, uint16_t event, uint32_t stack) {
  const struct trace *trace = builder->trace;
  uint32_t known;
  while ((known = keys_find(&builder->stacks, event, stack)) == NONE) {
    ARRAY_PUSH(builder->path, stack);
    stack = trace->stacks.list.items[stack].caller;
  }
  uint32_t row = builder->rows.items[known];
  while (builder->path.count) {
    stack = builder->path.items[--builder->path.count];
    const struct frame *frame = stacks_top(&trace->stacks, stack);
    const int64_t *caller = tally_row(builder->partial->tallies, row);
    string_id module = frame->module == NONE ? 0 : trace->stacks.modules.items[frame->module].path;
    row = remember(builder, event, stack,
                   add_node(builder, caller[PATH], caller[EVENT], trace_span(trace, frame->function),
                            trace_span(trace, module)));
  }
  return row;
}

void call_tree_fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  struct tree_builder builder = {partial, trace};
  for (size_t event = 0; event < trace->events.count; event++) {
    string_id name = trace->events.items[event].name;
    remember(&builder, (uint16_t)event, NONE,
             add_node(&builder, 0, fold_text(partial, trace, name), trace_span(trace, name), SPAN("")));
  }
  ARRAY_EACH (sample, trace->samples) {
    if (sample->stack == NONE) continue;
    uint32_t row = row_of(&builder, sample->event, sample->stack);
    TALLY_ADD(partial->tallies, tally_row(partial->tallies, row)[PATH], [SAMPLES] = sample_count(sample),
              sample->weight);
  }
  keys_free(&builder.stacks);
  ARRAY_FREE(builder.rows);
  ARRAY_FREE(builder.path);
}

bool call_tree_is_sound(const struct partial *partial) {
  const struct tally *nodes = partial->tallies;
  for (size_t row = 0; row < nodes->row_count; row++)
    if (tally_row(nodes, row)[CALLER] && tally_find(nodes, &tally_row(nodes, row)[CALLER]) >= row)
      return false;
  return true;
}

struct ordering {
  const call_tree *tree;
  const struct partial *partial;
};

static int compare_nodes(const void *a, const void *b, void *context) {
  const struct ordering *ordering = context;
  const struct call_node *first = &ordering->tree->items[*(const uint32_t *)a],
                         *second = &ordering->tree->items[*(const uint32_t *)b];
  if (first->total.weight != second->total.weight) return COMPARE(second->total.weight, first->total.weight);
  return cell_compare(partial_cell(ordering->partial, first->name),
                      partial_cell(ordering->partial, second->name));
}

static void link_callees(call_tree *tree, const struct partial *partial) {
  AUTO_FREE uint32_t *order = NEW(uint32_t, tree->count);
  for (uint32_t i = 0; i < tree->count; i++) order[i] = i;
  qsort_r(order, tree->count, sizeof *order, compare_nodes, &(struct ordering){tree, partial});
  for (size_t i = tree->count; i-- > 0;) {
    struct call_node *node = &tree->items[order[i]];
    if (node->caller == NONE) continue;
    node->next = tree->items[node->caller].first_callee;
    tree->items[node->caller].first_callee = order[i];
  }
}

call_tree call_tree_open(const struct partial *partial) {
  call_tree tree = {0};
  TALLY_EACH (row, partial->tallies) {
    struct call_node node = {row[CALLER] ? tally_find(partial->tallies, &row[CALLER]) : NONE,
                             NONE,
                             NONE,
                             (uint32_t)tree.count,
                             0,
                             (string_id)row[EVENT],
                             (string_id)row[NAME],
                             (string_id)row[MODULE],
                             {row[SAMPLES], row[WEIGHT]},
                             {row[SAMPLES], row[WEIGHT]}};
    if (node.caller != NONE) {
      node.root = tree.items[node.caller].root;
      node.depth = tree.items[node.caller].depth + 1;
    }
    ARRAY_PUSH(tree, node);
  }
  for (size_t i = tree.count; i-- > 0;)
    if (tree.items[i].caller != NONE)
      sampled_add(&tree.items[tree.items[i].caller].total, tree.items[i].total);
  link_callees(&tree, partial);
  return tree;
}

uint32_t call_tree_next(const call_tree *tree, uint32_t node) {
  if (tree->items[node].first_callee != NONE) return tree->items[node].first_callee;
  while (node != NONE && tree->items[node].next == NONE) node = tree->items[node].caller;
  return node == NONE ? NONE : tree->items[node].next;
}
