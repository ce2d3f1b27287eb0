// A stable natural merge sort, as a template: define SORT_ITEM (a type), and
// `static bool before(SORT_ITEM a, SORT_ITEM b, const void *context)`, then include this to get merge_sort().
//
// Profiles hold a few sorted runs (one for each buffer) or are nearly in order, and both cost about one pass.
#include "base/array.h"
#include "base/search.h"

enum { SHORTEST_RUN = 24 };

typedef ARRAY(SORT_ITEM) spare_items;

// Finds the sorted run that begins at `start`, lengthening a short one by insertion.
static size_t run_end(SORT_ITEM *items, size_t start, size_t count, const void *context) {
  size_t end = start + 1;
  for (; end < count; end++) {
    if (!before(items[end], items[end - 1], context)) continue;
    if (end - start >= SHORTEST_RUN) break;
    SORT_ITEM item = items[end];
    size_t at = end;
    for (; at > start && before(item, items[at - 1], context); at--) items[at] = items[at - 1];
    items[at] = item;
  }
  return end;
}

static void merge_runs(SORT_ITEM *items, size_t start, size_t middle, size_t end, spare_items *spare,
                       const void *context) {
  start += COUNT_LEADING(i, middle - start, !before(items[middle], items[start + i], context));
  spare->count = 0;
  ARRAY_APPEND(*spare, items + start, middle - start);
  size_t right = middle, out = start;
  for (size_t left = 0; left < spare->count;)
    items[out++] = right < end && before(items[right], spare->items[left], context) ? items[right++]
                                                                                    : spare->items[left++];
}

static void merge_sort(SORT_ITEM *items, size_t count, const void *context) {
  spare_items spare = {0};
  size_t starts[66], depth = 0; // pending runs, each over twice as long as the next
  for (size_t end = 0; end < count;) {
    starts[depth++] = end;
    end = run_end(items, end, count, context);
    for (; depth > 1; depth--) {
      size_t start = starts[depth - 2], middle = starts[depth - 1];
      if (end < count && middle - start > 2 * (end - middle)) break;
      merge_runs(items, start, middle, end, &spare, context);
    }
  }
  ARRAY_FREE(spare);
}
