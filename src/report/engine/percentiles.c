#include "report/engine/percentiles.h"

#include "model/trace.h"
#include "report/engine/histogram.h"

static int64_t count_in(const struct tally *buckets, size_t row) {
  return tally_row(buckets, row)[buckets->key_count];
}

bool buckets_are_sound(const struct tally *buckets, const struct tally *rows) {
  return tally_refers_to(buckets, rows) && tally_within(buckets, rows->key_count, 0, bucket_of(INT64_MAX)) &&
         tally_within(buckets, buckets->key_count, 1, UINT32_MAX);
}

struct distributions distributions_open(const struct tally *buckets, const struct tally *rows) {
  sort_array items = {0};
  ARRAY_RESERVE(items, buckets->row_count);
  for (uint32_t i = 0, row = NONE; i < buckets->row_count; i++) {
    const int64_t *bucket = tally_row(buckets, i);
    if (row == NONE || !tally_has_key(rows, row, bucket)) row = tally_find(rows, bucket);
    ARRAY_PUSH(items, (struct sort_item){row, (uint32_t)bucket[rows->key_count], i});
  }
  sort_items(items.items, items.count);
  struct distribution *by_row = NEW(struct distribution, rows->row_count);
  ARRAY_EACH (item, items) {
    struct distribution *distribution = &by_row[item->key];
    if (!distribution->buckets) *distribution = (struct distribution){buckets, item};
    distribution->count += count_in(buckets, item->row);
  }
  return (struct distributions){items, by_row};
}

void distributions_free(struct distributions *distributions) {
  ARRAY_FREE(distributions->buckets);
  free(distributions->by_row);
}

int64_t distribution_percentile(const struct distribution *distribution, int percent, int64_t least,
                                int64_t greatest) {
  if (!distribution->count) return UNKNOWN;
  int64_t rank = (distribution->count * percent + 99) / 100;
  if (rank == distribution->count) return greatest;
  if (rank == 1) return least;
  const struct sort_item *bucket = distribution->buckets;
  while ((rank -= count_in(distribution->tally, bucket->row)) > 0) bucket++;
  return MIN(MAX(bucket_middle(bucket->tie), least), greatest);
}
