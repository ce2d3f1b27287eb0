// callers and callees: who calls the functions that --of names, and whom they call.
#include "report/samples/call_tree.h"
#include "report/samples/function_globs.h"

typedef struct {
  struct cell event, name, samples, weight, share, module;
} output_row;

// A sample counts once for each neighbour, however often the call recurs in its stack: at the outermost.
struct neighbour {
  struct sampled total;
  uint32_t open_calls; // on the way to the current node
};

struct calls {
  call_tree tree;
  const bool *matches; // by name
  bool lists_callers;
  struct keys keys; // by root, and by name and module. The matched functions together have no name
  ARRAY(struct neighbour) neighbours;
};

#define MATCHED UINT64_MAX

static void count(struct calls *calls, const struct call_node *node, uint64_t name, bool enters) {
  uint32_t index = keys_add(&calls->keys, node->root, name);
  ARRAY_EXTEND(calls->neighbours, (size_t)index + 1, 0);
  struct neighbour *neighbour = &calls->neighbours.items[index];
  if (enters && !neighbour->open_calls) sampled_add(&neighbour->total, node->total);
  neighbour->open_calls = enters ? neighbour->open_calls + 1 : neighbour->open_calls - 1;
}

static void visit(struct calls *calls, uint32_t index, bool enters) {
  const struct call_node *node = &calls->tree.items[index], *caller = &calls->tree.items[node->caller];
  const struct call_node *matched = calls->lists_callers ? node : caller,
                         *other = calls->lists_callers ? caller : node;
  if (calls->matches[node->name]) count(calls, node, MATCHED, enters);
  if (calls->matches[matched->name] && caller->depth)
    count(calls, node, (uint64_t)other->name << 32 | other->module, enters);
}

static void walk(struct calls *calls, uint32_t root) {
  const struct call_node *nodes = calls->tree.items;
  for (uint32_t node = root, next; (next = call_tree_next(&calls->tree, node)) != NONE; node = next) {
    for (; node != nodes[next].caller; node = nodes[node].caller) visit(calls, node, false);
    visit(calls, next, true);
  }
}

static void add_rows(const struct calls *calls, const struct partial *partial, struct table *table) {
  for (size_t i = 0; i < calls->neighbours.count; i++) {
    struct key key = calls->keys.list.items[i];
    if (key.b == MATCHED) continue;
    struct sampled total = calls->neighbours.items[i].total,
                   all = calls->neighbours.items[keys_find(&calls->keys, key.a, MATCHED)].total;
    TABLE_ADD_ROW(table, .event = partial_cell(partial, calls->tree.items[key.a].event),
                  .name = partial_cell(partial, (int64_t)(key.b >> 32)), .samples = cell_int(total.samples),
                  .weight = cell_int(total.weight), .share = cell_ratio(total.weight, all.weight),
                  .module = partial_cell(partial, (string_id)key.b));
  }
  TABLE_SORT(table, UP(event), DOWN(weight), UP(name), UP(module));
}

static void list_calls(const struct partial *partial, const text_list *of, bool lists_callers,
                       struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(event, COLUMN_SECTION, "event", .is_event = true),
                    COLUMN(name, COLUMN_NAME, lists_callers ? "caller" : "callee"),
                    COLUMN(samples, COLUMN_COUNT, "samples"), COLUMN(weight, COLUMN_COUNT),
                    COLUMN(share, COLUMN_SHARE, "share"), COLUMN(module, COLUMN_PATH, "module"));
  struct calls calls = {call_tree_open(partial), .lists_callers = lists_callers};
  AUTO_FREE u32_array names = {0};
  ARRAY_EACH (node, calls.tree) ARRAY_PUSH(names, node->name);
  AUTO_FREE bool *matches = match_functions(&partial->strings, &names, of);
  calls.matches = matches;
  if (!matches) table->when_empty = "no sampled function matches --of; -r hot lists them";
  for (uint32_t i = 0; matches && i < calls.tree.count; i++)
    if (!calls.tree.items[i].depth) walk(&calls, i);
  add_rows(&calls, partial, table);
  ARRAY_FREE(calls.tree);
  keys_free(&calls.keys);
  ARRAY_FREE(calls.neighbours);
}

static void list_callers(const struct partial *partial, const struct report_options *options,
                         struct table *table) {
  list_calls(partial, &options->of, true, table);
}

static void list_callees(const struct partial *partial, const struct report_options *options,
                         struct table *table) {
  list_calls(partial, &options->of, false, table);
}

const struct report callers_report = {
    .name = "callers",
    .description = "who calls the functions that --of names",
    .title = "Callers",
    CALL_TREE_PARTIAL,
    .apply_options = list_callers,
    .takes_of = true,
};

const struct report callees_report = {
    .name = "callees",
    .description = "whom the functions that --of names call",
    .title = "Callees",
    CALL_TREE_PARTIAL,
    .apply_options = list_callees,
    .takes_of = true,
};
