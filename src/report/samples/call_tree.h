// The tree of calls, by function: the partial behind callers, callees, top-down and bottom-up.
#pragma once

#include "report/reports.h"

// A node's key is a hash of its event and path, so that the trees of several inputs merge. Each event has a
// root with no name, and callers come before their callees.
#define CALL_TREE_PARTIAL                                                                                    \
  .needs = NEED_STACKS, .stored_as = "call-tree", .fold = call_tree_fold, .is_sound = call_tree_is_sound,    \
  .shape = {{{KEY_NUMBER, VALUE_MAX, VALUE_TEXT, VALUE_TEXT, VALUE_TEXT, VALUE_SUM, VALUE_SUM}}}

void call_tree_fold(struct partial *partial, const struct trace *trace, size_t key);
bool call_tree_is_sound(const struct partial *partial);

struct sampled {
  int64_t samples, weight;
};

static inline void sampled_add(struct sampled *sum, struct sampled more) {
  *sum =
      (struct sampled){saturating_add(sum->samples, more.samples), saturating_add(sum->weight, more.weight)};
}

// Texts are the partial's.
struct call_node {
  uint32_t caller, first_callee, next; // NONE ends a list. Callees are listed heaviest first
  uint32_t root, depth;                // a root's depth is 0
  string_id event, name, module;
  struct sampled self, total;
};

typedef ARRAY(struct call_node) call_tree;

call_tree call_tree_open(const struct partial *partial);
// The node after this one under the same root, callers before callees. NONE at the end.
uint32_t call_tree_next(const call_tree *tree, uint32_t node);
