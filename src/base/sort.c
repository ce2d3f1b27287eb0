// A natural merge sort. Profiles hold a few sorted runs (one per buffer) or are nearly in order, and both
// cost about one pass here.
#include "base/sort.h"

enum { SHORTEST_RUN = 24 };

static inline bool before(struct sort_item a, struct sort_item b) {
  return a.key < b.key || (a.key == b.key && a.tie < b.tie);
}

// Finds the sorted run that begins at `start`, lengthening a short one by insertion.
static size_t run_end(struct sort_item *items, size_t start, size_t count) {
  size_t end = start + 1;
  for (; end < count; end++) {
    if (!before(items[end], items[end - 1])) continue;
    if (end - start >= SHORTEST_RUN) break;
    struct sort_item item = items[end];
    size_t at = end;
    for (; at > start && before(item, items[at - 1]); at--) items[at] = items[at - 1];
    items[at] = item;
  }
  return end;
}

// The first place in a sorted run whose item comes after `item`.
static size_t first_after(const struct sort_item *items, size_t low, size_t high, struct sort_item item) {
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (before(item, items[middle]))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

static void merge(struct sort_item *items, size_t start, size_t middle, size_t end, sort_array *spare) {
  start = first_after(items, start, middle, items[middle]);
  spare->count = 0;
  ARRAY_APPEND(*spare, items + start, middle - start);
  size_t right = middle, out = start;
  for (size_t left = 0; left < spare->count;)
    items[out++] =
        right < end && before(items[right], spare->items[left]) ? items[right++] : spare->items[left++];
}

void sort_items(struct sort_item *items, size_t count) {
  sort_array spare = {0};
  size_t starts[66], depth = 0; // pending runs, each over twice as long as the next
  for (size_t end = 0; end < count;) {
    starts[depth++] = end;
    end = run_end(items, end, count);
    for (; depth > 1; depth--) {
      size_t start = starts[depth - 2], middle = starts[depth - 1];
      if (end < count && middle - start > 2 * (end - middle)) break;
      merge(items, start, middle, end, &spare);
    }
  }
  ARRAY_FREE(spare);
}
