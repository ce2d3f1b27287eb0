// One metric of a profile, as a tree in order of name.
#include "base/numbers.h"
#include "base/threads.h"
#include "base/units.h"
#include "read/names/vendors.h"
#include "write/profile/profile.h"

static int compare_names(const void *a, const void *b, void *profile) {
  // Interned names end in NUL.
  return strcmp(profile_name(profile, *(const uint32_t *)a).data,
                profile_name(profile, *(const uint32_t *)b).data);
}

static void order_children(struct profile_tree *tree, uint32_t parent, u32_array *list) {
  list->count = 0;
  for (uint32_t child = tree->children.first[parent]; child != NONE; child = tree->children.next[child])
    if (tree->totals[child] > 0) ARRAY_PUSH(*list, child);
  if (list->count > 1) qsort_r(list->items, list->count, sizeof *list->items, compare_names, &tree->profile);
  uint32_t *link = &tree->children.first[parent];
  ARRAY_EACH (child, *list) {
    *link = *child;
    link = &tree->children.next[*child];
  }
  *link = NONE;
}

static void order_range(void *tree, struct row_range range) {
  AUTO_FREE u32_array list = {0};
  for (uint32_t stack = range.first; stack < range.end; stack++) order_children(tree, stack, &list);
}

int64_t *profile_totals(const struct profile *profile, const struct metric *metric, bool count) {
  size_t root = profile->stacks.list.count;
  int64_t *totals = NEW_TABLE(int64_t, root + 1);
  for (size_t stack = root; stack-- > 0;) {
    size_t caller = MIN(profile->stacks.list.items[stack].caller, root);
    totals[stack] = saturating_add(totals[stack], metric_value(metric, stack, count));
    totals[caller] = saturating_add(totals[caller], totals[stack]);
  }
  return totals;
}

void profile_tree_arrange(struct profile_tree *tree, bool count, unsigned threads) {
  tree->totals = profile_totals(&tree->profile, tree->metric, count);
  tree->children = stacks_children(&tree->profile.stacks);
  threads_for_ranges(threads, tree->profile.stacks.list.count + 1, order_range, tree);
}

bool profile_tree_build(struct profile_tree *tree, const struct timeline *timeline,
                        const struct write_options *options, bool finds_hottest_lines, struct error *error) {
  *tree = (struct profile_tree){0};
  const struct profile *profile = &tree->profile;
  struct profile_plan plan = {options->by_line ? PROFILE_BY_LINE : PROFILE_BY_FUNCTION, options->threads,
                              finds_hottest_lines};
  if (!profile_build(&tree->profile, timeline, plan, error) ||
      !(tree->metric = profile_choose(profile, options, error)))
    return false;
  // Counters only divide up what is shown, so naming one would hide the metrics that are really left out.
  ARRAY_EACH (metric, profile->metrics)
    NOTE(options->notes, metric_left_out,
         !options->metric && metric != tree->metric && metric->kind != METRIC_OF_FIGURES,
         "this shows %s; --metric %s shows another side of the input",
         event_in_plain_words(strings_span(&profile->strings, tree->metric->name)).data,
         strings_text(&profile->strings, metric->name));
  NOTE(options->notes, idle_threads_left_out,
       tree->metric->kind == METRIC_OF_STATES ? profile->idle_threads : 0,
       "idle threads (%s) are left out; --track selects them, and sonde report -r threads lists all",
       format_count(profile->idle_threads).text);
  profile_tree_arrange(tree, options->count, options->threads);
  return true;
}

uint32_t profile_tree_next(const struct profile_tree *tree, uint32_t stack, bool descend, size_t *depth) {
  if (descend && tree->children.first[stack] != NONE) {
    ++*depth;
    return tree->children.first[stack];
  }
  for (; *depth && tree->children.next[stack] == NONE; --*depth)
    stack = tree->profile.stacks.list.items[stack].caller;
  return *depth ? tree->children.next[stack] : NONE;
}

void profile_tree_free(struct profile_tree *tree) {
  profile_free(&tree->profile);
  stack_children_free(&tree->children);
  free(tree->totals);
}
