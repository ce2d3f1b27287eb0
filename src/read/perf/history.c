#include "read/perf/history.h"

#include "base/search.h"
#include "base/sort.h"

static void eras_begin(struct eras *eras, uint32_t id, uint64_t since, uint32_t value) {
  uint32_t list = keys_add(&eras->ids, id, 0);
  ARRAY_EXTEND(eras->lists, (size_t)list + 1, 0);
  ARRAY_PUSH(eras->lists.items[list], (struct era){since, value});
}

static uint32_t eras_find(const struct eras *eras, uint32_t id, uint64_t moment, struct validity *validity,
                          uint32_t otherwise) {
  uint32_t list = keys_find(&eras->ids, id, 0);
  if (list == NONE) return otherwise;
  const struct era *items = eras->lists.items[list].items;
  size_t count = eras->lists.items[list].count, low = COUNT_LEADING(i, count, items[i].since <= moment);
  if (low < count) validity->until = MIN(validity->until, items[low].since - 1);
  if (low) validity->from = MAX(validity->from, items[low - 1].since);
  return low ? items[low - 1].value : otherwise;
}

static void eras_free(struct eras *eras) {
  ARRAY_EACH (list, eras->lists) ARRAY_FREE(*list);
  ARRAY_FREE(eras->lists);
  keys_free(&eras->ids);
}

uint32_t perf_history_space(const struct perf_history *history, uint32_t pid, uint64_t moment,
                            struct validity *validity) {
  return eras_find(&history->spaces_by_pid, pid, moment, validity, NONE);
}

string_id perf_history_name(const struct perf_history *history, uint32_t tid, uint64_t moment,
                            struct validity *validity) {
  return eras_find(&history->names_by_tid, tid, moment, validity, 0);
}

uint32_t perf_history_version(const struct perf_history *history, uint32_t space, uint64_t moment,
                              struct validity *validity) {
  return eras_find(&history->versions_by_space, space, moment, validity, NONE);
}

static uint32_t begin_space(struct perf_history *history, uint32_t pid, uint64_t moment, uint32_t parent) {
  ARRAY_PUSH(history->spaces, (struct address_space){parent, moment});
  eras_begin(&history->spaces_by_pid, pid, moment, (uint32_t)history->spaces.count - 1);
  return (uint32_t)history->spaces.count - 1;
}

// An exec removes nothing: the samples just after it still have the old program's stack.
static void apply_mapping(struct perf_history *history, const struct change *change, uint32_t sequence) {
  uint32_t space = KERNEL_SPACE;
  if (change->kind == CHANGE_MAPPING)
    space = perf_history_space(history, change->pid, UINT64_MAX, &ALWAYS_VALID);
  if (space == NONE) space = begin_space(history, change->pid, 0, NONE);
  struct mapping mapping = change->mapping;
  mapping.born = change->moment;
  mapping.sequence = sequence;
  ARRAY_PUSH(history->spaces.items[space].mappings, mapping);
  eras_begin(&history->versions_by_space, space, change->moment, sequence);
}

static void apply_fork(struct perf_history *history, const struct change *change) {
  string_id inherited = perf_history_name(history, change->parent_tid, UINT64_MAX, &ALWAYS_VALID);
  if (change->synthesized && perf_history_name(history, change->tid, UINT64_MAX, &ALWAYS_VALID)) return;
  eras_begin(&history->names_by_tid, change->tid, change->moment, inherited);
  if (!change->synthesized && change->pid != change->parent_pid)
    begin_space(history, change->pid, change->moment,
                perf_history_space(history, change->parent_pid, UINT64_MAX, &ALWAYS_VALID));
}

static int compare_starts(const void *a, const void *b) {
  const struct mapping *first = a, *second = b;
  return first->start != second->start ? COMPARE(first->start, second->start)
                                       : COMPARE(first->sequence, second->sequence);
}

// The middle of each range is the root of that range's subtree.
static struct subtree index_mappings(struct mapping *mappings, size_t count) {
  if (!count) return (struct subtree){.born = UINT64_MAX};
  struct mapping *root = mappings + count / 2;
  struct subtree left = index_mappings(mappings, count / 2),
                 right = index_mappings(root + 1, count - count / 2 - 1);
  root->subtree.last = MAX(root->last, MAX(left.last, right.last));
  root->subtree.born = MIN(root->born, MIN(left.born, right.born));
  root->subtree.sequence = MAX(root->sequence, MAX(left.sequence, right.sequence));
  return root->subtree;
}

// Parents come first, so one step passes over a whole line of ancestors that mapped nothing.
static void skip_empty_parent(const struct perf_history *history, struct address_space *space) {
  if (space->parent == NONE) return;
  const struct address_space *parent = &history->spaces.items[space->parent];
  if (parent->mappings.count) return;
  space->forked = parent->forked;
  space->parent = parent->parent;
}

// So that no search climbs a long line of ancestors, every 64th takes over the mappings of the 63 before it,
// every 128th those of 127, and so on.
static void take_over_ancestors(const struct perf_history *history, struct address_space *space) {
  enum { LONGEST_CLIMB = 64 };
  space->depth = space->parent == NONE ? 1 : history->spaces.items[space->parent].depth + 1;
  if (space->depth % LONGEST_CLIMB) return;
  uint32_t stop = space->depth & (space->depth - 1);
  while (space->parent != NONE && history->spaces.items[space->parent].depth > stop) {
    const struct address_space *parent = &history->spaces.items[space->parent];
    ARRAY_EACH (mapping, parent->mappings) {
      if (mapping->born > space->forked) continue;
      ARRAY_PUSH(space->mappings, *mapping);
      ARRAY_LAST(space->mappings).born = 0;
    }
    space->forked = parent->forked;
    space->parent = parent->parent;
  }
}

void perf_history_build(struct perf_history *history) {
  size_t count = history->changes.count;
  AUTO_FREE struct sort_item *order = NEW(struct sort_item, count);
  for (uint32_t i = 0; i < count; i++)
    order[i] = (struct sort_item){(int64_t)MIN(history->changes.items[i].moment, INT64_MAX), .row = i};
  sort_items(order, count);
  ARRAY_PUSH(history->spaces, (struct address_space){.parent = NONE});
  for (uint32_t i = 0; i < count; i++) {
    const struct change *change = &history->changes.items[order[i].row];
    if (change->kind == CHANGE_NAME)
      eras_begin(&history->names_by_tid, change->tid, change->moment, change->name);
    else if (change->kind == CHANGE_FORK)
      apply_fork(history, change);
    else
      apply_mapping(history, change, i);
  }
  ARRAY_FREE(history->changes);
  ARRAY_EACH (space, history->spaces) {
    skip_empty_parent(history, space);
    take_over_ancestors(history, space);
    ARRAY_SORT(space->mappings, compare_starts);
    index_mappings(space->mappings.items, space->mappings.count);
  }
}

struct search {
  uint64_t address, moment;
  struct validity validity;
  const struct mapping *newest;
};

static bool can_matter(const struct subtree *subtree, const struct search *search) {
  return subtree->last >= search->address && subtree->born <= MAX(search->moment, search->validity.until) &&
         (!search->newest || subtree->sequence > search->newest->sequence);
}

// Nothing records an unmapping: of the mappings that hold an address, the newest one counts. The side nearer
// the moment goes first, which makes this a binary search where one address was mapped over and over.
static void search_mappings(const struct mapping *mappings, size_t count, struct search *search) {
  if (!count || !can_matter(&mappings[count / 2].subtree, search)) return;
  const struct mapping *root = mappings + count / 2;
  bool starts_below = root->start <= search->address, is_later = root->born > search->moment;
  if (starts_below && root->last >= search->address) {
    if (is_later)
      search->validity.until = MIN(search->validity.until, root->born - 1);
    else if (!search->newest || root->sequence > search->newest->sequence)
      search->newest = root;
  }
  if (is_later) search_mappings(mappings, count / 2, search);
  if (starts_below) search_mappings(root + 1, count - count / 2 - 1, search);
  if (!is_later) search_mappings(mappings, count / 2, search);
}

const struct mapping *perf_history_mapping(const struct perf_history *history, uint32_t space,
                                           uint64_t address, uint64_t moment, struct validity *validity) {
  struct search search = {address, moment, *validity};
  for (bool own = true; space != NONE && !search.newest; own = false) {
    const struct address_space *current = &history->spaces.items[space];
    search_mappings(current->mappings.items, current->mappings.count, &search);
    if (own) *validity = search.validity;
    if (own && search.newest) validity->from = MAX(validity->from, search.newest->born);
    search.moment = current->forked;
    space = current->parent;
  }
  return search.newest;
}

void perf_history_free(struct perf_history *history) {
  ARRAY_FREE(history->changes);
  ARRAY_EACH (space, history->spaces) ARRAY_FREE(space->mappings);
  ARRAY_FREE(history->spaces);
  eras_free(&history->spaces_by_pid);
  eras_free(&history->names_by_tid);
  eras_free(&history->versions_by_space);
}
